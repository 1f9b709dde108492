"""Writes a site's folder, or that of a layer over it: a Tantivy index and the records."""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import tantivy

from cala_core.model.fields import ID_FIELDS, KEYWORDS, TEXT_FIELDS, UNSCORED
from cala_core.model.mined_site import MinedSite
from cala_core.search.indexing.layers import Layer
from cala_core.search.indexing.publication import IndexedPage, Publication
from cala_core.search.indexing.records import pack
from cala_core.search.snapshot import SiteInfo
from indexer.backends.embedded.store import LAYER, RECORDS, writing_store
from indexer.disk import replace_durably, sync_folder

_HEAP = 256_000_000  # a ceiling; a site that stays below it is one segment, which is the fastest to search
_LAYER_HEAP = 50_000_000
_META = "meta.json"


def write_site(folder: Path, site: MinedSite) -> SiteInfo:
    publication = Publication(site)
    with _writer(folder, _HEAP) as writer, writing_store(folder / RECORDS) as put:
        for page in publication.pages():
            with _as_os_error():
                writer.add_document(_document(page))
            put((table, str(page.record.id), value) for table, value in page.records.items())
        put(publication.records())
    _finish(folder, RECORDS)
    return publication.info()


def write_layer(folder: Path, below: Path, layer: Layer, pages: Iterable[IndexedPage]) -> None:
    """Its index has the segments of the one `below`, as links, and one more. So Tantivy scores all pages alike."""
    for file in below.glob("[!.]*"):
        if file.name not in (RECORDS, LAYER, _META):
            _link(folder / file.name, file)
    shutil.copyfile(below / _META, folder / _META)
    with _writer(folder, _LAYER_HEAP) as writer:
        with _as_os_error():
            writer.delete_documents_by_query(tantivy.Query.term_set_query(_schema(), "id", list(layer.pages)))
        for page in pages:
            with _as_os_error():
                writer.add_document(_document(page))
    replace_durably(folder / LAYER, pack(layer))
    _finish(folder, LAYER)


def _link(link: Path, file: Path) -> None:
    """A hard link would change the file's times, and each reader would check all of it."""
    try:
        link.symlink_to(file.readlink() if file.is_symlink() else Path(os.pardir, file.parent.name, file.name))
    except OSError:  # Windows allows it to few
        shutil.copyfile(file, link)


@contextmanager
def _writer(folder: Path, heap: int) -> Iterator[tantivy.IndexWriter]:
    with _as_os_error():
        # Several threads would share pages out by chance, and equal scores would change places from run to run.
        writer = tantivy.Index(_schema(), str(folder)).writer(heap, num_threads=1)
    try:
        yield writer
        with _as_os_error():
            writer.commit()
    finally:
        with _as_os_error():
            writer.wait_merging_threads()


def _finish(folder: Path, own_file: str) -> None:
    shutil.copymode(folder / own_file, folder / _META)  # Tantivy lets only its owner read it
    sync_folder(folder)


def _schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    for field in TEXT_FIELDS:
        detail = "basic" if field in UNSCORED else "position"
        builder.add_text_field(field, tokenizer_name="whitespace", index_option=detail)
    for keyword in KEYWORDS:
        builder.add_text_field(keyword, fast=True, tokenizer_name="raw", index_option="basic")
    for name in ID_FIELDS:
        builder.add_unsigned_field(name, indexed=True, fast=True)
    return builder.build()


def _document(page: IndexedPage) -> tantivy.Document:
    document = tantivy.Document()
    keywords = ((name, value) for name, values in page.keywords.items() for value in values)
    for field, text in (*page.words.items(), *keywords):
        document.add_text(field, text)
    for name, ids in page.ids.items():
        for page_id in ids:
            document.add_unsigned(name, page_id)
    return document


@contextmanager
def _as_os_error() -> Iterator[None]:
    try:
        yield
    except ValueError as error:  # how Tantivy reports a full disk
        raise OSError(str(error)) from error

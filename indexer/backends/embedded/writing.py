"""Writes one site's folder: its Tantivy index and its records."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import tantivy

from cala_core.model.fields import ID_FIELDS, KEYWORDS, TEXT_FIELDS, UNSCORED
from cala_core.model.mined_site import MinedSite
from cala_core.search.indexing.publication import IndexedPage, Publication
from cala_core.search.snapshot import SiteInfo
from indexer.backends.embedded.store import RECORDS, writing_store
from indexer.disk import sync_folder

_HEAP = 256_000_000  # a ceiling; a site that stays below it is one segment, which is the fastest to search


def write_site(folder: Path, site: MinedSite) -> SiteInfo:
    publication = Publication(site)
    with _as_os_error():
        # Several threads would share pages out by chance, and equal scores would change places from run to run.
        writer = tantivy.Index(_schema(), str(folder)).writer(_HEAP, num_threads=1)
    try:
        with writing_store(folder / RECORDS) as put:
            for page in publication.pages():
                with _as_os_error():
                    writer.add_document(_document(page))
                put(
                    (table, str(page.record.id), value)
                    for table, value in {"text": page.text, **page.more_records}.items()
                )
            put(publication.records())
        with _as_os_error():
            writer.commit()
    finally:
        with _as_os_error():
            writer.wait_merging_threads()
    shutil.copymode(folder / RECORDS, folder / "meta.json")  # Tantivy lets only its owner read it
    sync_folder(folder)
    return publication.info()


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

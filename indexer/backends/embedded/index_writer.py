"""Writes a Tantivy index, on two cores and the same way every time.

Tantivy's own threads share pages out by chance, and pages with equal scores would then change places from one run to
the next. So each thread here writes an index of its own, and their segments are put together.
"""

import json
import shutil
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Self, get_args

import tantivy

from cala_core.search.publication import Entry
from cala_core.search.query import Keyword, TextField
from indexer.backends.embedded.engine import LOCK, UNSCORED
from indexer.disk import sync_folder, write_durably
from indexer.lanes import Lanes

_HEAP = 256_000_000  # a ceiling; a part that stays below it is one segment, and few are the fastest to search
_META = "meta.json"


class IndexWriter(ExitStack):
    """Hands pages to an indexing thread: to a second one, after `first_part` of them."""

    def __init__(self, folder: Path, first_part: int | None) -> None:
        super().__init__()
        self._folder = folder
        self._first_part = first_part
        self._parts = [self.enter_context(_Part(folder / "first"))]

    def add(self, entry: Entry) -> None:
        if len(self._parts) == 1 and self._parts[0].pages == self._first_part:
            self.commit()
            self._parts.append(self.enter_context(_Part(self._folder / "second")))
        self._parts[-1].add(entry)

    def commit(self) -> None:
        """Begin to write out what has been added."""
        self._parts[-1].commit()

    def finish(self) -> None:
        """Wait for `commit`, and make one index of the parts."""
        self.close()
        _join([part.folder for part in self._parts], self._folder)


class _Part:
    def __init__(self, folder: Path) -> None:
        folder.mkdir()
        self.folder = folder
        self.pages = 0
        with _as_os_error():
            self._writer = tantivy.Index(_schema(), str(folder)).writer(_HEAP, num_threads=1)
        self._await_commit: Callable[[], object] = lambda: None

    def __enter__(self) -> Self:
        self._lane = Lanes(1)
        return self

    def __exit__(self, *_: object) -> None:
        with self._lane, _as_os_error():
            self._lane.submit(self._writer.wait_merging_threads)()  # on the lane, so as to follow any commit
            self._await_commit()

    def add(self, entry: Entry) -> None:
        document = tantivy.Document()
        for field, text in (*entry.fields.items(), *entry.keywords.items()):
            document.add_text(field, text)
        document.add_unsigned("number", entry.number)
        document.add_unsigned("original", entry.original)
        if entry.parent is not None:
            document.add_unsigned("parent", entry.parent)
        with _as_os_error():
            self._writer.add_document(document)
        self.pages += 1

    def commit(self) -> None:
        """Leaving the `with` waits for it."""
        self._await_commit = self._lane.submit(self._writer.commit)


def _schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    for field in get_args(TextField):
        detail = "basic" if field in UNSCORED else "position"
        builder.add_text_field(field, tokenizer_name="whitespace", index_option=detail)
    for keyword in get_args(Keyword):
        builder.add_text_field(keyword, fast=True, tokenizer_name="raw", index_option="basic")
    builder.add_unsigned_field("number", indexed=True, fast=True)
    builder.add_unsigned_field("parent", indexed=True, fast=True)
    builder.add_unsigned_field("original", fast=True)
    return builder.build()


def _join(parts: list[Path], folder: Path) -> None:
    """A segment is a few files with a unique name, and an index is the list of its segments."""
    metas = [json.loads((part / _META).read_bytes()) for part in parts]
    for part in parts:
        for file in part.glob("[!.]*"):
            if file.name != _META:
                file.rename(folder / file.name)
        shutil.rmtree(part)
    (folder / LOCK).touch()
    segments = [segment for meta in metas for segment in meta["segments"]]
    write_durably(folder / _META, json.dumps(metas[0] | {"segments": segments}).encode())
    sync_folder(folder)


@contextmanager
def _as_os_error() -> Iterator[None]:
    try:
        yield
    except ValueError as error:  # how Tantivy reports a full disk
        raise OSError(str(error)) from error

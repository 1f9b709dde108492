"""Writes one site's folder: its Tantivy index and its records."""

from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

from cala_core.document import Document
from cala_core.search.publication import Draft, Publication
from indexer.backends import Structure
from indexer.backends.embedded.index_writer import IndexWriter
from indexer.backends.embedded.store import RECORDS, writing_store

_MOST_AHEAD = 2**24  # bytes of text
_LEAST_TO_SHARE = 2**20  # bytes of text


def write_site(folder: Path, site: str, documents: Iterable[Document], structure: Structure) -> Publication:
    """Text is analysed while the tree is being mined. Tantivy needs the tree too, and then catches up on two cores."""
    drafts = map(Draft.of, documents)
    ahead = deque(_up_to(_MOST_AHEAD, drafts))
    length = sum(draft.length for draft in ahead)
    first_part = len(list(_up_to(length // 2, ahead))) if length >= _LEAST_TO_SHARE else None
    publication = Publication(site, *structure())
    with IndexWriter(folder, first_part) as index:
        with writing_store(folder / RECORDS) as put:
            for entry in publication.entries(chain(_used_up(ahead), drafts)):
                index.add(entry)
                put([("text", str(entry.number), entry.text)])
            index.commit()
            put(publication.records())
        index.finish()
    return publication


def _used_up(drafts: deque[Draft]) -> Iterator[Draft]:
    while drafts:
        yield drafts.popleft()


def _up_to(length: int, drafts: Iterable[Draft]) -> Iterator[Draft]:
    for draft in drafts:
        yield draft
        if (length := length - draft.length) <= 0:
            return

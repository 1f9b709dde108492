"""A site's vectors as records: those of each page's passages, and one for each page by which to find it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import accumulate, pairwise
from math import log
from typing import Any

import numpy as np
from msgspec import Struct, msgpack
from numpy.typing import NDArray

from cala_core.model.document import Document
from cala_core.model.tree import Hierarchy
from cala_core.search.indexing.records import pack
from cala_core.search.semantic import Embedding, Passage
from cala_core.search.semantic.passages import texts_to_embed

Vector = NDArray[np.float32]

# The tables.
PASSAGES = "passages"  # by id
PASSAGE_VECTORS = "passage-vectors"  # by id
PAGE_VECTORS = "page-vectors"  # in batches

_HALF = np.dtype("<f2")  # as vectors are stored
_BATCH = 256
_SHORTLIST = 5000  # pages
_BEST_PASSAGE = 0.8  # its share in a page's similarity; the rest is the first passage's
_PAGERANK = 0.02  # times its logarithm
_HOME_PAGE = -0.08  # it is near everything on its site, and answers little


class PassageVectors(Struct, array_like=True, gc=False):
    vectors: bytes
    prior: float  # what the page's place in its site adds to its similarity


unpack_passage_vectors = msgpack.Decoder(PassageVectors).decode
unpack_passages = msgpack.Decoder(list[Passage]).decode
_unpack_batch = msgpack.Decoder(tuple[list[int], bytes]).decode


def as_vectors(packed: bytes, dimensions: int) -> Vector:
    return np.frombuffer(packed, _HALF).reshape(-1, dimensions).astype(np.float32)


def similarities(pages: Sequence[PassageVectors], queries: Vector) -> Iterator[tuple[list[float], int]]:
    """Of each page to each row of `queries`, and which of its passages is the nearest to the first."""
    dimensions = queries.shape[1]
    rows = (queries @ as_vectors(b"".join(page.vectors for page in pages), dimensions).T).tolist()
    ends = accumulate((len(page.vectors) // (_HALF.itemsize * dimensions) for page in pages), initial=0)
    for start, end in pairwise(ends):
        each = [row[start:end] for row in rows]
        yield [_BEST_PASSAGE * max(one) + (1 - _BEST_PASSAGE) * one[0] for one in each], each[0].index(max(each[0]))


def page_vector(passages: bytes, dimensions: int) -> Vector:
    """The one by which a page is found, from those of its passages."""
    vectors = as_vectors(passages, dimensions)
    whole: Vector = vectors[0] + vectors.mean(axis=0)
    return whole / np.linalg.norm(whole)


def stored_page_vector(record: bytes, dimensions: int) -> Vector:
    return page_vector(unpack_passage_vectors(record).vectors, dimensions)


class SiteVectors:
    """Gathers them page by page."""

    def __init__(self, embedding: Embedding, tree: Hierarchy) -> None:
        self._embedding = embedding
        self._tree = tree
        self._page_vectors: dict[int, bytes] = {}

    def add(self, page_id: int, document: Document, pagerank: float) -> tuple[list[float], dict[str, bytes]]:
        """The page's own vector, and its record for each table. Both are empty if it is left out."""
        if document.url in self._embedding.left_out:
            return [], {}
        encoder, texts = self._embedding.encoder, texts_to_embed(document, self._tree)
        packed = b"".join(encoder.encode(text) for _, text in texts)
        whole = page_vector(packed, encoder.model.dimensions)
        self._page_vectors[page_id] = whole.astype(_HALF).tobytes()
        prior = _PAGERANK * log(pagerank) + _HOME_PAGE * (document.url == self._tree.home)
        passages = [passage for passage, _ in texts]
        return whole.tolist(), {PASSAGE_VECTORS: pack(PassageVectors(packed, prior)), PASSAGES: pack(passages)}

    def batches(self) -> Iterator[tuple[str, str, bytes]]:
        """Table, key and value."""
        ids = list(self._page_vectors)
        for start in range(0, len(ids), _BATCH):
            batch = ids[start : start + _BATCH]
            yield PAGE_VECTORS, str(start), pack((batch, b"".join(map(self._page_vectors.__getitem__, batch))))


class VectorScan:
    """Finds the nearest pages by comparing with all, for a back end that has no index of vectors.

    On a large site the vectors' signs pick a shortlist first (binary quantisation), which reads a 32nd of the bytes.
    """

    def __init__(self, ids: list[int], vectors: Vector) -> None:
        self._ids, self._vectors = ids, vectors

    @classmethod
    def of_batches(cls, batches: Iterable[bytes], dimensions: int) -> "VectorScan":
        unpacked = sorted(map(_unpack_batch, batches))
        ids = [page_id for batch, _ in unpacked for page_id in batch]
        return cls(ids, as_vectors(b"".join(vectors for _, vectors in unpacked), dimensions))

    @classmethod
    def of_pages(cls, records: Mapping[str, bytes], dimensions: int) -> "VectorScan":
        """From records of `PASSAGE_VECTORS`. An empty one is left out."""
        vectors = {int(key): stored_page_vector(record, dimensions) for key, record in records.items() if record}
        return cls(list(vectors), np.array(list(vectors.values()), np.float32).reshape(-1, dimensions))

    def nearest(self, query: Sequence[float], limit: int) -> list[int]:
        vector = np.array(query, np.float32)
        if len(self._ids) > _SHORTLIST:
            differing = np.bitwise_count(self._signs ^ _signs(vector[None])).sum(axis=0, dtype=np.int32)
            shortlist = np.sort(_least(differing, _SHORTLIST))
            rows = shortlist[_least(-(self._vectors[shortlist] @ vector), limit)]
        else:
            rows = _least(-(self._vectors @ vector), limit)
        return [self._ids[row] for row in rows]

    @cached_property
    def _signs(self) -> NDArray[np.uint64]:
        return _signs(self._vectors)


def _signs(vectors: Vector) -> NDArray[np.uint64]:
    """A column for each vector, with a bit for each of its dimensions."""
    packed = np.packbits(vectors > 0, axis=1)
    return np.ascontiguousarray(np.pad(packed, ((0, 0), (0, -packed.shape[1] % 8))).view(np.uint64).T)


def _least(values: NDArray[Any], count: int) -> NDArray[np.intp]:
    """Their positions, in no order."""
    return np.argpartition(values, count)[:count] if count < len(values) else np.arange(len(values))

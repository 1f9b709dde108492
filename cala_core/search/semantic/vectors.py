"""A site's vectors as records: those of each page's passages, and one for each page by which to find it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from msgspec import Struct, msgpack
from numpy.typing import NDArray

from cala_core.model.document import Document
from cala_core.model.tree import Hierarchy
from cala_core.search.indexing.records import pack
from cala_core.search.semantic import Embedding, Passage
from cala_core.search.semantic.passages import texts_to_embed
from cala_core.search.semantic.whitening import SecondMoments, Vector

# The tables.
PASSAGES = "passages"  # by id
PASSAGE_VECTORS = "passage-vectors"  # by id
PAGE_VECTORS = "page-vectors"  # in batches
COMMON_AXES = "common-axes"  # a key in the table "site"

_HALF = np.dtype("<f2")  # as vectors are stored
_BATCH = 256
_SHORTLIST = 5000  # pages
_TRAIL_SHARE, _LEAD_SHARE, _PASSAGES_SHARE = 0.2, 0.3, 0.5  # of a page's own vector


class PassageVectors(Struct, array_like=True, gc=False):
    whole: bytes  # the page's own: a mean of unit vectors, and so shorter for a page with many subjects
    passages: bytes
    pagerank: float


unpack_passage_vectors = msgpack.Decoder(PassageVectors).decode
unpack_passages = msgpack.Decoder(list[Passage]).decode
_unpack_batch = msgpack.Decoder(tuple[list[int], bytes]).decode


def as_vectors(packed: bytes, dimensions: int) -> Vector:
    return np.frombuffer(packed, _HALF).reshape(-1, dimensions).astype(np.float32)


def page_vector(record: bytes) -> Vector:
    """The unit vector by which a page is found, from its record in `PASSAGE_VECTORS`."""
    whole = np.frombuffer(unpack_passage_vectors(record).whole, _HALF).astype(np.float32)
    return whole / np.linalg.norm(whole)


class SiteVectors:
    """Gathers them page by page."""

    def __init__(self, embedding: Embedding, tree: Hierarchy) -> None:
        self._embedding = embedding
        self._tree = tree
        self._page_vectors: dict[int, bytes] = {}
        self._moments = SecondMoments(embedding.encoder.model.dimensions)

    def add(self, page_id: int, document: Document, pagerank: float) -> tuple[list[float], dict[str, bytes]]:
        """The page's own vector, and its record for each table. Both are empty if it is left out."""
        if document.url in self._embedding.left_out:
            return [], {}
        encoder, texts = self._embedding.encoder, texts_to_embed(document, self._tree)

        def embedded(*some: str) -> Vector:
            return as_vectors(b"".join(map(encoder.encode, some)), encoder.model.dimensions)

        passages, passage_texts = zip(*texts.passages, strict=True)
        (trail, lead), of_passages = embedded(texts.trail, texts.lead), embedded(*passage_texts)
        self._moments.add(of_passages)
        whole = _TRAIL_SHARE * trail + _LEAD_SHARE * lead + _PASSAGES_SHARE * of_passages.mean(axis=0)
        record = pack(PassageVectors(_packed(whole), _packed(of_passages), pagerank))
        self._page_vectors[page_id] = _packed(vector := page_vector(record))
        return vector.tolist(), {PASSAGE_VECTORS: record, PASSAGES: pack(passages)}

    def records(self) -> Iterator[tuple[str, str, bytes]]:
        """Table, key and value of those that are the whole site's."""
        yield "site", COMMON_AXES, _packed(self._moments.common_axes())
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
        vectors = {int(key): page_vector(record) for key, record in records.items() if record}
        return cls(list(vectors), np.array(list(vectors.values()), np.float32).reshape(-1, dimensions))

    def nearest(self, query: Sequence[float], limit: int) -> list[int]:
        vector = np.array(query, np.float32)
        if len(self._ids) > _SHORTLIST:
            differing = np.bitwise_count(self._signs ^ _signs(vector[None])).sum(axis=0, dtype=np.int32)
            shortlist = np.sort(_least(differing, _SHORTLIST))
            rows = shortlist[_least(-np.vecdot(self._vectors[shortlist], vector), limit)]
        else:
            rows = _least(-np.vecdot(self._vectors, vector), limit)
        return [self._ids[row] for row in rows]

    @cached_property
    def _signs(self) -> NDArray[np.uint64]:
        return _signs(self._vectors)


def _packed(vectors: Vector) -> bytes:
    return vectors.astype(_HALF).tobytes()


def _signs(vectors: Vector) -> NDArray[np.uint64]:
    """A column for each vector, with a bit for each of its dimensions."""
    packed = np.packbits(vectors > 0, axis=1)
    return np.ascontiguousarray(np.pad(packed, ((0, 0), (0, -packed.shape[1] % 8))).view(np.uint64).T)


def _least(values: NDArray[Any], count: int) -> NDArray[np.intp]:
    """Their positions, in no order."""
    return np.argpartition(values, count)[:count] if count < len(values) else np.arange(len(values))

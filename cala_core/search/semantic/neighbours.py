"""The pages that lie near a query in meaning."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import accumulate, pairwise
from math import log
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from cala_core.search.catalog import Catalog, Ref, by_site
from cala_core.search.indexing.records import stable_id
from cala_core.search.semantic import Encoder, Model, Passage
from cala_core.search.semantic.passages import parts
from cala_core.search.semantic.vectors import (
    COMMON_AXES,
    PASSAGE_VECTORS,
    PASSAGES,
    PassageVectors,
    as_vectors,
    unpack_passage_vectors,
    unpack_passages,
)
from cala_core.search.semantic.whitening import Vector, whitened

_CANDIDATES = 50  # over all sites
_FEWEST_OF_A_SITE = 5
_BEHIND_THE_BEST = 0.12  # a page that is further off is not about the query, if another is
# A model gives much the same vector to all that it does not know. Pages with little to say lie near that one.
_GIBBERISH = ("xqzv", "jkhg", "mnbvc", "uuuu")

_BEST_PASSAGE_IN_SIMILARITY = 0.8  # its share; the rest is the first passage's
_BEST_PASSAGE_IN_SCORE = 0.35  # the rest is that of the page as a whole
_PAGERANK_IN_SIMILARITY, _PAGERANK_IN_SCORE = 0.02, 0.03  # times its logarithm


class _Nearness(NamedTuple):
    similarity: float  # as the model has it, which says whether the page is about the query at all
    to_gibberish: float
    score: float  # from the whitened similarity, which says better which of a site's pages is the one
    log_pagerank: float
    passage: int  # the nearest


# By whether the model is the English one. The multilingual one finds more things alike.
_LEAST_SIMILARITY = {True: 0.28, False: 0.40}  # of a hit
_ABOVE_GIBBERISH = {True: 0.0, False: 0.1}  # how much nearer a hit must be to the query than to that
_FURTHER_IF_RARE = 0.15  # for a query in rare words that the sites lack, which may itself be gibberish


class Neighbours:
    """`encoders` are those of the sites searched, out of so many `visible` ones.

    What is found on a site depends on no filter, so that narrowing gives what was counted.
    """

    def __init__(
        self, catalog: Catalog, query: str, encoders: Mapping[str, Encoder], visible: int, *, is_rare: bool
    ) -> None:
        self._catalog = catalog
        self._encoders = encoders
        self._models = {site: encoder.model for site, encoder in encoders.items()}
        by_model = {encoder.model: encoder for encoder in encoders.values()}
        self._vectors: dict[Model, Vector] = {
            model: as_vectors(one.encode(query), model.dimensions)[0] for model, one in by_model.items()
        }
        self._read: dict[Ref, _Nearness] = {}

        limit = max(_FEWEST_OF_A_SITE, _CANDIDATES // visible)
        nearest = {
            site: [(site, page) for page in catalog.nearest(site, self._vector(site), limit)] for site in encoders
        }
        self.candidates = [ref for refs in nearest.values() for ref in refs]
        self._measure(self.candidates)
        self.related: set[Ref] = set()  # near enough to be hits without a word of the query
        for site, refs in nearest.items():
            read = ((ref, self._read[ref]) for ref in refs)
            margin = _ABOVE_GIBBERISH[self._models[site].is_english] + _FURTHER_IF_RARE * is_rare
            # To be prominent brings a page no nearer to a query that it has nothing to do with.
            similarity = {
                ref: near.similarity + _PAGERANK_IN_SIMILARITY * min(near.log_pagerank, 0)
                for ref, near in read
                if near.similarity >= near.to_gibberish + margin
            }
            least = max(self._least(site), max(similarity.values(), default=0) - _BEHIND_THE_BEST)
            self.related.update(ref for ref in similarity if similarity[ref] >= least)
        largest = max(encoders, key=lambda site: catalog.sites[site].pages)
        self.is_english = self._models[largest].is_english

    def scores(self, refs: Sequence[Ref]) -> dict[Ref, float]:
        """Of those that have vectors, but for a home page: it is near everything on its site, and answers little."""
        self._measure(refs)
        homes = {(site, stable_id(site, self._catalog.sites[site].home)) for site in self._models}
        return {ref: near.score for ref in refs if ref not in homes and (near := self._read.get(ref))}

    def passages(self, refs: Sequence[Ref]) -> dict[Ref, Passage]:
        """The nearest of each page, for those that are `related`."""
        found = {}
        for site, keys in by_site(self.related.intersection(refs)).items():
            for key, record in self._catalog.snapshot.records(site, PASSAGES, keys).items():
                found[site, int(key)] = unpack_passages(record)[self._read[site, int(key)].passage]
        if first := next((ref for ref in refs if ref in found), None):  # to do this for all would take too long
            found[first] = self._from_its_nearest_part(first[0], found[first])
        return found

    def _from_its_nearest_part(self, site: str, passage: Passage) -> Passage:
        """A snippet has room for only half a passage."""
        starts = parts(passage.text)
        if len(starts) < 2:
            return passage
        vectors = b"".join(self._encoders[site].encode(passage.text[at:end]) for at, end in pairwise([*starts, None]))
        nearest = int(np.vecdot(as_vectors(vectors, self._models[site].dimensions), self._vector(site)).argmax())
        return replace(passage, text=passage.text[starts[nearest] :])

    def _measure(self, refs: Sequence[Ref]) -> None:
        for site, keys in by_site(ref for ref in refs if ref not in self._read and ref[0] in self._models).items():
            records = self._catalog.snapshot.records(site, PASSAGE_VECTORS, keys)
            pages = list(map(unpack_passage_vectors, records.values()))
            self._read.update(zip(((site, int(key)) for key in records), self._nearness(site, pages), strict=True))

    def _nearness(self, site: str, pages: Sequence[PassageVectors]) -> Iterator[_Nearness]:
        query, dimensions = self._vector(site), self._models[site].dimensions
        axes = as_vectors(self._catalog.site_record(site, COMMON_AXES), dimensions)
        vectors = as_vectors(b"".join(page.whole + page.passages for page in pages), dimensions)
        to_query = np.vecdot(vectors, query).tolist()
        to_gibberish = np.vecdot(vectors, _gibberish(self._encoders[site])).tolist()
        scores = np.vecdot(whitened(vectors, axes), whitened(query[None], axes)).tolist()
        starts = accumulate((1 + len(page.passages) // len(page.whole) for page in pages), initial=0)
        for page, (whole, end) in zip(pages, pairwise(starts), strict=True):
            passages, log_pagerank = slice(whole + 1, end), log(page.pagerank)
            near = to_query[passages]
            score = _BEST_PASSAGE_IN_SCORE * max(scores[passages]) + (1 - _BEST_PASSAGE_IN_SCORE) * scores[whole]
            yield _Nearness(
                similarity=_similarity(near),
                to_gibberish=_similarity(to_gibberish[passages]),
                score=score + _PAGERANK_IN_SCORE * log_pagerank,
                log_pagerank=log_pagerank,
                passage=near.index(max(near)),
            )

    def _vector(self, site: str) -> Vector:
        return self._vectors[self._models[site]]

    def _least(self, site: str) -> float:
        chosen = self._catalog.least_similarity
        return _LEAST_SIMILARITY[self._models[site].is_english] if chosen is None else chosen


def _similarity(of_passages: Sequence[float]) -> float:
    return _BEST_PASSAGE_IN_SIMILARITY * max(of_passages) + (1 - _BEST_PASSAGE_IN_SIMILARITY) * of_passages[0]


@cache
def _gibberish(encoder: Encoder) -> Vector:
    total: Vector = as_vectors(b"".join(map(encoder.encode, _GIBBERISH)), encoder.model.dimensions).sum(axis=0)
    return total / np.float32(np.linalg.norm(total))

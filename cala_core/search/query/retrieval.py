"""From a query to pages in their final order, with copies collapsed."""

from collections.abc import Collection, Iterator, Sequence
from datetime import date
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING

from cala_core.search.catalog import Catalog, Ref
from cala_core.search.indexing import editions
from cala_core.search.query import chronology, ranking
from cala_core.search.query.clauses import Bool, Fixed, Is, Query
from cala_core.search.query.concordance import Concordance
from cala_core.search.query.filters import Filters, pages
from cala_core.search.query.interpretation import Interpreter, is_in_words
from cala_core.search.query.promotions import promoted_words, promotions
from cala_core.search.query.reordering import reordered
from cala_core.search.query.request import SearchRequest
from cala_core.search.query.terms import Term
from cala_core.search.results import Facets
from cala_core.search.settings import SearchSettings
from cala_core.search.snapshot import MatchCounts
from cala_core.search.text.languages import primary

if TYPE_CHECKING:
    from cala_core.search.semantic.neighbours import Neighbours

_REORDERED = 30  # the same on every page of results, so that paging neither skips nor repeats
_REWEIGHTED = 200  # in its place where sites have weights, since a light one may have all the first thirty
_NEWEST = 10  # that join them, where most are dated
_MOST_MATCHING_CHILDREN = 1000
BROAD = 10_000  # pages


class Retrieval:
    def __init__(
        self, catalog: Catalog, filters: Filters, request: SearchRequest, settings: SearchSettings, today: date
    ) -> None:
        self._today = today
        self._catalog = catalog
        self._filters = filters
        self._chosen_editions = settings.editions
        self._reader_languages = [*map(primary, request.reader_languages)]
        synonyms = [*settings.synonyms, *promoted_words(settings)]
        # Narrowing must find what was counted, so the query means what it does on all sites. If that finds nothing
        # on the site asked for, no count led there, and its own words decide.
        for keys in dict.fromkeys((filters.visible, filters.keys)):
            self._lexicon, concordance = catalog.lexicon(keys), Concordance(catalog, filters.on_sites(keys))
            interpreter = Interpreter(request.query, self._lexicon, concordance, synonyms)
            self.meaning = meaning = interpreter.interpret(correct=request.correct)
            complete, partial = ranking.complete(meaning), ranking.partial(meaning)
            if keys == filters.keys or Concordance(catalog, filters.on_sites(filters.keys)).finds(partial or complete):
                break
        if request.is_listing:
            complete = Bool(should=tuple(Is("site", key) for key in filters.keys))
        self.promoted = promotions(catalog, filters, settings, meaning.words)
        self.pinned = [target for target in self.promoted if not isinstance(target, str)]
        self._complete = self._or_pinned(complete)
        self.neighbours = self._find_neighbours()
        self._related = self.neighbours.related if self.neighbours else set()
        if self._related:  # they count as partial matches
            partial = Bool(should=(partial or complete, ranking.allowed(meaning, pages("id", sorted(self._related)))))
        self._partial = partial and self._or_pinned(partial)
        self._copies = max((site.most_copies for site in filters.sites), default=1)
        needed = request.offset + request.limit
        self._reordered = _REWEIGHTED if any(site.is_weighted for site in filters.sites) else _REORDERED
        self._limit = max(needed, self._reordered) * self._copies + 1
        self._coverage: dict[Ref, float] = {}
        self._is_listing = request.is_listing

        self.ranked: list[Ref] = []
        matches: list[Ref] = []
        for found in self._by_date(request) if request.sort == "date" or request.is_listing else self._by_relevance():
            self.ranked = self._collapsed(found, self.ranked)
            matches += found
            if len(self.ranked) >= needed:
                break
        self._all_matches = matches if len(self.ranked) < needed else None

    def incomplete(self, refs: Sequence[Ref]) -> set[Ref]:
        """Those that lack some of the words."""
        return {ref for ref, share in self._covered(refs).items() if share < 1}

    def count(self) -> tuple[int, int, Facets]:
        """How many hits there are in all, how many of them are complete, and where they lie."""
        collapsing = self._copies > 1
        counts, facets = self._counts
        total = max(counts.originals if collapsing else counts.pages, len(self.ranked))
        if self._partial is None:
            return total, total, facets
        counts = self._complete_counts
        return total, min(total, counts.originals if collapsing else counts.pages), facets

    @cached_property
    def _counts(self) -> tuple[MatchCounts, Facets]:
        return self._filters.count(self._filtered(self._partial or self._complete), originals=self._copies > 1)

    @cached_property
    def _complete_counts(self) -> MatchCounts:
        if self._partial is None:
            return self._counts[0]
        return self._catalog.snapshot.count(self._filtered(self._complete), originals=self._copies > 1)

    def matching_children(self, parents: Sequence[Ref]) -> list[Ref]:
        """Holds those children of `parents` that have every word or are near in meaning, the best first."""
        if not parents or self._is_listing:
            return []
        known = self._all_matches or self.ranked[:_REORDERED]
        incomplete = self.incomplete(known)
        best = [ref for ref in known if ref not in incomplete or ref in self._related]
        if self._all_matches is not None or len(known) - len(incomplete) == self._complete_counts.pages:
            return best
        below, evidence = (
            Bool((pages("parent_id", parents), self._complete)),
            ranking.evidence(self.meaning, pairs=False),
        )
        return list(dict.fromkeys([*best, *self._top(below, evidence, _MOST_MATCHING_CHILDREN)]))

    def _by_relevance(self) -> Iterator[list[Ref]]:
        near, seen = self.neighbours.candidates if self.neighbours else [], set[Ref]()
        for tier, evidence in self._tiers():
            found = {
                ref: score
                for ref, score in self._top(tier, evidence, self._limit + len(seen)).items()
                if ref not in seen
            }
            best = dict(islice(found.items(), self._reordered))
            if joining := [ref for ref in (*self._newest(tier, found), *near) if ref not in best and ref not in seen]:
                best |= self._top(Bool((pages("id", joining), self._partial or self._complete)), evidence, len(joining))
            records = dict(zip(best, self._catalog.nodes([*best]), strict=True))
            order = reordered(best, records, self._covered([*best]), self.meaning, self.neighbours, self._today)
            yield order + [ref for ref in found if ref not in best]
            seen |= best.keys() - found.keys()  # they belong to a later tier
            near = []

    def _newest(self, tier: Query, found: Collection[Ref]) -> list[Ref]:
        """Of a hundred notices that match alike, this week's need not be among the best by their words."""
        best = self._catalog.nodes(list(islice(found, _REORDERED)))
        if len(found) <= _REORDERED or 2 * sum(bool(record.node.date) for record in best) <= _REORDERED:
            return []
        return chronology.newest_first(self._catalog.snapshot, self._filtered(Bool((tier, self._complete))), _NEWEST)

    def _find_neighbours(self) -> "Neighbours | None":
        encoders = self._catalog.encoders(self._filters.keys)
        if not encoders or not is_in_words(self.meaning, self._lexicon):
            return None
        from cala_core.search.semantic.neighbours import Neighbours  # it needs NumPy

        is_rare = not is_in_words(self.meaning, self._lexicon, common=True)
        return Neighbours(self._catalog, self.meaning.wanted, encoders, len(self._filters.visible), is_rare=is_rare)

    def _by_date(self, request: SearchRequest) -> Iterator[list[Ref]]:
        """Complete matches, then the others: the newest page with one of several words is seldom wanted."""
        snapshot, complete = self._catalog.snapshot, self._filtered(self._complete)
        if request.sort != "date":
            yield chronology.nearest_first(snapshot, complete, self._limit, self._today)
            return
        yield chronology.newest_first(snapshot, complete, self._limit)
        if self._partial:
            others = Bool((self._partial,), must_not=(self._complete,))
            yield chronology.newest_first(snapshot, self._filtered(others), self._limit)

    def _tiers(self) -> Iterator[tuple[Query, tuple[Query, ...]]]:
        """The matches in parts that are ranked one after the other, each with the clauses that score it.

        There is one part unless a word is on a great many pages. Then those that have a rarer word come first. If there
        is none, pages with the words side by side in a heading do, which spares reading the positions in every text.
        """
        meaning = self.meaning
        rarer = [term for term in meaning.required if self._pages_with(term) <= BROAD]
        is_broad = len(meaning.words) > 1 and not rarer
        order = enumerate(reversed(self.pinned), 1)
        evidence = ranking.evidence(meaning, pairs=not is_broad)
        evidence += tuple(Fixed(pages("id", [ref]), rank * ranking.PINNED) for rank, ref in order)
        with_adjacency = evidence + ranking.adjacency(meaning)
        if is_broad:
            leading = self._or_pinned(ranking.headline(meaning))
            yield Bool((leading, self._complete)), evidence
            yield Bool((self._complete,), must_not=(leading,)), with_adjacency
            if self._partial:
                yield Bool((self._partial,), must_not=(self._complete,)), evidence
        elif self._partial and len(rarer) < len(meaning.required):
            leading = self._or_pinned(ranking.any_of(rarer))
            yield Bool((leading, self._partial)), with_adjacency
            yield Bool((self._partial,), must_not=(leading,)), evidence
        else:
            yield self._partial or self._complete, with_adjacency

    def _pages_with(self, term: Term) -> int:
        return min(map(self._lexicon.pages_with, term.words))

    def _top(self, query: Query, evidence: tuple[Query, ...], limit: int) -> dict[Ref, float]:
        found = self._catalog.snapshot.top(Bool((self._filtered(query),), evidence), limit)
        return {(match.site, match.id): match.score for match in found}

    def _covered(self, refs: Sequence[Ref]) -> dict[Ref, float]:
        """The share of the query that each holds: 1 for a complete match."""
        if self._partial is None:
            return dict.fromkeys(refs, 1.0)
        if unknown := [ref for ref in refs if ref not in self._coverage and ref not in self.pinned]:
            self._coverage |= self._top(pages("id", unknown), ranking.coverage(self.meaning), len(unknown))
        return {ref: min(1.0, self._coverage.get(ref, 1.0)) for ref in refs}

    def _or_pinned(self, query: Query) -> Query:
        return Bool(should=(query, pages("id", self.pinned))) if self.pinned else query

    def _filtered(self, query: Query) -> Query:
        return Fixed(Bool((query, *self._filters.clauses)))

    def _collapsed(self, refs: list[Ref], earlier: Sequence[Ref]) -> list[Ref]:
        """`earlier`, then the preferred copy of each further page, where the best of its copies stood."""
        refs = [*earlier, *refs]
        if self._copies == 1:
            return refs
        records = dict(zip(refs, self._catalog.nodes(refs), strict=True))
        copies: dict[Ref, list[Ref]] = {}
        for ref, record in records.items():
            copies.setdefault((ref[0], record.copies[0]) if record.copies else ref, []).append(ref)

        def preference(ref: Ref) -> tuple[object, ...]:
            record, site = records[ref], self._catalog.sites[ref[0]]
            spoken = [*self._reader_languages, *map(primary, self._chosen_editions), *site.written_in[:1]]
            return ref not in self.pinned, *editions.preference(
                record.edition, record.node.language, self._chosen_editions, spoken
            )

        return [*earlier, *(min(alike, key=preference) for alike in list(copies.values())[len(earlier) :])]

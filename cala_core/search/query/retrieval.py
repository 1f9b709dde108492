"""From a query to pages in their final order: pinned, then complete, then partial matches, with copies collapsed."""

import functools
import re
from collections import Counter
from collections.abc import Sequence
from urllib.parse import urljoin

from cala_core.search.catalog import Catalog, Ref
from cala_core.search.indexing import editions
from cala_core.search.query import ranking
from cala_core.search.query.clauses import Bool, Fixed, Query, Words
from cala_core.search.query.filters import Filters, pages
from cala_core.search.query.interpretation import Interpreter, Phrase
from cala_core.search.query.request import SearchRequest
from cala_core.search.results import Facets
from cala_core.search.settings import SearchSettings
from cala_core.search.snapshot import Match
from cala_core.search.text.analysis import encode, words
from cala_core.search.text.languages import primary

_REORDERED = 30  # the same on every page of results, so that paging neither skips nor repeats
_MOST_MATCHING_CHILDREN = 1000
BROAD = 10_000  # pages


class Retrieval:
    def __init__(self, catalog: Catalog, filters: Filters, request: SearchRequest, settings: SearchSettings) -> None:
        self._catalog = catalog
        self._filters = filters
        self._chosen_editions = settings.editions
        self._reader_languages = [*map(primary, request.reader_languages)]
        # Narrowing must find what was counted, so the query means what it does on all sites. If that finds nothing
        # on the site asked for, no count led there, and its own words decide.
        for keys in dict.fromkeys((filters.visible, filters.keys)):
            lexicon, holds = catalog.lexicon(keys), functools.partial(self._holds, filters.on_sites(keys))
            self.meaning = meaning = Interpreter(lexicon, settings.synonyms, holds).interpret(request.query)
            if keys == filters.keys or self._finds(
                ranking.partial(meaning) or ranking.complete(meaning), filters.on_sites(filters.keys)
            ):
                break
        self.pinned = self._pinned(settings)
        self._complete = self._or_pinned(ranking.complete(meaning))
        self._partial = (partial := ranking.partial(meaning)) and self._or_pinned(partial)
        self._copies = max((site.most_copies for site in filters.sites), default=1)
        needed = request.offset + request.limit
        self._limit = max(needed, _REORDERED) * self._copies + 1

        # Finding words side by side means reading where each stands in every page that has them all. Where that is
        # a great many pages, pairs go unscored, and the text is read only if titles and headings yield too few.
        is_broad = len(meaning.words) > 1 and min(map(lexicon.pages_with, meaning.words)) > BROAD
        evidence = ranking.evidence(meaning, pairs=not is_broad)
        order = enumerate(reversed(self.pinned), 1)
        evidence += tuple(Fixed(pages("id", [ref]), rank * ranking.PINNED) for rank, ref in order)
        headlines = (self._or_pinned(ranking.headline(meaning)),) if is_broad else ()

        self.ranked: list[Ref] = []
        self._all_complete: set[Ref] | None = None
        leading = self._append(Bool((*headlines, self._complete)), evidence) if headlines else []
        if len(self.ranked) < needed:
            others = self._append(Bool((self._complete,), must_not=headlines), evidence + ranking.adjacency(meaning))
            if max(len(leading), len(others)) < self._limit:
                self._all_complete = {*leading, *others}
        self.complete = len(self.ranked)
        if self._partial and self.complete < needed:
            rest = Bool((self._partial,), must_not=(self._complete,))
            self._append(rest, ranking.partial_evidence(meaning, pairs=not is_broad))

    def count(self) -> tuple[int, int, Facets]:
        """How many hits there are in all, how many of them are complete, and where they lie."""
        collapsing = self._copies > 1
        counts, facets = self._filters.count(self._filtered(self._partial or self._complete), originals=collapsing)
        total = max(counts.originals if collapsing else counts.pages, len(self.ranked))
        if self._all_complete is not None:
            return total if self._partial else self.complete, self.complete, facets
        if self._partial is None:
            return total, total, facets
        counts = self._catalog.snapshot.count(self._filtered(self._complete), originals=collapsing)
        return total, min(total, counts.originals if collapsing else counts.pages), facets

    def matching_children(self, parents: Sequence[Ref]) -> set[Ref]:
        """Holds those children of `parents` that have every word."""
        if self._all_complete is not None or not parents:
            return self._all_complete or set()
        query = self._filtered(Bool((pages("parent_id", parents), self._complete)))
        return {(match.site, match.id) for match in self._catalog.snapshot.top(query, _MOST_MATCHING_CHILDREN)}

    def _append(self, query: Query, evidence: tuple[Query, ...]) -> list[Ref]:
        """Rank the best matches of `query` after those ranked so far. Return them with their copies."""
        found = self._reordered(self._catalog.snapshot.top(Bool((self._filtered(query),), evidence), self._limit))
        self.ranked = self._collapsed(found, self.ranked)
        return found

    def _or_pinned(self, query: Query) -> Query:
        return Bool(should=(query, pages("id", self.pinned))) if self.pinned else query

    def _filtered(self, query: Query) -> Query:
        return Fixed(Bool((query, *self._filters.clauses)))

    def _finds(self, query: Query, filters: Sequence[Query]) -> bool:
        return bool(self._catalog.snapshot.top(Fixed(Bool((query, *filters))), 1))

    def _holds(self, filters: Sequence[Query], phrases: Sequence[Phrase], literal: str) -> bool:
        held = Bool(tuple(Words("text", phrase) for phrase in phrases))
        if not literal:
            return self._finds(held, filters)
        in_a_row = Words("text", tuple(word for phrase in phrases[-2:] for word in phrase), 10)
        found = self._catalog.snapshot.top(Bool((held, *filters), (in_a_row,)), 5)
        pattern = re.compile(rb"%b(?<![\w-]%b)(?!\w)" % ((re.escape(encode(literal).lower()),) * 2))
        texts = self._catalog.texts([(match.site, match.id) for match in found])
        return any(pattern.search(text.raw.lower()) for text in texts)

    def _pinned(self, settings: SearchSettings) -> list[Ref]:
        typed = self.meaning.words
        urls = [url for query, urls in settings.pinned.items() if typed and words(query) == typed for url in urls]
        urls = [urljoin(site.home, url) for url in urls for site in self._filters.sites]
        found = self._catalog.find(urls, self._filters.keys)
        return list(dict.fromkeys(found[url] for url in urls if url in found))

    def _reordered(self, found: Sequence[Match]) -> list[Ref]:
        """Weigh the best matches by what only the site's structure can tell."""
        refs = [(match.site, match.id) for match in found]
        best = refs[:_REORDERED]
        records = self._catalog.nodes(best)
        below = Counter((site, record.above) for (site, _), record in zip(best, records, strict=True))
        scores = {}
        for ref, record, match in zip(best, records, found, strict=False):
            certain, score = divmod(match.score, ranking.CLASS)
            is_parent = below[ref] >= ranking.MANY and record.above is not None  # the root is above everything
            scores[ref] = certain, score * record.boost * (ranking.PARENT_OF_MANY if is_parent else 1)
        return sorted(best, key=scores.__getitem__, reverse=True) + refs[_REORDERED:]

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

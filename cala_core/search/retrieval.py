"""From a query to pages in their final order: pinned, then complete, then partial matches, with copies collapsed."""

import functools
import re
from collections import Counter
from collections.abc import Sequence
from urllib.parse import urljoin

from cala_core.search import editions, ranking
from cala_core.search.analysis import encode, words
from cala_core.search.catalog import Catalog, Ref
from cala_core.search.interpretation import Interpreter, Phrase
from cala_core.search.languages import primary
from cala_core.search.query import Bool, Fixed, Query, Words
from cala_core.search.request import SearchRequest
from cala_core.search.results import Facets
from cala_core.search.scope import Scope, pages
from cala_core.search.settings import SearchSettings
from cala_core.search.snapshot import Match

_REORDERED = 30  # the same on every page of results, so that paging neither skips nor repeats
_MOST_MATCHING_CHILDREN = 1000
BROAD = 10_000  # pages


class Retrieval:
    def __init__(self, catalog: Catalog, scope: Scope, request: SearchRequest, settings: SearchSettings) -> None:
        self._catalog = catalog
        self._scope = scope
        self._chosen_editions = settings.editions
        self._reader_languages = [*map(primary, request.reader_languages)]
        # Narrowing must find what was counted, so the query means what it does on all sites. If that finds nothing
        # on the site asked for, no count led there, and its own words decide.
        for keys in dict.fromkeys((scope.visible, scope.keys)):
            lexicon, holds = catalog.lexicon(keys), functools.partial(self._holds, scope.on_sites(keys))
            self.meaning = meaning = Interpreter(lexicon, settings.synonyms, holds).interpret(request.query)
            if keys == scope.keys or self._finds(
                ranking.partial(meaning) or ranking.complete(meaning), scope.on_sites(scope.keys)
            ):
                break
        self.pinned = self._pinned(settings)
        self._complete = self._or_pinned(ranking.complete(meaning))
        self._partial = (partial := ranking.partial(meaning)) and self._or_pinned(partial)
        self._copies = max((site.most_copies for site in scope.sites), default=1)
        needed = request.offset + request.limit
        self._limit = max(needed, _REORDERED) * self._copies + 1

        # Finding words side by side means reading where each stands in every page that has them all. Where that is
        # a great many pages, pairs go unscored, and the text is read only if titles and headings yield too few.
        is_broad = len(meaning.words) > 1 and min(map(lexicon.pages_with, meaning.words)) > BROAD
        evidence = ranking.evidence(meaning, pairs=not is_broad)
        order = enumerate(reversed(self.pinned), 1)
        evidence += tuple(Fixed(pages("number", [ref]), rank * ranking.PINNED) for rank, ref in order)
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
        tally, facets = self._scope.count(self._in_scope(self._partial or self._complete), originals=collapsing)
        total = max(tally.originals if collapsing else tally.pages, len(self.ranked))
        if self._all_complete is not None:
            return total if self._partial else self.complete, self.complete, facets
        if self._partial is None:
            return total, total, facets
        tally = self._catalog.snapshot.tally(self._in_scope(self._complete), originals=collapsing)
        return total, min(total, tally.originals if collapsing else tally.pages), facets

    def matching_children(self, parents: Sequence[Ref]) -> set[Ref]:
        """Holds those children of `parents` that have every word."""
        if self._all_complete is not None or not parents:
            return self._all_complete or set()
        query = self._in_scope(Bool((pages("parent", parents), self._complete)))
        return {(match.site, match.number) for match in self._catalog.snapshot.top(query, _MOST_MATCHING_CHILDREN)}

    def _append(self, query: Query, evidence: tuple[Query, ...]) -> list[Ref]:
        """Rank the best matches of `query` after those ranked so far. Return them with their copies."""
        found = self._reordered(self._catalog.snapshot.top(Bool((self._in_scope(query),), evidence), self._limit))
        self.ranked = self._collapsed(found, self.ranked)
        return found

    def _or_pinned(self, query: Query) -> Query:
        return Bool(should=(query, pages("number", self.pinned))) if self.pinned else query

    def _in_scope(self, query: Query) -> Query:
        return Fixed(Bool((query, *self._scope.filters)))

    def _finds(self, query: Query, filters: Sequence[Query]) -> bool:
        return bool(self._catalog.snapshot.top(Fixed(Bool((query, *filters))), 1))

    def _holds(self, filters: Sequence[Query], phrases: Sequence[Phrase], literal: str) -> bool:
        held = Bool(tuple(Words("text", phrase) for phrase in phrases))
        if not literal:
            return self._finds(held, filters)
        in_a_row = Words("text", tuple(word for phrase in phrases[-2:] for word in phrase), 10)
        found = self._catalog.snapshot.top(Bool((held, *filters), (in_a_row,)), 5)
        pattern = re.compile(rb"%b(?<![\w-]%b)(?!\w)" % ((re.escape(encode(literal).lower()),) * 2))
        texts = self._catalog.texts([(match.site, match.number) for match in found])
        return any(pattern.search(text.raw.lower()) for text in texts)

    def _pinned(self, settings: SearchSettings) -> list[Ref]:
        typed = self.meaning.words
        urls = [url for query, urls in settings.pinned.items() if typed and words(query) == typed for url in urls]
        urls = [urljoin(site.home, url) for url in urls for site in self._scope.sites]
        found = self._catalog.find(urls, self._scope.keys)
        return list(dict.fromkeys(found[url] for url in urls if url in found))

    def _reordered(self, found: Sequence[Match]) -> list[Ref]:
        """Weigh the best matches by what only the site's structure can tell."""
        refs = [(match.site, match.number) for match in found]
        best = refs[:_REORDERED]
        cards = self._catalog.cards(best)
        below = Counter((site, card.above) for (site, _), card in zip(best, cards, strict=True))
        scores = {}
        for ref, card, match in zip(best, cards, found, strict=False):
            certain, score = divmod(match.score, ranking.CLASS)
            is_parent = below[ref] >= ranking.MANY and card.above is not None  # the root is above everything
            scores[ref] = certain, score * card.standing * (ranking.PARENT_OF_MANY if is_parent else 1)
        return sorted(best, key=scores.__getitem__, reverse=True) + refs[_REORDERED:]

    def _collapsed(self, refs: list[Ref], earlier: Sequence[Ref]) -> list[Ref]:
        """`earlier`, then the preferred copy of each further page, where the best of its copies stood."""
        refs = [*earlier, *refs]
        if self._copies == 1:
            return refs
        cards = dict(zip(refs, self._catalog.cards(refs), strict=True))
        copies: dict[Ref, list[Ref]] = {}
        for ref, card in cards.items():
            copies.setdefault((ref[0], card.copies[0]) if card.copies else ref, []).append(ref)

        def preference(ref: Ref) -> tuple[object, ...]:
            card, site = cards[ref], self._catalog.sites[ref[0]]
            spoken = [*self._reader_languages, *map(primary, self._chosen_editions), *site.written_in[:1]]
            return ref not in self.pinned, *editions.preference(
                card.edition, card.language, self._chosen_editions, spoken
            )

        return [*earlier, *(min(alike, key=preference) for alike in list(copies.values())[len(earlier) :])]

"""For a query that failed visitors: the page that they most likely wanted, and whether it still fails."""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

from cala_core.search.query.request import SearchRequest
from cala_core.search.query.syntax import pieces
from cala_core.search.results import Placement, Results
from cala_core.search.text.analysis import Phrase, words
from cala_core.study.failures import Failure, Lead, outcome_of
from indexer.searcher import Searcher

_LEADS_TRIED = 5  # pages may have gone since
_FAILURES_TRIED = 20  # each costs a search


class Remedy(Struct, frozen=True):
    failure: Failure
    page: Placement | None = None
    # Why that page: it is first now, visitors chose it, it matches best, or it follows the one that they passed over.
    reason: Literal["mended", "chosen", "best", "next"] | None = None
    lead: Lead | None = None

    @property
    def words(self) -> str:
        """To promote the page for. A query with results of its own is quoted, or longer queries would get it too."""
        phrase = _phrase(self.failure.query)
        return f'"{phrase}"' if phrase and self.failure.kind == "unclicked" else phrase

    @property
    def synonyms(self) -> list[str]:
        """The query and the other wording by which visitors found the page, if there is one."""
        query, wording = _phrase(self.failure.query), _phrase(self.lead.wording) if self.lead else ""
        return [query, wording] if query and wording and not wording.startswith(query) else []


def remedy(searcher: Searcher, site: str, failure: Failure, leads: Sequence[Lead]) -> Remedy:
    now = _search(searcher, site, failure.query)
    if _is_mended(searcher, failure, now):
        return Remedy(failure, now.hits[0], "mended")
    passed_over = now.hits[0].url if now.hits and failure.kind == "unclicked" else None  # it is first already
    for lead in leads[:_LEADS_TRIED]:
        if (page := searcher.locate([lead.url])[0]) and page.url != passed_over:
            return Remedy(failure, page, "chosen", lead)
    if passed_over:
        return Remedy(failure, now.hits[1], "next") if now.hits[1:] else Remedy(failure)
    phrase = _phrase(failure.query)
    hits = phrase and (now.hits or _search(searcher, site, phrase).hits)
    return Remedy(failure, hits[0], "best") if hits else Remedy(failure)


def unmended(searcher: Searcher, site: str, failures: Sequence[Failure]) -> list[Failure]:
    """Those that the owner can still mend. Only the first are searched for again, as a new page may have done it."""
    tuned = _tuned_phrases(searcher)
    left = [failure for failure in failures if _phrase(failure.query) and words(failure.query) not in tuned]
    first, rest = left[:_FAILURES_TRIED], left[_FAILURES_TRIED:]
    return [each for each in first if not _is_mended(searcher, each, _search(searcher, site, each.query))] + rest


def _is_mended(searcher: Searcher, failure: Failure, now: Results) -> bool:
    """Where the results got no click, finding some is not enough: the owner must have changed them."""
    if outcome_of(now) != "found":
        return False
    return failure.kind != "unclicked" or now.hits[0].pinned or words(failure.query) in _tuned_phrases(searcher)


def _tuned_phrases(searcher: Searcher) -> set[Phrase]:
    """Those with a promoted result or a synonym of their own."""
    settings = searcher.settings
    return {words(phrase) for phrases in (settings.pinned, *settings.synonyms) for phrase in phrases}


def _phrase(query: str) -> str:
    """Its bare words. Empty if it excludes one, since no promoted result or synonym can say that."""
    return "" if any(piece.negated for piece in pieces(query)) else " ".join(words(query))


def _search(searcher: Searcher, site: str, query: str) -> Results:
    return searcher.search(SearchRequest(query=query, site=site, limit=2, links="none"))

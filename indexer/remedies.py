"""For a query that failed visitors: the page that they most likely wanted, and whether it still fails."""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

from cala_core.search.query.request import SearchRequest
from cala_core.search.results import Placement
from cala_core.search.settings import SearchSettings
from cala_core.search.text.analysis import words
from cala_core.study.failures import Failure, Lead, outcome_of
from indexer.searcher import Searcher

_LEADS_TRIED = 5  # pages may have gone since


class Remedy(Struct, frozen=True):
    failure: Failure
    page: Placement | None = None
    # Why that page: it is first now, visitors chose it, it matches best, or it follows the one that they passed over.
    reason: Literal["mended", "chosen", "best", "next"] | None = None
    lead: Lead | None = None

    @property
    def words(self) -> str:
        """To promote the page for. A query with results of its own is quoted, or longer queries would get it too."""
        plainly = " ".join(words(self.failure.query))
        return f'"{plainly}"' if self.failure.kind == "unclicked" else plainly

    @property
    def synonyms(self) -> list[str]:
        """The query and the other wording by which visitors found the page, if there is one."""
        phrases = [" ".join(words(text)) for text in (self.failure.query, self.lead.wording)] if self.lead else []
        is_other = all(phrases) and len(set(phrases)) == 2 and not phrases[1].startswith(phrases[0])
        return phrases if is_other else []


def remedy(searcher: Searcher, site: str, failure: Failure, leads: Sequence[Lead]) -> Remedy:
    now = searcher.search(SearchRequest(query=failure.query, site=site, limit=2, links="none"))
    is_unclicked = failure.kind == "unclicked"
    if now.hits and (now.hits[0].pinned or (outcome_of(now) == "found" and not is_unclicked)):
        return Remedy(failure, now.hits[0], "mended")
    for lead in leads[:_LEADS_TRIED]:
        if page := searcher.locate([lead.url])[0]:
            return Remedy(failure, page, "chosen", lead)
    if is_unclicked and now.hits[1:]:
        return Remedy(failure, now.hits[1], "next")
    plainly = " ".join(words(failure.query))  # without quotes and minus signs
    hits = now.hits or searcher.search(SearchRequest(query=plainly, site=site, limit=1, links="none")).hits
    return Remedy(failure, hits[0], "best") if hits and plainly else Remedy(failure)


def untended(failures: Sequence[Failure], settings: SearchSettings) -> list[Failure]:
    """Those without a promoted result or a synonym of their own. Unlike `remedy`, this needs no search."""
    tended = {words(phrase) for phrases in (settings.pinned, *settings.synonyms) for phrase in phrases}
    return [failure for failure in failures if words(failure.query) not in tended]

"""The queries that fail visitors of the product's own search."""

from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

from cala_core.search.results import Results

Outcome = Literal["found", "fruitless", "corrected", "partial"]

FAILURES = {
    "fruitless": "Nothing found",
    "corrected": "Only a correction",
    "partial": "Only a partial match",
    "unclicked": "No click",
}
_FEW_CLICKS = 0.1  # of a query's searches; a stray click does not make it a success


class QueryTotals(Struct, frozen=True, gc=False):
    query: str
    searches: int
    fruitless: int
    corrected: int
    partial: int
    clicked: int  # searches with a click


class Lead(Struct, frozen=True):
    """A page that visitors chose in the end, and the query that found it for them."""

    wording: str
    url: str
    searches: int


class Failure(Struct, frozen=True, gc=False):
    query: str
    kind: str  # the commonest of its `FAILURES`
    times: int
    searches: int


def outcome_of(results: Results) -> Outcome:
    if not results.total:
        return "fruitless"
    if any(hit.pinned for hit in results.hits):
        return "found"
    return "corrected" if results.corrected else "found" if results.complete else "partial"


def failures(queries: Iterable[QueryTotals]) -> list[Failure]:
    """Those that failed most often come first."""
    found = []
    for totals in queries:
        times = {"fruitless": totals.fruitless, "corrected": totals.corrected, "partial": totals.partial}
        if totals.clicked < _FEW_CLICKS * totals.searches:
            times["unclicked"] = totals.searches - totals.clicked - sum(times.values())
        kind = max(times, key=times.__getitem__)
        if times[kind] > 0:
            found.append(Failure(totals.query, kind, times[kind], totals.searches))
    return sorted(found, key=lambda failure: (-failure.times, failure.query))

"""What visitors asked the site's own search, where that led, and what cala's results would have offered them."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence

from msgspec import Struct

from cala_core.search.results import Hit
from cala_core.study.privacy import is_personal, masked_address
from cala_core.study.report import Replay, SearchTerm, SiteSearches
from cala_core.study.site_map import SiteMap

FEWEST_SEARCHES = 5  # a rarer term may be somebody's name
HITS_REPLAYED = 3
_TERMS_REPLAYED = 200
_TERMS_LISTED = 100
_LONGEST_TERM = 100

Search = Callable[[str], Sequence[Hit]]


class Ending(Struct):
    """The searches for one term that ended on one page."""

    term: str | None  # None for all that are rare or look personal
    page: str | None  # None where they led nowhere
    searches: int
    clicks: int  # from the results to the page


def listable(typed: str) -> str | None:
    """As a report would list it. People also paste addresses, numbers and tokens into search boxes."""
    if len(typed) > _LONGEST_TERM or not typed.isprintable() or is_personal(typed):
        return None
    return None if "/" in typed and masked_address(typed) != typed else typed.lower()


def site_searches(endings: Sequence[Ending], site: SiteMap, search: Search | None) -> SiteSearches | None:
    if not endings:
        return None
    by_term: dict[str, list[Ending]] = defaultdict(list)
    for ending in endings:
        if ending.term:
            by_term[ending.term].append(ending)
    terms = sorted(by_term, key=lambda term: (-_searches(by_term[term]), term))[:_TERMS_REPLAYED]
    tally: Counter[str] = Counter()
    listed = []
    for term in terms:
        led: Counter[str] = Counter()
        for ending in by_term[term]:
            if ending.page:
                led[ending.page] += ending.searches
        page = min(led, key=lambda page: (-led[page], page), default="")
        entry = SearchTerm(term, _searches(by_term[term]), led.total(), site.name(page) if page else None, led[page])
        if search and page:
            places = _places(search(term))
            entry.found_as = places.get(page, "missed")
            tally += _replayed(by_term[term], places)
        listed.append(entry)
    return SiteSearches(
        searches=_searches(endings),
        followed=_searches([ending for ending in endings if ending.page]),
        unlisted=_searches([ending for ending in endings if not ending.term]),
        terms=listed[:_TERMS_LISTED],
        replay=Replay(**tally) if tally else None,
    )


def _searches(endings: Sequence[Ending]) -> int:
    return sum(ending.searches for ending in endings)


def _places(hits: Sequence[Hit]) -> dict[str, str]:
    """For each page that the results offer, the field of `Replay` that counts it."""
    places = {hit.url: "other_hit" for hit in hits}
    places |= {child.url: "child_link" for hit in hits for child in hit.children if child.shown}
    return places | {hit.url: "first_hit" for hit in hits[:1]}


def _replayed(endings: Sequence[Ending], places: dict[str, str]) -> Counter[str]:
    tally: Counter[str] = Counter()
    for ending in endings:
        if ending.page:
            place = places.get(ending.page, "missed")
            saved = ending.clicks - ending.searches if place in ("first_hit", "child_link") else 0
            tally.update({place: ending.searches}, searches=ending.searches, clicks=ending.clicks, clicks_saved=saved)
    return tally

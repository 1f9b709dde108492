"""Gathering hubs: the result pages of a site's own search, or else its list pages."""

from collections import Counter, deque
from contextlib import suppress
from urllib.parse import quote_plus

from msgspec import Struct

from cala_core.errors import CalaError
from cala_core.extract.html import extract
from cala_core.extract.limits import PageRefused
from cala_core.model.page import Page
from cala_core.patterns.evidence import HUBS
from cala_core.patterns.outliers import cantelli_bounds
from cala_core.urls import origin, split
from indexer.extraction.file_types import is_html
from indexer.hubs.forms import SearchForm, find_search_form
from indexer.hubs.keywords import Keywords
from indexer.sources.http.fetcher import Fetcher, FetchError, Response
from indexer.sources.http.transport import Form

MAX_REQUESTS = 150

_MOST_HOPS = 2
_RESERVE = 3 * (1 + _MOST_HOPS)  # what one more page may cost, if every hop needs its three tries
_PATIENCE = 20  # searches in a row that bring nothing new
_FEWEST_HUBS = 3
_NONSENSE = "zqxjvkwpfhgb"
_NEW_SHAPE_PROMISE = 20  # the new links expected of a kind of URL that has not been tried


class Hubs(Struct):
    start: Page
    pages: list[Page]
    discarded: int = 0  # result pages that were empty, or the same as an earlier one
    why_lists: str = ""  # why these are list pages; empty if they are search results


def gather_hubs(fetcher: Fetcher) -> Hubs:
    """Start from the page at the fetcher's URL."""
    response = fetcher.get(fetcher.url)
    if not (start := _as_page(response)):
        cause = "is no HTML page that can be read" if response.status == 200 else f"answers {response.status}"
        raise CalaError(f"{response.url} {cause}.")
    form = find_search_form(response.url, response.body, response.content_type)
    if not form:
        why_lists = "the page has no keyword search form"
    elif not fetcher.allows(form.url(_NONSENSE)):
        why_lists = "robots.txt forbids searching"
    elif len((found := _search(fetcher, start, form)).pages) < _FEWEST_HUBS:
        why_lists = "the search form gave no pages of results"
    else:
        return found
    return Hubs(start, _list_pages(fetcher, start), why_lists=why_lists)


def _search(fetcher: Fetcher, start: Page, form: SearchForm) -> Hubs:
    def submit(keyword: str, hops: int) -> Page | None:
        return _fetch(fetcher, form.url(keyword), form.fields(keyword) if form.is_post else None, hops)

    no_results = submit(_NONSENSE, _MOST_HOPS)
    # Unless the site redirects every search, a redirect is a jump to the one result, which we don't download.
    hops = _MOST_HOPS if no_results and no_results.url != form.url(_NONSENSE) else 0
    standing = _links(no_results, _NONSENSE) if no_results else _links(start, _NONSENSE)

    keywords = Keywords()
    keywords.read(start, most=_PATIENCE)
    hubs: dict[frozenset[str], Page] = {}
    asked = fruitless = 0
    while len(hubs) < HUBS and fruitless < _PATIENCE and _can_afford(fetcher) and (keyword := keywords.take()):
        asked, fruitless = asked + 1, fruitless + 1
        if (page := submit(keyword, hops)) and (results := _links(page, keyword) - standing) and results not in hubs:
            hubs[results], fruitless = page, 0
            keywords.read(page)
    kept = without_empty(list(hubs.values()))
    return Hubs(start, kept, discarded=asked - len(kept))


def without_empty(hubs: list[Page]) -> list[Page]:
    """Drop the pages that have outlyingly few links, as error pages do."""
    sizes = [len({link.url for link in hub.links()}) for hub in hubs]
    fewest = cantelli_bounds(sizes)[0] if hubs else 0
    return [hub for hub, size in zip(hubs, sizes, strict=True) if size >= fewest]


def _links(page: Page, keyword: str) -> frozenset[str]:
    """Where a result page leads, apart from itself and from queries that only hand its keyword on."""
    echo = quote_plus(keyword)
    parts = (link.url.partition("?") for link in page.links() if link.url != page.url)
    return frozenset(f"{address}?{query.replace(echo, '')}" for address, _, query in parts)


def _list_pages(fetcher: Fetcher, start: Page) -> list[Page]:
    """Lists are known by what they yield: go on with the shape of URL whose pages have shown the most new links."""
    waiting: dict[tuple[str, int, bool], deque[str]] = {}
    seen = {start.url}

    def note_links(page: Page) -> int:
        links = (link.url for link in page.links() if "nofollow" not in link.rel and not page.nofollow)
        new = [url for url in dict.fromkeys(links) if url not in seen and origin(url) == origin(start.url)]
        seen.update(new)
        for url in filter(fetcher.allows, new):
            waiting.setdefault(_shape(url), deque()).append(url)
        return len(new)

    note_links(start)
    pages: list[Page] = []
    tried, yielded = Counter[object](), Counter[object]()
    while len(pages) < HUBS and _can_afford(fetcher) and (shapes := [shape for shape in waiting if waiting[shape]]):
        shape = max(shapes, key=lambda shape: (yielded[shape] + _NEW_SHAPE_PROMISE) / (tried[shape] + 1))
        tried[shape] += 1
        if page := _fetch(fetcher, waiting[shape].popleft(), None, _MOST_HOPS):
            pages.append(page)
            yielded[shape] += note_links(page)
    return pages


def _shape(url: str) -> tuple[str, int, bool]:
    _, path, query = split(url)
    segments = path.strip("/").split("/")
    return segments[0] if len(segments) > 1 else "", len(segments), bool(query)


def _can_afford(fetcher: Fetcher) -> bool:
    return fetcher.requests + _RESERVE <= MAX_REQUESTS


def _fetch(fetcher: Fetcher, url: str, fields: Form | None, hops: int) -> Page | None:
    try:
        response = fetcher.request(url, fields, wanted=is_html)
        for _ in range(hops):
            if (target := response.location) and origin(target) == origin(url):
                response = fetcher.request(target, fields if response.status in (307, 308) else None, wanted=is_html)
    except FetchError:
        return None
    return _as_page(response)


def _as_page(response: Response) -> Page | None:
    if response.status == 200 and is_html(response.content_type):
        with suppress(PageRefused):
            return extract(response.url, response.body, response.content_type)
    return None

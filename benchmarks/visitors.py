"""Simulated visitors to a site, and the logs that its server would write of them."""

import json
import random
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import UTC, datetime
from heapq import heappop, heappush
from itertools import accumulate, count
from typing import Any
from urllib.parse import quote_plus, unquote_plus
from zlib import crc32

from msgspec import Struct

from cala_core.model.link_graph import LinkGraph
from cala_core.model.tree import Hierarchy
from cala_core.urls import origin

_ARRIVALS = {
    "https://www.google.com/": 48,
    "https://www.bing.com/": 7,
    "https://duckduckgo.com/": 4,
    "https://chatgpt.com/": 4,
    "https://news.example.com/": 8,
    "": 29,
}
_BROWSERS = [
    f"Mozilla/5.0 ({system}) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/{version}.0.0.0 Safari/537.36"
    for system in ("Windows NT 10.0; Win64; x64", "Linux; Android 10; K", "Macintosh; Intel Mac OS X 10_15_7")
    for version in range(130, 145)
]
_BOTS = (
    "Mozilla/5.0 (compatible; Googlebot/2.1; +http://www.google.com/bot.html)",
    "Mozilla/5.0 (compatible; bingbot/2.0; +http://www.bing.com/bingbot.htm)",
    "Mozilla/5.0 AppleWebKit/537.36 (KHTML, like Gecko; compatible; GPTBot/1.2; +https://openai.com/gptbot)",
)
_ASSETS = ("/static/site.css?v=3", "/static/site.js", "/static/logo.svg")
_SEARCH = "/search?q="


class Request(Struct, frozen=True, order=True, gc=False):
    at: int  # seconds since 1970
    address: str
    target: str
    referrer: str
    agent: str
    status: int = 200


class Habits(Struct, frozen=True):
    child_preference: float = 8  # how many times as often a link to a child is clicked as another link
    taste: float = 0  # how much each page's visitors differ on its links: the spread of their logarithmic weights
    assets: float = 0.7  # the chance that a page view fetches each of three assets
    seconds_apart: int = 30  # between one visit and the next
    searching: float = 0  # the chance of using the site's search in place of a link


def visits(
    hierarchy: Hierarchy, graph: LinkGraph, habits: Habits, seed: int = 0, start: int = 1_780_272_000
) -> Iterator[Request]:
    """Requests in time order, without end. Addresses are from the range set aside for benchmarks."""
    rng = random.Random(seed)
    pages, site = graph.urls, origin(hierarchy.home)
    links = {page: [pages[target] for target in graph.targets(number)] for number, page in enumerate(pages)}
    weights = {page: _weights(hierarchy, page, links[page], habits, rng) for page in pages}
    landings = list(accumulate((1 + 5 * bool(hierarchy.nodes[page].children)) * rng.uniform(0.3, 2) for page in pages))
    pending: list[Request] = []
    for number in count():
        at = start + number * habits.seconds_apart
        while pending and pending[0].at < at:
            yield heappop(pending)
        address, agent = f"198.{18 + (number >> 16 & 1)}.{number >> 8 & 255}.{number & 255}", rng.choice(_BROWSERS)
        if rng.random() < 0.3:
            heappush(pending, Request(at, "203.0.113.9", rng.choice(pages).removeprefix(site), "", rng.choice(_BOTS)))
        if rng.random() < 0.03:
            heappush(pending, Request(at, "203.0.113.66", "/wp-login.php", "", agent, 404))
        (referrer,), (page,) = (
            rng.choices(list(_ARRIVALS), list(_ARRIVALS.values())),
            rng.choices(pages, cum_weights=landings),
        )
        while True:
            heappush(pending, Request(at, address, page.removeprefix(site), referrer, agent))
            for asset in _ASSETS:
                if rng.random() < habits.assets:
                    heappush(pending, Request(at + 1, address, asset, page, agent))
            if not links[page] or rng.random() > 0.6:
                break
            if habits.searching and rng.random() < habits.searching:
                # The results show the wanted page, or half of the time only its parent.
                wanted = hierarchy.nodes[rng.choices(pages, cum_weights=landings)[0]]
                words = [word for word in wanted.name.lower().replace(",", "").split() if len(word) > 3]
                results = _SEARCH + quote_plus(" ".join(words[-2:]) or wanted.key[-3:])
                heappush(pending, Request(at := at + rng.randint(5, 30), address, results, page, agent))
                referrer, page = site + results, wanted.key
                if (parent := hierarchy.parent_page(wanted)) and rng.random() < 0.5:
                    heappush(pending, Request(at := at + 4, address, parent.key.removeprefix(site), referrer, agent))
                    referrer = parent.key
            else:
                referrer, (page,) = page, rng.choices(links[page], cum_weights=weights[page])
            at += rng.randint(5, 120)


def _weights(hierarchy: Hierarchy, page: str, links: Sequence[str], habits: Habits, rng: random.Random) -> list[float]:
    children = {child.key for child in hierarchy.child_pages(hierarchy.nodes[page])}
    liking = (
        rng.lognormvariate(0, habits.taste) * (habits.child_preference if link in children else 1) for link in links
    )
    return list(accumulate(liking))


def combined(requests: Iterable[Request], host: str) -> Iterator[str]:
    for request in requests:
        time = f"{datetime.fromtimestamp(request.at, UTC):%d/%b/%Y:%H:%M:%S %z}"
        yield (
            f'{request.address} - - [{time}] "GET {request.target} HTTP/1.1" {request.status} {_size(request)} '
            f'"{request.referrer or "-"}" "{request.agent}"\n'
        )


def caddy(requests: Iterable[Request], host: str) -> Iterator[str]:
    for request in requests:
        headers = {"User-Agent": [request.agent]} | ({"Referer": [request.referrer]} if request.referrer else {})
        asked = {"client_ip": request.address, "method": "GET", "host": host, "uri": request.target, "headers": headers}
        entry = {"level": "info", "ts": request.at, "msg": "handled request", "request": asked}
        yield json.dumps(entry | {"size": _size(request), "status": request.status}, separators=(",", ":")) + "\n"


def iis(requests: Iterable[Request], host: str) -> Iterator[str]:
    yield "#Fields: date time cs-method cs-uri-stem cs-uri-query c-ip cs(User-Agent) cs(Referer) cs-host sc-status\n"
    for request in requests:
        path, _, query = request.target.partition("?")
        yield (
            f"{datetime.fromtimestamp(request.at, UTC):%Y-%m-%d %H:%M:%S} GET {path} {query or '-'} {request.address} "
            f"{request.agent.replace(' ', '+')} {request.referrer or '-'} {host} {request.status}\n"
        )


def ga4(requests: Iterable[Request], host: str) -> Iterator[str]:
    """BigQuery's JSON lines, which have whole numbers as text. Each page view is followed by another event."""
    for request in filter(_is_tracked, requests):
        texts = {"page_location": f"https://{host}{request.target}", "page_referrer": request.referrer}
        parameters = [{"key": key, "value": {"string_value": text}} for key, text in texts.items() if text]
        for name in ("page_view", "user_engagement"):
            event = {
                "event_date": f"{datetime.fromtimestamp(request.at, UTC):%Y%m%d}",
                "event_timestamp": f"{request.at}000000",
                "event_name": name,
                "event_params": [{"key": "engaged_session_event", "value": {"int_value": "1"}}, *parameters],
                "user_pseudo_id": f"{crc32(request.address.encode())}.{crc32(request.agent.encode())}",
            }
            yield json.dumps(event, separators=(",", ":")) + "\n"


def matomo(requests: Iterable[Request], host: str) -> list[dict[str, Any]]:
    """The visit log of a site two hours east of Greenwich, the latest visit first."""
    visits: list[dict[str, Any]] = []
    latest: dict[str, dict[str, Any]] = {}
    for request in filter(_is_tracked, requests):
        visitor = f"{crc32(request.address.encode()):08x}{crc32(request.agent.encode()):08x}"
        if visitor not in latest or request.at - latest[visitor]["lastActionTimestamp"] > 1800:
            visit = {"idVisit": len(visits) + 1, "visitorId": visitor, "actionDetails": []}
            latest[visitor] = visit | {"firstActionTimestamp": request.at, "referrerUrl": request.referrer}
            visits.append(latest[visitor])
        action = {"type": "action", "url": f"https://{host}{request.target}"}
        if request.target.startswith(_SEARCH):
            action = {"type": "search", "siteSearchKeyword": unquote_plus(request.target.removeprefix(_SEARCH))}
        latest[visitor]["actionDetails"].append(action | {"timestamp": request.at + 7200})
        latest[visitor]["lastActionTimestamp"] = request.at
    return visits[::-1]


def _is_tracked(request: Request) -> bool:
    """Only a page that a browser shows runs a tracker's script."""
    return request.status == 200 and request.agent not in _BOTS and request.target not in _ASSETS


def _size(request: Request) -> int:
    return 4000 + 61 * len(request.target)


WRITERS: Mapping[str, Callable[[Iterable[Request], str], Iterator[str]]] = {
    "combined": combined,
    "caddy": caddy,
    "iis": iis,
}

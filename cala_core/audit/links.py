"""Links that lead nowhere, or only by a chain of redirects."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cache
from typing import NamedTuple

from cala_core.audit.findings import LinkFinding, Visits, most_visited_first, visits_to
from cala_core.model.page import Block, Page

MOST_SOURCES = 100  # a link in the template has every page for a source
_LEAST_CHAIN = 2  # redirects


class Route(NamedTuple):
    """What a visitor meets who follows a link."""

    redirects: list[str]
    fault: str = ""  # why there is no page at its end


Follow = Callable[[str], Route]


def check_links(
    pages: Iterable[Page], follow: Follow, visits: Visits | None
) -> tuple[list[LinkFinding], list[LinkFinding]]:
    """The broken links, and the redirect chains."""

    @cache
    def is_faulty(url: str) -> bool:
        route = follow(url)
        return bool(route.fault) or len(route.redirects) >= _LEAST_CHAIN

    @cache  # a menu is read once, however many pages show it
    def faulty_links(block: Block) -> dict[str, str]:
        return {link.url: link.label for link in block.links if link.url and is_faulty(link.url)}

    sources: dict[str, list[str]] = defaultdict(list)
    texts: dict[str, str] = {}
    for page in pages:
        for url, text in {url: text for block in page.blocks for url, text in faulty_links(block).items()}.items():
            sources[url].append(page.url)
            texts[url] = texts.get(url) or text
    found = [
        LinkFinding(
            url=url,
            text=texts[url],
            **follow(url)._asdict(),
            sources=most_visited_first(linking, visits)[:MOST_SOURCES],
            source_count=len(linking),
            visits=visits_to(linking, visits),
        )
        for url, linking in sources.items()
    ]
    return [link for link in found if link.fault], [link for link in found if not link.fault]

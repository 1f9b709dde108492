"""Links that lead nowhere, or only by a chain of redirects."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import cache

from cala_core.audit.findings import LinkFinding, Visits, most_visited_first, visits_to
from cala_core.model.page import Block, Page

MOST_SOURCES = 100  # a link in the template has every page for a source
_LEAST_CHAIN = 2  # redirects


def check_links(
    pages: Iterable[Page], redirects: Mapping[str, str], is_missing: Callable[[str], bool], visits: Visits | None
) -> tuple[list[LinkFinding], list[LinkFinding]]:
    """The broken links, and the redirect chains. `is_missing` tells whether there is nothing at a URL."""

    def is_broken(url: str) -> bool:
        return is_missing([url, *_hops(url, redirects)][-1])

    is_faulty = cache(lambda url: is_broken(url) or len(_hops(url, redirects)) >= _LEAST_CHAIN)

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
            redirects=_hops(url, redirects),
            sources=most_visited_first(linking, visits)[:MOST_SOURCES],
            source_count=len(linking),
            visits=visits_to(linking, visits),
        )
        for url, linking in sources.items()
    ]
    return [one for one in found if is_broken(one.url)], [one for one in found if not is_broken(one.url)]


def _hops(url: str, redirects: Mapping[str, str]) -> list[str]:
    passed = [url]
    while (target := redirects.get(passed[-1])) and target not in passed:
        passed.append(target)
    return passed[1:]

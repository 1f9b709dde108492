"""The relationships between classes, from where their pages link to each other (appendix D of the thesis)."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from statistics import pstdev

from cala_core.page import Block, Page
from cala_core.patterns.classes import Relationship
from cala_core.patterns.evidence import spread
from cala_core.patterns.places import Places

_SAMPLE = 20  # pages of each class
_LEAST_SHARE = 1 / 3
_VARIABILITY = 0.5  # the thesis' θ: a place that repeats less evenly than this is one list, not several roles

_STEP = re.compile(r"([^.#]*)(?:([.#])(.*))?")


def relationships(
    pages: Mapping[str, Sequence[Page]], class_of: Mapping[str, str], places: Places
) -> Iterator[Relationship]:
    """`pages` are by class. Links that are the same on every page are navigation, and relate nothing."""

    @cache
    def links_in(block: Block) -> dict[tuple[str, str], set[str]]:
        found, where = defaultdict(set), places.of(block)
        for link, style in zip(block.links, block.link_styles, strict=True):
            if target := class_of.get(link.url):
                found[target, where[style]].add(link.url)
        return found

    for source, all_pages in pages.items():
        sample = spread(all_pages, _SAMPLE)
        # For each target class and place: for each page that has it, the links of each block there.
        seen: defaultdict[tuple[str, str], dict[str, list[set[str]]]] = defaultdict(lambda: defaultdict(list))
        for page in sample:
            for block in page.blocks:
                for kind, urls in links_in(block).items():
                    if urls != {page.url}:
                        seen[kind][page.url].append(urls)
        for (target, place), blocks_by_page in seen.items() if len(sample) > 1 else ():
            if len(blocks_by_page) >= max(2, _LEAST_SHARE * len(sample)):
                for ordinal, links in _roles(list(blocks_by_page.values())):
                    if not _is_navigation(links):
                        many = any(len(urls) > 1 for urls in links)
                        share = round(len(links) / len(sample), 2)
                        yield Relationship(source, target, _xpath(place), share, many, ordinal)


def _roles(pages: list[list[set[str]]]) -> Iterator[tuple[int, list[set[str]]]]:
    """Two lists in one place on every page are two relationships; a number that varies is one, item by item."""
    counts = [len(blocks) for blocks in pages]
    usual = Counter(counts).most_common(1)[0][0]
    if 1 < usual <= 3 and pstdev(counts) < _VARIABILITY:
        for number in range(usual):
            yield number + 1, [blocks[number] for blocks in pages if len(blocks) > number]
    else:
        yield 0, [set[str]().union(*blocks) for blocks in pages]


def _is_navigation(links: list[set[str]]) -> bool:
    """Whether pages share nearly all these links. A menu may leave out the page that shows it."""
    counts = Counter(url for urls in links for url in urls)
    return sum(count for count in counts.values() if count >= 0.8 * len(links)) > counts.total() / 2


def _xpath(place: str) -> str:
    steps = []
    for tag, mark, name in (_STEP.findall(step)[0] for step in place.split()):
        test = {"": "", ".": f"[contains(@class,'{name}')]", "#": f"[@id='{name}']"}[mark]
        steps.append(tag if "'" in name else tag + test)
    return f"/html/{'/'.join(steps)}"

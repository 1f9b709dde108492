"""The relationships between classes, from where their pages link to each other (appendix D of the thesis)."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from functools import cache
from itertools import pairwise
from statistics import pstdev

from cala_core.patterns.classes import Relationship
from cala_core.patterns.evidence import NEARLY_ALL, spread
from cala_core.site import Site
from cala_core.site.template import PlacedBlock

_SAMPLE = 20  # pages of each class
_LEAST_SHARE = 1 / 3  # of a class's pages that have the links
_MOST_ROLES = 3  # more lists than this in one place are the items of a longer one
_VARIABILITY = 0.5  # the thesis' θ: a place that repeats less evenly than this is one list, not several roles

_TOKEN = re.compile(r"([.#:]?)([^.#:]+)")
_TESTS = {"": "{}", ".": "[contains(@class,'{}')]", "#": "[@id='{}']", ":": "[count(preceding-sibling::*)={}]"}

_Links = dict[int, set[str]]  # by the page that has them


def relationships(site: Site, class_of: Mapping[str, str]) -> Iterator[Relationship]:
    """Links that are the same on every page are navigation, and relate nothing."""

    full_paths: dict[str, str] = {}  # an example of each place

    @cache
    def links_in(placed: PlacedBlock) -> dict[tuple[str, str], set[str]]:
        found = defaultdict(set)
        for link, style in zip(placed.links.links, placed.block.link_styles, strict=True):
            if target := class_of.get(link.url):
                found[target, placed.style_regions[style]].add(link.url)
        for place, rest in zip(placed.style_regions, placed.block.styles, strict=True):
            full_paths[place] = placed.block.path + rest
        return found

    members = defaultdict(list)
    for number, page in enumerate(site.pages):
        if page.url in class_of:
            members[class_of[page.url]].append(number)

    for source, pages in members.items():
        sample = spread(pages, _SAMPLE)
        # For each target class and place, and each page that has such links: those of each block.
        seen: defaultdict[tuple[str, str], dict[int, list[set[str]]]] = defaultdict(lambda: defaultdict(list))
        for number in sample if len(sample) > 1 else ():
            for placed in site.template.blocks[number]:
                for kind, urls in links_in(placed).items():
                    if urls != {site.pages[number].url}:
                        seen[kind][number].append(urls)
        known: list[_Links] = []  # a picture and a title that lead to the same pages are one relationship
        for (target, place), blocks in seen.items():
            for ordinal, links in _roles(blocks):
                if (
                    len(links) >= max(2, _LEAST_SHARE * len(sample))
                    and links not in known
                    and not _is_navigation(links)
                ):
                    known.append(links)
                    share, many = round(len(links) / len(sample), 2), any(len(urls) > 1 for urls in links.values())
                    yield Relationship(source, target, _xpath(place, full_paths[place]), share, many, ordinal)


def _roles(blocks: Mapping[int, list[set[str]]]) -> Iterator[tuple[int, _Links]]:
    """Two lists in one place on every page are two relationships; a number that varies is one, item by item."""
    counts = [len(lists) for lists in blocks.values()]
    if 1 < min(counts) <= _MOST_ROLES and pstdev(counts) < _VARIABILITY:
        for number in range(min(counts)):
            yield number + 1, {page: lists[number] for page, lists in blocks.items()}
    else:
        yield 0, {page: set[str]().union(*lists) for page, lists in blocks.items()}


def _is_navigation(links: _Links) -> bool:
    """Whether pages share nearly all these links. A menu may leave out the page that shows it."""
    counts = Counter(url for urls in links.values() for url in urls)
    return sum(count for count in counts.values() if count >= NEARLY_ALL * len(links)) > counts.total() / 2


def _xpath(place: str, full_path: str) -> str:
    """A place holds a run of like elements once, as with sections in sections; after those, any descendant will do."""
    tags = [_TOKEN.findall(step)[0][1] for step in full_path.split()]
    steps = [_TOKEN.findall(step) for step in place.split()]
    nested = {tag for tag, inner in pairwise(tags) if tag == inner} if len(tags) > len(steps) else set()
    xpath = "/html/"
    for step in steps:
        xpath += "".join(_TESTS[mark].format(name) for mark, name in step if "'" not in name)
        xpath += "//" if step[0][1] in nested else "/"
    return xpath.rstrip("/")

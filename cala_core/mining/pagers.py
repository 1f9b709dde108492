"""Finds the second and later pages of lists and threads, which share the place of their first page."""

import re
from collections import defaultdict

from cala_core.site import Site

_NUMBER = re.compile(r"\W*(?:\w+\W+)?\d{1,5}(?:\W+\d{1,5})?\W*")  # "2", "[2]", "Page 2", "11-20"
_WORDS = re.compile(r"[^\W\d_]+")
_LONGEST_STEP_LABEL = 30


def first_pages(site: Site) -> list[int]:
    """For each page, the first page of the series that it continues, or else itself.

    A later page has the title of the page before it, give or take "page 2", and no link calls it by that title.
    """
    words = [tuple(_WORDS.findall(title.lower())) for title in site.titles]
    steps: dict[int, set[int]] = defaultdict(set)
    named = {0}
    for links in site.layout.link_sets:
        for link, target in zip(links.links, links.targets, strict=True):
            if target < 0 or target in named or links.pages == [target]:
                continue
            is_step = len(link.label) <= _LONGEST_STEP_LABEL and not _names(link.label, words[target])
            alike = [page for page in links.pages[:3] if page != target and _are_alike(words[page], words[target])]
            if is_step and alike and _is_pager(site, link.label, link.rel, alike[0], target):
                steps[target].update(alike)
            elif not is_step or not (alike or _NUMBER.fullmatch(link.label)):
                named.add(target)

    followers: dict[int, list[int]] = defaultdict(list)
    for page in sorted(steps.keys() - named):
        for source in steps[page]:
            followers[source].append(page)
    first = list(range(len(site.pages)))
    queue = sorted(page for page in followers if page in named or page not in steps)
    for page in queue:
        for follower in followers.pop(page, ()):
            if first[follower] == follower:
                first[follower] = first[page]
                queue.append(follower)
    return first


def _names(label: str, title: tuple[str, ...]) -> bool:
    """Whether a label gives the title, as "Chapter 2" does and "Page 2" of "News, page 2" does not."""
    said = tuple(_WORDS.findall(label.lower()))
    return bool(said) and said == title[: len(said)]


def _are_alike(one: tuple[str, ...], other: tuple[str, ...]) -> bool:
    shorter, longer = sorted((one, other), key=len)
    extra = len(longer) - len(shorter)
    return bool(shorter) and extra <= 4 and shorter in (longer[: len(shorter)], longer[extra:])


def _is_pager(site: Site, label: str, rel: str, source: int, target: int) -> bool:
    """A number, or any short label between pages that differ by no more than a page number in their titles."""
    one, other = site.titles[source], site.titles[target]
    is_numbered = any(map(str.isdigit, other.replace(one, "")))
    if site.pages[source].heading != site.pages[target].heading and not is_numbered:
        return False
    if _NUMBER.fullmatch(label):
        return one == other or is_numbered
    if not (one == other or (is_numbered and (one in other or _WORDS.findall(one) == _WORDS.findall(other)))):
        return False
    return "next" in rel.split() or _lists_alike(site, source, target)


def _lists_alike(site: Site, one: int, other: int) -> bool:
    """Whether both pages have links of their own at the same place."""
    places = [
        {block.place for block in site.layout.blocks[page] if len(block.links.pages) <= 3} for page in (one, other)
    ]
    return len(places[0] & places[1]) > 1

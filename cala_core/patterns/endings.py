"""Path endings that mean the same at any depth: a list's page (`/page/2`), or an action on a page (`/_edit`)."""

import re
from collections import defaultdict
from itertools import chain

from cala_core.patterns.evidence import SeenUrl, Sightings, grouped
from cala_core.patterns.shapes import type_of
from cala_core.patterns.siblings import MOST_ACTIONS
from cala_core.patterns.syntax import compose

_FEWEST_SUBJECTS = 10  # pages that have an ending, for it to be an action

_NUMBERED = re.compile(r"([^0-9]{0,8})([1-9][0-9]{0,4})(\.[a-z]+)?")


def strip_paging(urls: Sightings) -> tuple[str, ...]:
    """Take paging endings off the segments of `urls`, and return them as patterns.

    Page numbers differ from ids in that every list counts its own, from 2 (or 1), and page 1 is the list itself.
    """
    paths = {url.segments for url in urls}
    endings: defaultdict[tuple[str, ...], defaultdict[tuple[str, ...], list[tuple[int, SeenUrl]]]]
    endings = defaultdict(lambda: defaultdict(list))
    for url in urls:
        if url.segments and (found := _NUMBERED.fullmatch(url.segments[-1])):
            ending: tuple[str, ...] = (f"{found[1]}{{number}}{found[3] or ''}",)
            if not found[1] and len(url.segments) > 1 and url.segments[:-1] not in paths:
                ending = (url.segments[-2], *ending)
            endings[ending][url.segments[: -len(ending)]].append((int(found[2]), url))

    # The classifier strips an ending wherever it stands, and a bare number is as often an id.
    endings.pop(("{number}",), None)
    paging = [ending for ending, lists in endings.items() if _counts_pages(ending, lists, paths)]
    for ending in paging:
        for first_page, later_pages in endings[ending].items():
            for _, url in later_pages:
                url.segments, url.paged = first_page, True
    return tuple(sorted(map(compose, paging)))


def _counts_pages(
    ending: tuple[str, ...], lists: dict[tuple[str, ...], list[tuple[int, SeenUrl]]], paths: set[tuple[str, ...]]
) -> bool:
    """`/news/page/2` and `/tag/tea/page/2` both begin at 2. `/book/a/note/17` and `/book/b/note/52` hold ids."""
    firsts = [min(number for number, _ in pages) for path, pages in lists.items() if path in paths]
    start_alike = firsts.count(2) + (firsts.count(1) if ending[0].startswith("page") else 0)
    goes_on = len(lists) > 1 and any(len({number for number, _ in pages}) > 1 for pages in lists.values())
    return start_alike > len(lists) / 2 and (goes_on or ending[0] == "page")


def mark_actions(urls: Sightings) -> None:
    """Note where a URL is that of another page and an ending that many pages have: `/tea` and `/tea/_edit`."""
    paths = {url.segments for url in urls}
    for length in (1, 2):
        candidates = (url for url in urls if len(url.segments) > length and not url.action)
        endings = grouped(candidates, lambda url: url.segments[-length:])  # noqa: B023
        actions = [some for ending, some in endings.items() if _is_action(ending, some, paths)]
        if len(actions) <= MOST_ACTIONS:  # more are the same pages in each language or version
            for url in chain.from_iterable(actions):
                url.action = length


def _is_action(ending: tuple[str, ...], urls: Sightings, paths: set[tuple[str, ...]]) -> bool:
    if len(urls) < _FEWEST_SUBJECTS or any(map(type_of, ending)):
        return False
    subjects = {url.segments[: -len(ending)] for url in urls}
    return len({page[-1] for page in subjects & paths}) >= max(_FEWEST_SUBJECTS, len(subjects) / 2)

"""Finds the second and later pages of lists and threads, which share the place of their first page."""

import re
from collections import defaultdict
from enum import Enum, auto

from cala_core.model.page import Link
from cala_core.site import Site

_PAGE_NUMBER = re.compile(r"\W*(?:[^\W\d]+\W*)?(\d{1,5})(?:\W+\d{1,5})?\W*")  # "2", "[2]", "Page 2", "11-20"
_WORDS = re.compile(r"[^\W\d_]+")
_LONGEST_STEP_LABEL = 30
_MOST_ADDED_WORDS = 4  # to a later page's title, as in "page 2 of 9"
_SAMPLE = 3  # of the pages that show a block


class _Role(Enum):
    NUMBER = auto()  # "2": leads to a later page, whatever else links there
    STEP = auto()  # "Older posts", "1": leads to some page of the same series
    NAME = auto()  # calls the page something, so it stands on its own


def find_series(site: Site) -> tuple[list[int], list[int]]:
    """For each page, the first page of the series that it continues (or else itself), and its number in it.

    A later page has the title of the page before it, give or take "page 2", and no link calls it by that title.

    on "News":  <a href="/news?p=2">2</a>      which is titled "News, page 2"
    """
    words = [tuple(_WORDS.findall(title.lower())) for title in site.titles]
    series: dict[int, set[int]] = defaultdict(set)
    named, numbered = {0}, set()
    numbers: dict[int, int] = {}
    steps: dict[int, dict[str, int]] = defaultdict(dict)  # where each label leads from a page
    for links in site.template.link_sets:
        shown_on = links.pages[:_SAMPLE]
        for link, target in zip(links.links, links.targets, strict=True):
            if target < 0 or (target in named and not link.label[-1:].isdigit()) or shown_on == [target]:
                continue
            alike = [page for page in shown_on if page != target and _are_alike(words[page], words[target])]
            role = _role(site, link, alike[0], target, words[target]) if alike else _Role.NAME
            if role is not _Role.NAME:
                series[target].add(alike[0])
                series[alike[0]].add(target)
                steps[alike[0]][link.label] = target
                if number := _PAGE_NUMBER.fullmatch(link.label):
                    numbers[target] = int(number[1])
                numbered.update([target] if role is _Role.NUMBER else [])
            elif not link.label.isdecimal():
                named.add(target)

    first = list(range(len(site.pages)))
    turns = [0] * len(first)
    stands_alone = (named - numbered) | {0}
    by_claim = sorted(
        series,
        key=lambda page: (
            page not in stands_alone,
            page in numbered,
            len(site.titles[page]),
            len(site.pages[page].url),
        ),
    )
    for start in by_claim:
        queue = [start] if start in series else []
        for page in queue:
            for other in sorted(series.pop(page, ())):
                if other in series and other not in stands_alone and first[other] == other:
                    first[other], turns[other] = start, numbers.get(page, turns[page]) + 1
                    queue.append(other)
        for turn, page in enumerate(_leafed_through(start, steps, first) if queue else (), 2):
            turns[page] = turn
    return first, [numbers.get(page, turn) if turn else 0 for page, turn in enumerate(turns)]


def _leafed_through(start: int, steps: dict[int, dict[str, int]], first: list[int]) -> list[int]:
    """The later pages in the order of "next": the label that leads furthest when it is followed again and again."""

    def follow(label: str) -> list[int]:
        pages, page = {start: None}, start
        while (page := steps[page].get(label, start)) not in pages and first[page] == start:
            pages[page] = None
        return list(pages)[1:]

    longest = max(map(follow, steps[start]), key=len, default=[])
    return longest if len(longest) > 1 else []  # one step may as well be "last"


def _are_alike(one: tuple[str, ...], other: tuple[str, ...]) -> bool:
    shorter, longer = (one, other) if len(one) <= len(other) else (other, one)
    extra = len(longer) - len(shorter)
    return bool(shorter) and extra <= _MOST_ADDED_WORDS and shorter in (longer[: len(shorter)], longer[extra:])


def _role(site: Site, link: Link, source: int, target: int, title_words: tuple[str, ...]) -> _Role:
    """What a link is to a page whose title is like that of the page on which the link stands."""
    said = tuple(_WORDS.findall(link.label.lower()))
    if len(link.label) > _LONGEST_STEP_LABEL or (said and said == title_words[: len(said)]):
        return _Role.NAME  # "Chapter 2" of "Chapter 2", unlike "Page 2" of "News, page 2"
    shorter, longer = sorted((site.titles[source], site.titles[target]), key=len)
    same_heading = site.pages[source].heading == site.pages[target].heading
    adds_number = shorter in longer and any(map(str.isdigit, longer.replace(shorter, "")))
    renumbered = shorter != longer and _WORDS.findall(shorter) == _WORDS.findall(longer)
    if not (adds_number or renumbered or (shorter == longer and same_heading)):
        return _Role.NAME
    if number := _PAGE_NUMBER.fullmatch(link.label):
        is_later = int(number[1]) > 1 and not said and not renumbered
        return _Role.NUMBER if is_later else _Role.STEP
    # Where a whole site has one title, only a label that leads to many pages is a step.
    is_step = (
        site.title_counts[shorter] < len(site.pages) / 3 or len(site.template.label_targets.get(link.label, ())) > 1
    )
    return _Role.STEP if is_step or shorter != longer or "next" in link.rel.split() else _Role.NAME

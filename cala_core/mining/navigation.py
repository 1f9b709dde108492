"""The site as the witnesses see it: pagers folded, each block read as an outline, each page's own links in runs."""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from functools import cached_property, lru_cache
from itertools import chain, count
from operator import attrgetter

from msgspec import Struct

from cala_core.mining.depths import UNREACHED, link_depths
from cala_core.mining.pagers import find_series
from cala_core.mining.roles import Regions
from cala_core.model.page import LONG_LIST, Given, Link
from cala_core.site import Site
from cala_core.site.template import HEADING, LinkSet, PlacedBlock
from cala_core.site.titles.site_name import is_home_word
from cala_core.urls import path_key

HOME = 0
MOST_SHOWINGS_OF_A_LIST = 3
_MOST_SHOWINGS_OF_A_LONG_LIST = 6
_SITE_WIDE = 0.7  # of the pages in one language
_NUMBERED = re.compile(r"#[^.#:\s]*\d[^.#:\s]*")  # an id such as "#item-785"
_LARGEST_BAR = 14  # links in a trail or a bar of up, previous and next links
_depth_of = attrgetter("depth")


class Outline(Struct, eq=False, gc=False):
    """A block's entries. `targets` are pages, or negative where there is none."""

    links: tuple[Link, ...]
    targets: tuple[int, ...]
    heads: tuple[int, ...]  # the index of the entry that each is nested under, or -1
    pages: list[int]  # that show it, sorted
    logo: int  # the index of a link to the home page that has the whole menu below it, or -1

    def owner(self, index: int) -> tuple[int | None, tuple[str, ...]]:
        """The nearest page that an entry is nested under, and the headings on the way down from there."""
        headings: tuple[str, ...] = ()
        target = self.targets[index]
        while (index := self.heads[index]) >= 0:
            head = self.targets[index]
            if head != target and (head > HOME or (head == HOME and index != self.logo)):
                return head, headings
            if head == HEADING:
                headings = (self.links[index].label, *headings)
        return None, headings

    def is_on(self, page: int) -> bool:
        position = bisect_left(self.pages, page)
        return position < len(self.pages) and self.pages[position] == page


class ShownBlock(Struct, gc=False):
    placed: PlacedBlock
    outline: Outline


class PlacedLink(Struct, gc=False):
    """A link to a page of the site."""

    target: int
    link: Link
    outline: Outline
    index: int


class Navigation:
    def __init__(self, site: Site) -> None:
        self.site = site
        self.size = len(site.pages)
        self.regions = Regions(site)
        self.first_page, self.turns = find_series(site)
        self.link_depths = link_depths(site, self.first_page)
        self._outlines: dict[LinkSet, Outline] = {}
        self._long_outlines: dict[tuple[tuple[int, ...], ...], Outline] = {}
        every_block = dict.fromkeys(chain.from_iterable(site.template.blocks))
        heeded = (block for block in every_block if not Given.NOT_NAVIGATION.marks(block.region))
        shown = {block: ShownBlock(block, self._outline(block.links)) for block in heeded}
        self.blocks = [[shown[block] for block in blocks if block in shown] for blocks in site.template.blocks]
        self.outlines = list(dict.fromkeys(self._outlines.values()))
        # What no link reaches (a recorded search, say) must not vote.
        self.voters = [page for page in range(self.size) if self.link_depths[page] < UNREACHED]

    def _outline(self, links: LinkSet) -> Outline:
        if links not in self._outlines:
            first_page = self.first_page
            targets = [first_page[target] if target >= 0 else target for target in links.targets]
            pages = sorted({first_page[page] for page in links.pages})
            if len(pages) == 1 and HEADING in targets:
                self._resolve_own_entry(pages[0], links.links, targets)
            heads, logo = entry_heads(links.links), -1
            if max(heads) >= 0:
                self._resolve_section_entries(links.links, targets, heads)
                last_root = len(heads) - 1 - heads[::-1].index(-1)
                logo = last_root if targets[last_root] == HOME and max(heads[: last_root + 1]) < 0 else -1
            outline = Outline(links.links, tuple(targets), heads, pages, logo)
            if len(targets) > LONG_LIST:  # with the page's own entry resolved, its variants are one menu again
                first = self._long_outlines.setdefault((outline.targets, heads), outline)
                first.pages, outline = sorted({*first.pages, *pages}), first
            self._outlines[links] = outline
        return self._outlines[links]

    def _resolve_own_entry(self, page: int, links: tuple[Link, ...], targets: list[int]) -> None:
        """Menus and trails often show the page itself as plain text."""
        if page not in targets:
            title = self.site.titles[page].casefold()
            labels = ((link.label, index) for index, link in enumerate(links) if not link.url)
            if own := [(label.casefold() in title, index) for label, index in labels if self.is_name(label, page)]:
                targets[max(own)[1]] = page

    def _resolve_section_entries(self, links: tuple[Link, ...], targets: list[int], heads: tuple[int, ...]) -> None:
        """An unlinked heading may have a page: a link of the same name just before it, or its first entry.

        <a href="/tea">Tea</a> <a href="/tea">View all</a> <span>Tea</span> <ul><li><a href="/green">Green</a>
        <li><span>Study</span> <ul><li><a href="/study/">Overview</a> <li><a href="/study/fees">Fees</a>
        """
        for first in range(1, len(links)):
            head, page = first - 1, targets[first]
            if heads[first] != head or targets[head] != HEADING:
                continue
            before = range(max(0, head - 2), head)
            if namesakes := [targets[n] for n in before if targets[n] > HOME and links[n].label == links[head].label]:
                targets[head] = namesakes[0]
            elif page > HOME:
                title = self.site.titles[page].casefold()
                heading, label = links[head].label.casefold(), links[first].label.casefold()
                if (heading in title and label not in title) or self._is_folder_of_next(first, targets, heads):
                    targets[head] = page

    def _is_folder_of_next(self, index: int, targets: list[int], heads: tuple[int, ...]) -> bool:
        """Whether the next entry of the same submenu lies in this entry's folder."""
        following = next((n for n in range(index + 1, min(index + 4, len(targets))) if targets[n] > HOME), None)
        if following is None or heads[index + 1] != heads[index]:
            return False
        folder, other = (path_key(self.site.pages[targets[n]].url) for n in (index, following))
        return other.startswith(f"{folder}/")

    @cached_property
    def runs(self) -> list[dict[str, list[PlacedLink]]]:
        """Each page's links by region, its later pages' links included. Long and site-wide menus are left out."""
        runs: list[dict[str, list[PlacedLink]]] = [defaultdict(list) for _ in range(self.size)]
        read: dict[PlacedBlock, dict[str, list[PlacedLink]]] = {}
        speakers = Counter(self.site.pages[page].language for page in self.voters if not self.turns[page])
        for page in self.reading_order:
            own, wide = runs[self.first_page[page]], _SITE_WIDE * speakers[self.site.pages[page].language]
            for shown in self.blocks[page]:
                outline = shown.outline
                is_menu = len(outline.links) > _LARGEST_BAR and len(outline.pages) > _MOST_SHOWINGS_OF_A_LONG_LIST
                if not self.is_own(outline) and (is_menu or len(outline.pages) > wide):
                    continue
                if shown.placed not in read:
                    read[shown.placed] = _runs_of(shown)
                for region, run in read[shown.placed].items():
                    own[region] += run
        return runs

    @cached_property
    def reading_order(self) -> list[int]:
        """The voters, with a list's later pages after its first and in their order."""
        return sorted(self.voters, key=lambda page: (self.turns[page], page))

    @staticmethod
    def is_own(outline: Outline) -> bool:
        """Whether a block belongs to the pages that show it rather than to a template."""
        return len(outline.pages) <= MOST_SHOWINGS_OF_A_LIST

    @cached_property
    def linked_from(self) -> list[list[Outline]]:
        """The blocks that link to each page."""
        sources: list[list[Outline]] = [[] for _ in range(self.size)]
        for outline in self.outlines:
            for target in set(outline.targets):
                if target >= 0:
                    sources[target].append(outline)
        return sources

    def links_to(self, page: int, target: int) -> bool:
        """Whether `page`, or a later page of it, links to `target`."""
        return any(source.is_on(page) for source in self.linked_from[target])

    @cached_property
    def local_links(self) -> list[dict[int, int]]:
        """What each page links to other than through a site-wide menu, and the length of the shortest such run."""
        longest_first = (sorted(runs.values(), key=len, reverse=True) for runs in self.runs)
        return [{placed_link.target: len(run) for run in runs for placed_link in run} for runs in longest_first]

    def speaks_as_home(self, page: int) -> bool:
        return self.site.pages[page].language == self.site.pages[HOME].language

    @cached_property
    def step_labels(self) -> set[str]:
        """The labels that lead somewhere else on every page, as "Next" does."""
        most = max(8, self.size / 6)
        return {label for label, targets in self.site.template.label_targets.items() if len(targets) > most}

    def is_name(self, label: str, page: int) -> bool:
        """Whether the page calls itself so, or links to it do."""
        folded, title = label.casefold(), self.site.titles[page].casefold()
        if (folded in title and len(folded) > len(title) / 3) or label == self.site.pages[page].heading:
            return True
        leads_to = self.site.template.label_targets.get(label, ())
        return page in leads_to and len(leads_to) <= max(3, self.size / 50)

    def is_name_of_home(self, label: str) -> bool:
        return is_home_word(label) or HOME in self.site.template.label_targets.get(label, ())

    def is_title(self, label: str, page: int) -> bool:
        """Whether a label is the page's title, or holds it, or is most of it."""
        title = self.site.titles[page]
        return (
            title in label or (label in title and len(label) > len(title) / 4) or label == self.site.pages[page].heading
        )


@lru_cache(maxsize=1 << 14)
def unnumbered(region: str) -> str:
    """The items of one list may each have an id, and keep it on every page that shows the list."""
    return _NUMBERED.sub("", region)


def _runs_of(shown: ShownBlock) -> dict[str, list[PlacedLink]]:
    outline = shown.outline
    runs: dict[str, list[PlacedLink]] = defaultdict(list)
    for index, region, target, link in zip(count(), shown.placed.link_regions(), outline.targets, outline.links):
        if target >= 0 and link.url:
            runs[unnumbered(region)].append(PlacedLink(target, link, outline, index))
    return runs


def entry_heads(links: tuple[Link, ...]) -> tuple[int, ...]:
    """The index of the entry that each is nested under, or -1."""
    if not any(map(_depth_of, links)):
        return (-1,) * len(links)
    heads = []
    open_entries: list[int] = []
    for index, link in enumerate(links):
        while open_entries and links[open_entries[-1]].depth >= link.depth:
            open_entries.pop()
        heads.append(open_entries[-1] if open_entries else -1)
        open_entries.append(index)
    return tuple(heads)

"""Where links stand in the site's templates, and which blocks repeat.

A *region* is a selector token path (Keller §5.3.1.4) cut down to what a template fixes, so that one navigation element
has one region on every page. Equal blocks share a `LinkSet`, so a menu is read once however many pages show it.
"""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from enum import Enum, auto
from functools import cache, cached_property
from itertools import groupby
from operator import attrgetter

from msgspec import Struct

from cala_core.model.page import Block, Link, Page
from cala_core.model.selector_paths import TOKEN, tags_only
from cala_core.site.menu_variants import merge_variants

ELSEWHERE = -1  # the target of a link that leads to no page of the site
HEADING = -2  # the target of an entry that is no link

# Their classes tell one page or item from the next (active, odd, post-207), not one part of a template from another.
_TAGS_WITH_STATE = frozenset({"body", "li", "tr", "article"})
_FEWEST_PAGES_OF_A_TEMPLATE = 3
_MOST_STYLES = 20  # of a block; more, and each item has classes of its own
_url_of, _links_of = attrgetter("url"), attrgetter("links")


class Role(Enum):
    """Of a region that holds navigation, whose words are no page's own."""

    MENU = auto()
    TRAIL = auto()
    PAGER = auto()


class LinkSet(Struct, eq=False, gc=False):
    links: tuple[Link, ...]
    targets: tuple[int, ...]  # page numbers
    pages: list[int]  # that show it


class PlacedBlock(Struct, eq=False, gc=False):
    block: Block
    links: LinkSet
    region: str
    style_regions: tuple[str, ...]  # of the links, by style

    def link_regions(self) -> list[str]:
        if len(self.style_regions) == 1:
            return [self.style_regions[0]] * len(self.links.targets)
        return [self.style_regions[style] for style in self.block.link_styles]


class Template:
    def __init__(self, pages: Sequence[Page], number: Callable[[str], int | None]) -> None:
        shown_on: dict[Block, list[int]] = defaultdict(list)
        page_blocks = merge_variants(pages, number)
        for page_number, shown in enumerate(page_blocks):
            for block in shown:
                shown_on[block].append(page_number)
        self.fixed_tokens = _fixed_tokens(shown_on, least=min(_FEWEST_PAGES_OF_A_TEMPLATE, len(pages)))
        self._step = cache(self._fixed_step)
        self._region = cache(self._fixed_path)
        self._regions = cache(lambda base, styles: tuple([self._region(base + style) for style in styles]))
        target = cache(lambda url: HEADING if not url else ELSEWHERE if (page := number(url)) is None else page)
        link_sets: dict[bytes, LinkSet] = {}

        def region(block: Block) -> PlacedBlock:
            if not (links := link_sets.get(block.packed)):
                entries = block.links
                links = link_sets[block.packed] = LinkSet(entries, tuple(map(target, map(_url_of, entries))), [])
            base = self._region(block.path)
            return PlacedBlock(block, links, base, self._regions(base, block.styles))

        placed = {block: region(block) for block in shown_on}
        self.blocks = [[placed[block] for block in shown] for shown in page_blocks]
        for page_number, blocks in enumerate(self.blocks):
            for links in set(map(_links_of, blocks)):
                links.pages.append(page_number)
        self.link_sets = list(link_sets.values())

    @cached_property
    def label_targets(self) -> dict[str, set[int]]:
        """The pages that each link label leads to."""
        targets: dict[str, set[int]] = defaultdict(set)
        for links in self.link_sets:
            for link, target in zip(links.links, links.targets, strict=True):
                if target >= 0 and link.label:
                    targets[link.label].add(target)
        return targets

    def _fixed_path(self, path: str) -> str:
        # Sections within sections are one region.
        return " ".join([step for step, _ in groupby(map(self._step, path.split()))])

    def _fixed_step(self, step: str) -> str:
        """The tag with its first class, its id and its column, as far as many pages have them."""
        tag, tokens = tags_only(step), TOKEN.findall(step)
        if tag in _TAGS_WITH_STATE or self.fixed_tokens.isdisjoint(tokens):
            return tag
        firsts = {token[0]: token for token in reversed(tokens) if token in self.fixed_tokens}
        return tag + "".join([firsts.get(kind, "") for kind in ".#:"])


def _fixed_tokens(shown_on: Mapping[Block, list[int]], least: int) -> set[str]:
    """Classes and ids that `least` pages use, less those that come and go on one and the same link.

    on /tea:  <li class="item active"><a href="/tea">      elsewhere:  <li class="item"><a href="/tea">
    """
    tokens_of = cache(lambda path: frozenset(TOKEN.findall(path)))
    first_seen: dict[bytes, Block] = {}
    comes_and_goes: set[str] = set()
    for block in shown_on:
        if (first := first_seen.setdefault(block.packed, block)) is block:
            continue
        if first.path != block.path and first.path.rpartition(" ")[0] == block.path.rpartition(" ")[0]:
            comes_and_goes |= tokens_of(first.path) ^ tokens_of(block.path)
        elif first.styles != block.styles and len(block.styles) <= _MOST_STYLES and first.path == block.path:
            for before, now in set(zip(first.link_styles, block.link_styles, strict=True)):
                comes_and_goes |= tokens_of(first.styles[before]) ^ tokens_of(block.styles[now])
    return _common_tokens(shown_on, least) - comes_and_goes


def _common_tokens(shown_on: Mapping[Block, list[int]], least: int) -> set[str]:
    """Those that `least` pages use. Steps are counted first, since a site has far fewer of them than of paths."""
    pages_with_step: dict[str, set[int]] = defaultdict(set)
    common_steps: set[str] = set()
    for block, pages in shown_on.items():
        for step in set("".join((block.path, *block.styles)).split()) - common_steps:
            pages_with_step[step].update(pages)
            if len(pages_with_step[step]) >= least:
                common_steps.add(step)
    pages_with: dict[str, set[int]] = defaultdict(set)
    for step, holders in pages_with_step.items():
        for token in TOKEN.findall(step):
            pages_with[token] |= holders
    return {token for token, holders in pages_with.items() if len(holders) >= least}

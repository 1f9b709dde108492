"""Makes one menu of a long menu's variants, so that it is held and mined once.

    <li><a href="/tea">Tea</a></li>            <li><b>Tea</b></li>
    <li><a href="/offer/17">Offer</a></li>     <li><a href="/offer/42">Offer</a></li>

Each page gets the links that most variants have. What only its own variant leads to follows its other blocks.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby, pairwise
from typing import Any

from msgspec.structs import replace

from cala_core.model.near_equal import NearEqualLists
from cala_core.model.page import LONG_LIST, Block, Link, Page, number_styles, pack
from cala_core.model.selector_paths import tags_only

_FEWEST_VARIANTS = 5
# Near-equal lists on fewer pages may be content, such as the members that related classes inherit.
_SHARE_OF_PAGES, _MANY_PAGES = 0.2, 100
_SAMPLE = 15  # variants that vote on the menu's links
EXTRA_STEP = " extra"  # gives a variant's own links a region apart from the menu's

_Entry = tuple[Link, str]  # with its style


def merge_variants(pages: Sequence[Page], number: Callable[[str], int | None]) -> list[list[Block]]:
    """Each page's blocks, whole and in their order, and then the links that it adds to its menus."""
    shown_on: dict[Block, list[int]] = defaultdict(list)
    for page_number, page in enumerate(pages):
        for block in page.blocks:
            shown_on[block].append(page_number)
    share = _Sharing()
    merged: dict[Block, Block] = {}
    extras: dict[Block, list[Block]] = {}
    for variants in _families(shown_on, least_pages=min(_SHARE_OF_PAGES * len(pages), _MANY_PAGES)):
        menu = _Menu(variants, number)
        for variant in variants:
            entries, showing = _entries(variant), set(shown_on[variant])
            merged[variant] = share(menu.styled_as(variant, entries, showing))
            runs = menu.additions(entries, showing)
            extras[variant] = [_block(variant.path + EXTRA_STEP, run) for run in runs]
    merged |= {block: share(block.whole()) for block in shown_on if block not in merged}
    return [
        [*map(merged.__getitem__, page.blocks), *(extra for block in page.blocks for extra in extras.get(block, ()))]
        for page in pages
    ]


def _families(shown_on: dict[Block, list[int]], least_pages: float) -> Iterator[list[Block]]:
    """The long blocks that are variants of one menu."""
    firsts: NearEqualLists[Block] = NearEqualLists()
    families: dict[Block, list[Block]] = defaultdict(list)
    versions: dict[Block, set[int]] = defaultdict(set)
    for block in shown_on:
        if len(links := block.links) > LONG_LIST:
            first = firsts.setdefault(links, block)
            families[first].append(block)
            versions[first].add(hash(links))
    for first, family in families.items():
        if len(versions[first]) >= _FEWEST_VARIANTS and sum(len(shown_on[block]) for block in family) >= least_pages:
            yield family


class _Menu:
    def __init__(self, variants: list[Block], number: Callable[[str], int | None]) -> None:
        self._number = number
        self._entries = _common_entries(variants)
        links = [link for link, _ in self._entries]
        self._packed, self._links, self._urls = pack(links), set(links), {link.url for link in links}
        self._listed = {number(url) for url in self._urls if url}
        self._plain_styles = number_styles(tags_only(style) for _, style in self._entries)

    def styled_as(self, variant: Block, entries: list[_Entry], pages: set[int]) -> Block:
        """The menu with a variant's classes. What they highlight matters only on `pages` that it does not list."""
        styles, styled = self._plain_styles
        if not pages <= self._listed:
            own = dict(entries)
            styles, styled = number_styles([own.get(link, style) for link, style in self._entries])
        return Block(variant.path, self._packed, styles, styled, variant.heading, variant.in_text)

    def additions(self, entries: list[_Entry], pages: set[int]) -> Iterator[list[_Entry]]:
        """The runs of a variant's entries that lead somewhere new. `pages` show it."""
        start = 0
        for is_common, group in groupby(entries, lambda entry: entry[0] in self._links):
            run = list(group)
            if not is_common and any(link.url and link.url not in self._urls for link, _ in run):
                # A submenu that opens for the page's own section belongs below its heads. An offer of the day does not.
                headed = [*_heads(entries, start), *run]
                yield headed if any(link.url and self._number(link.url) in pages for link, _ in headed) else run
            start += len(run)


def _common_entries(variants: list[Block]) -> list[_Entry]:
    """What most variants show, in their order."""
    distinct = {hash(variant.links): variant for variant in variants[:: max(1, len(variants) // _SAMPLE)]}
    sample = list(map(_entries, distinct.values()))
    lists = [[link for link, _ in entries] for entries in sample]
    votes = Counter(link for links in lists for link in set(links))
    pair_votes = Counter(pair for links in lists for pair in set(pairwise([None, *links, None])))
    most = len(sample) / 2
    common: list[_Entry] = []
    for entries, links in zip(sample, lists, strict=True):
        times, known, position = Counter(links), {link: at for at, (link, _) in enumerate(common)}, 0
        missing: dict[int, list[_Entry]] = defaultdict(list)
        for entry, before, link, after in zip(entries, [None, *links], links, [*links[1:], None], strict=False):
            # A rotating link may repeat an entry. The entry is the one that keeps its neighbours.
            if times[link] > 1 and max(pair_votes[before, link], pair_votes[link, after]) <= most:
                continue
            if link in known:
                position = known[link] + 1 if times[link] == 1 else position
            elif votes[link] > most:
                missing[position].append(entry)
        for position in sorted(missing, reverse=True):
            common[position:position] = missing[position]
    return common or sample[0]


def _heads(entries: list[_Entry], index: int) -> list[_Entry]:
    """The entries that one is nested under, outermost first."""
    chain = [entries[index]]
    for entry in reversed(entries[:index]):
        if entry[0].depth < chain[-1][0].depth:
            chain.append(entry)
    return chain[:0:-1]


def _entries(block: Block) -> list[_Entry]:
    whole = block.whole()
    return list(zip(whole.links, map(whole.styles.__getitem__, whole.link_styles), strict=True))


def _block(path: str, entries: list[_Entry]) -> Block:
    top = min(link.depth for link, _ in entries)
    links = [replace(link, depth=link.depth - top) for link, _ in entries]
    return Block(path, pack(links), *number_styles([style for _, style in entries]))


class _Sharing:
    """Lets blocks hold one copy of the parts that they have in common."""

    def __init__(self) -> None:
        self._known: dict[Any, Any] = {}

    def __call__(self, block: Block) -> Block:
        once = self._known.setdefault
        styles = tuple(map(once, block.styles, block.styles))
        block = replace(block, packed=once(block.packed, block.packed), styles=once(styles, styles))
        shared: Block = once(block, block)
        return shared

"""Puts siblings in the site's own order: that of the parent's menu, list or chain which shows most of them.

Those that a site-wide menu shows come first, since its owner has chosen them for that. Those that the parent does not
lead to come last, the nearest to the home page first: what other pages call related says nothing about their order.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import filterfalse, pairwise

from cala_core.mining.depths import breadth_first
from cala_core.mining.detectors.main_menu import Subsite
from cala_core.mining.navigation import HOME, Navigation, Outline, unnumbered
from cala_core.site.template import ELSEWHERE

_LARGEST_MENU = 200  # a larger one is not read again for every parent
# What an order counts for each sibling that it holds. Those near 1 only settle ties.
_OWN_BLOCK, _MENU, _CHAIN = 0.98, 1.01, 1.02
_BROKEN_CHAIN = 0.5  # one that leaves the family between siblings, as a whole site's items by number do
_SITE_WIDE = 0.5  # of the pages
_FEWEST_IN_A_SUBMENU = 3


def order_children(
    navigation: Navigation, parents: list[int | None], chains: list[list[int]], subsites: list[Subsite]
) -> dict[int, list[int]]:
    families: dict[int, list[int]] = defaultdict(list)
    for page in breadth_first(navigation.site):
        if (parent := parents[page]) is not None:
            families[parent].append(page)
    in_place = {outline: _in_place(outline, parents) for outline in navigation.outlines}
    orders: dict[int, dict[tuple[int, ...], float]] = defaultdict(dict)
    for parent, order, weight in (*_of_chains(chains, parents), *_of_blocks(navigation, in_place, parents)):
        orders[parent][order] = max(len(order) * weight, orders[parent].get(order, 0))
    later_pages: dict[int, list[int]] = defaultdict(list)
    for page in navigation.reading_order:
        later_pages[navigation.first_page[page]].append(page)
    for parent, children in families.items():
        if len(children) > 1 and (order := _as_shown(navigation, later_pages[parent], set(children), in_place)):
            orders[parent][order] = max(len(order), orders[parent].get(order, 0))
    ordered = {parent: _merge(orders[parent], children) for parent, children in families.items()}
    for parent, entries in _menu_entries(navigation, parents, in_place, subsites).items():
        ordered[parent] = _led_by(list(entries), ordered[parent])
    return ordered


def _led_by(entries: list[int], order: list[int]) -> list[int]:
    """An order that only fills the gaps between a menu's entries stays as it is."""
    in_menu = set(entries).__contains__
    agrees = order[:1] == entries[:1] and list(filter(in_menu, order)) == entries
    return order if agrees else [*entries, *filterfalse(in_menu, order)]


def _by_parent(sequence: Iterable[int], parents: list[int | None]) -> dict[int, tuple[int, ...]]:
    siblings: dict[int, dict[int, None]] = defaultdict(dict)
    for page in sequence:
        if page >= 0 and (parent := parents[page]) is not None:
            siblings[parent][page] = None
    return {parent: tuple(order) for parent, order in siblings.items()}


def _menu_entries(
    navigation: Navigation, parents: list[int | None], in_place: dict[Outline, tuple[int, ...]], subsites: list[Subsite]
) -> dict[int, tuple[int, ...]]:
    """By parent, the children in the site-wide menu that has most of them. A home page's are its main menu."""
    entries: dict[int, tuple[int, ...]] = {}
    site_wide = (
        outline for outline in navigation.outlines if len(outline.pages) >= _SITE_WIDE * len(navigation.voters)
    )
    for outline in sorted(filterfalse(navigation.is_own, site_wide), key=lambda outline: -len(outline.pages)):
        for parent, order in _by_parent(in_place[outline], parents).items():
            is_longest = len(order) >= _FEWEST_IN_A_SUBMENU and len(order) > len(entries.get(parent, ()))
            if is_longest and parent != HOME and outline.is_on(parent):
                entries[parent] = order
    for subsite in subsites:
        blocks = subsite.main_menu.state.blocks if subsite.main_menu else ()
        shown = (target for block in blocks for target in in_place[block.outline])
        if order := _by_parent(shown, parents).get(subsite.root, ()):
            entries[subsite.root] = order
    return entries


def _of_chains(chains: list[list[int]], parents: list[int | None]) -> Iterator[tuple[int, tuple[int, ...], float]]:
    """Parent, order and weight."""
    for chain in chains:
        following = dict(pairwise(chain))
        for parent, order in _by_parent(chain, parents).items():
            is_unbroken = all(parents[following[page]] in (parent, page) for page in order[:-1])
            yield parent, order, _CHAIN if is_unbroken else _BROKEN_CHAIN


def _of_blocks(
    navigation: Navigation, in_place: dict[Outline, tuple[int, ...]], parents: list[int | None]
) -> Iterator[tuple[int, tuple[int, ...], float]]:
    for outline, targets in in_place.items():
        for parent, order in _by_parent(targets, parents).items():
            if outline.is_on(parent):
                yield parent, order, _OWN_BLOCK if navigation.is_own(outline) else _MENU


def _in_place(outline: Outline, parents: list[int | None]) -> tuple[int, ...]:
    """A block's targets, less the cross-links: entries nested under another page than their parent."""
    if max(outline.heads) < 0:
        return outline.targets
    pairs = [(target, outline.owner(index)[0]) for index, target in enumerate(outline.targets)]
    real_heads = {owner for target, owner in pairs if target >= 0 and owner == parents[target]} - {None}
    return tuple(ELSEWHERE if owner in real_heads and owner != parents[target] else target for target, owner in pairs)


def _as_shown(
    navigation: Navigation, pages: list[int], children: set[int], in_place: dict[Outline, tuple[int, ...]]
) -> tuple[int, ...]:
    """The children as their parent's page shows them. One that it shows twice stands where most of its siblings do."""
    found = []
    for page in pages:
        for shown in navigation.blocks[page]:
            targets = in_place[shown.outline]
            if len(targets) <= _LARGEST_MENU or navigation.is_own(shown.outline):
                regions = shown.placed.link_regions() if not children.isdisjoint(targets) else ()
                placed_links = zip(targets, regions, strict=False)
                found += [(target, unnumbered(region)) for target, region in placed_links if target in children]
    sizes = Counter(region for _, region in set(found))
    best: dict[int, str] = {}
    for child, region in sorted(found, key=lambda placed_link: -sizes[placed_link[1]]):
        best.setdefault(child, region)
    return tuple(dict.fromkeys(child for child, region in found if best[child] == region))


def _merge(orders: dict[tuple[int, ...], float], children: list[int]) -> list[int]:
    """Start from the best order. A sibling that it lacks follows its predecessor in the next best that has it."""
    after: dict[int | None, list[int]] = defaultdict(list)
    seen: set[int] = set()
    for order in (*sorted(orders, key=lambda order: -orders[order]), *((child,) for child in children)):
        if len(seen) == len(children):
            break
        before = None
        for page in order:
            if page not in seen:
                seen.add(page)
                after[before].append(page)
            before = page
    return list(_unroll(after))


def _unroll(after: dict[int | None, list[int]]) -> Iterator[int]:
    stack: list[int] = after[None][::-1]
    while stack:
        yield (page := stack.pop())
        stack += after.get(page, ())

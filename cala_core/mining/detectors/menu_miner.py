"""MenuMiner (Keller §6.2): a menu is a block whose pages all link to each other through it, a block clique."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import chain, count, takewhile

import networkx
from msgspec import Struct

from cala_core.mining.navigation import HOME, Navigation, Outline, ShownBlock
from cala_core.model.page import Given

_ENDS_IN_A_HEADING = re.compile(r" h[1-6]\S*$")
_MOST_CLIQUES = 5_000  # at one region; a menu has about one for each section


class State(Struct, eq=False, gc=False):
    """What a navigation element shows on some pages. Its blocks at one region count as one."""

    blocks: list[ShownBlock]
    entries: dict[int, tuple[str, tuple[str, ...]]]  # the first level's pages, with label and headings
    pages: list[int]
    has_steps: bool  # "previous" or "next" shares the container

    @property
    def is_captioned(self) -> bool:
        """Whether its headings stand over open lists, unlike those of drop-downs."""
        styles = (style for shown in self.blocks for style in shown.placed.block.styles)
        return _are_captioned(self.blocks) or any(map(_ENDS_IN_A_HEADING.search, styles))


class Element(Struct, eq=False, gc=False):
    """A navigation element in all its states."""

    region: str
    states: list[State]
    state_on: dict[int, State]
    blocks_on: dict[int, list[ShownBlock]]  # with the classes that they have on each page


class Menu(Struct, eq=False, gc=False):
    """One level of a navigation element: pages that are shown together."""

    element: Element
    entries: list[int]
    pages: set[int]  # that show it
    state: State  # one that shows it


def find_menus(navigation: Navigation) -> list[Menu]:
    """The most widely shown first."""
    # A page and its two neighbours link to each other as a menu's pages do.
    elements = (element for element in _elements(navigation) if element.region not in navigation.regions.pagers)
    menus = [menu for element in elements for menu in _levels(element)]
    menus = [menu for menu in menus if not _is_switch(navigation, menu)]
    return sorted(menus, key=lambda menu: -len(menu.pages))


def given_menu(navigation: Navigation) -> Menu | None:
    """The main menu by the owner's selector, as the home page shows it. It need not be a clique."""
    found = ([shown for shown in blocks if Given.MAIN_MENU.marks(shown.placed.region)] for blocks in navigation.blocks)
    if not (blocks_on := {page: blocks for page, blocks in enumerate(found) if blocks}):
        return None
    element = _element(navigation, blocks_on[min(blocks_on)][0].placed.region, blocks_on)
    first = element.state_on[min(blocks_on)]
    alike = (one for one in element.states if 2 * len(one.entries.keys() & first.entries) >= len(first.entries))
    return Menu(element, list(first.entries), {page for state in alike for page in state.pages}, first)


def _is_switch(navigation: Navigation, menu: Menu) -> bool:
    """A language or version switch joins each page to its own editions, in the same words on every page."""
    shown, leads_to = menu.state.entries, navigation.site.template.label_targets
    labels = (shown[entry][0] for entry in menu.entries if entry in shown)
    are_flags_or_names = all(not label or len(leads_to.get(label, ())) > 2 for label in labels)
    return are_flags_or_names and len(menu.pages) <= 2 * len(menu.entries)


def _elements(navigation: Navigation) -> Iterator[Element]:
    shown_at: dict[str, dict[int, list[ShownBlock]]] = defaultdict(lambda: defaultdict(list))
    is_navigational = {outline: _is_navigational(outline) for outline in navigation.outlines}
    for page in navigation.voters:
        if navigation.first_page[page] == page:
            for shown in navigation.blocks[page]:
                if is_navigational[shown.outline]:
                    shown_at[shown.placed.region][page].append(shown)
    for region, blocks_on in _join_templates(shown_at).items():
        if len(blocks_on) > 1:
            yield _element(navigation, region, blocks_on)


def _element(navigation: Navigation, region: str, blocks_on: dict[int, list[ShownBlock]]) -> Element:
    states: dict[tuple[Outline, ...], State] = {}
    state_on = {}
    for page, blocks in blocks_on.items():
        if (key := tuple([shown.outline for shown in blocks])) not in states:
            entries = _first_level(blocks)
            kept = {entry: entries[entry] for entry in entries if entries[entry][0] not in navigation.step_labels}
            states[key] = State(blocks, kept, [], has_steps=len(kept) < len(entries))
        state_on[page] = states[key]
        state_on[page].pages.append(page)
    return Element(region, list(states.values()), state_on, blocks_on)


def _join_templates(shown_at: dict[str, dict[int, list[ShownBlock]]]) -> dict[str, dict[int, list[ShownBlock]]]:
    """Two regions are one element in two templates if they show the same links, and never on the same page."""
    joined: dict[str, dict[int, list[ShownBlock]]] = {}
    first_region: dict[Outline, str] = {}
    for region, pages in sorted(shown_at.items(), key=lambda item: -len(item[1])):
        outlines = dict.fromkeys(shown.outline for blocks in pages.values() for shown in blocks)
        twins = (first_region[outline] for outline in outlines if outline in first_region and len(outline.links) > 2)
        home = next((twin for twin in dict.fromkeys(twins) if joined[twin].keys().isdisjoint(pages)), region)
        joined.setdefault(home, {}).update(pages)
        for outline in outlines:
            first_region.setdefault(outline, home)
    return joined


def _is_navigational(outline: Outline) -> bool:
    """Keller's rules on unlinked text, as far as a block's leads tell."""
    links = outline.links
    return max(outline.targets) >= HOME and len([link for link in links if link.lead]) <= len(links) / 3


def _are_captioned(blocks: list[ShownBlock]) -> bool:
    return len(blocks) > 1 and len({shown.placed.block.heading for shown in blocks}) > 1


def _first_level(blocks: list[ShownBlock]) -> dict[int, tuple[str, tuple[str, ...]]]:
    entries: dict[int, tuple[str, tuple[str, ...]]] = {}
    captioned = _are_captioned(blocks)
    for shown in blocks:
        outline, heading = shown.outline, shown.placed.block.heading
        caption = (heading,) if captioned and heading else ()
        for index, target, link, head in zip(count(), outline.targets, outline.links, outline.heads):
            if target >= HOME and target not in entries and not link.lead:
                owner, headings = outline.owner(index) if head >= 0 else (None, ())
                if owner is None:
                    entries[target] = link.label, caption + headings
    # A heading over everything, such as "Menu" on a toggle, is no level of the tree.
    paths = [headings for target, (_, headings) in entries.items() if target != HOME]
    if not (paths and all(paths)):
        return entries
    shared = len(list(takewhile(lambda level: len(set(level)) == 1, zip(*paths, strict=False))))
    return {target: (label, headings[shared:]) for target, (label, headings) in entries.items()}


def _levels(element: Element) -> Iterator[Menu]:
    showing: dict[int, list[State]] = defaultdict(list)
    for state in element.states:
        for entry in state.entries:
            showing[entry].append(state)
    companions: dict[tuple[State, ...], list[int]] = defaultdict(list)
    for entry, states in showing.items():
        companions[tuple(states)].append(entry)
    reach = {entry: sum(len(state.pages) for state in states) for entry, states in showing.items()}

    taken: set[int] = set()
    for clique in sorted(
        _cliques(element, showing), key=lambda clique: (-min(map(reach.__getitem__, clique)), -len(clique))
    ):
        members = set(clique) - taken
        if not members:
            continue
        # An entry whose own page has another template is no part of the clique, but comes and goes with it.
        for occasions in {tuple(showing[member]) for member in members}:
            members.update(companions[occasions])
        members -= taken
        counts = Counter(chain.from_iterable(showing[member] for member in members))
        states = [state for state, shown in counts.items() if shown >= 0.5 * len(members)]
        fullest = max(counts, key=lambda state: (counts[state], len(state.pages)))
        taken |= members
        entries = [entry for entry in fullest.entries if entry in members] + sorted(members - fullest.entries.keys())
        yield Menu(element, entries, {page for state in states for page in state.pages}, fullest)


def _cliques(element: Element, showing: dict[int, list[State]]) -> Iterator[list[int]]:
    """Pages that show the same state and are shown by the same states are one node, so a huge menu is a small graph."""
    nodes: dict[tuple[State, ...], list[int]] = defaultdict(list)
    for page, states in showing.items():
        if page in element.state_on:
            nodes[element.state_on[page], *states].append(page)
    members = {pages[0]: pages for pages in nodes.values()}
    graph: networkx.Graph[int] = networkx.Graph()
    for page in members:
        entries = element.state_on[page].entries
        if page in entries:
            graph.add_node(page)
        mutual = (other for other in entries if other > page and other in members)
        graph.add_edges_from((page, other) for other in mutual if page in element.state_on[other].entries)
    for _, clique in zip(range(_MOST_CLIQUES), networkx.find_cliques(graph), strict=False):
        shows_itself = [page in element.state_on[page].entries for page in clique]
        pages = [
            page
            for node, whole in zip(clique, shows_itself, strict=True)
            for page in members[node][: None if whole else 1]
        ]
        if len(pages) >= (2 if all(shows_itself) else 4):
            yield sorted(pages)

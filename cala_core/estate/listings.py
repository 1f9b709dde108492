"""How one host's menus and lists show the pages of other hosts."""

from collections import defaultdict
from collections.abc import Callable, Container, Iterator

from msgspec import Struct

from cala_core.estate.ties import MinedHost, Tie
from cala_core.mining.navigation import HOME, MOST_SHOWINGS_OF_A_LIST, entry_heads
from cala_core.model.page import PROSE, Given, Link
from cala_core.model.tree import Node
from cala_core.site.template import ELSEWHERE, LinkSet, Role

KeyOf = Callable[[str], str | None]  # the page of the estate that a URL names

_SAMPLE = 30  # of the pages that show an entry


class _Entry(Struct, frozen=True, gc=False):
    region: str
    child: str
    owner: str | None  # the page that it is nested under
    headings: tuple[str, ...]  # between the two
    label: str
    in_prose: bool
    in_menu: bool


class Listings:
    def __init__(self, host: MinedHost, key_of: KeyOf, wanted: Container[str]) -> None:
        """`wanted` are the pages that need a parent."""
        self._host, self._key_of, self._wanted = host, key_of, wanted
        self._main_region = self._find_main_menu()

    def ties(self) -> Iterator[Tie]:
        shown_on: dict[_Entry, list[int]] = defaultdict(list)
        entries: dict[tuple[str, LinkSet], list[_Entry]] = {}
        for page, blocks in enumerate(self._host.site.template.blocks):
            for block in blocks:
                if (showing := (block.region, block.links)) not in entries:
                    entries[showing] = list(self._entries(*showing))
                for entry in entries[showing]:
                    shown_on[entry].append(page)
        for entry, pages in shown_on.items():
            yield from self._read(entry, list(dict.fromkeys(pages)))

    def _entries(self, region: str, links: LinkSet) -> Iterator[_Entry]:
        is_heeded = self._host.roles.get(region) is not Role.TRAIL and not Given.NOT_NAVIGATION.marks(region)
        if not is_heeded or ELSEWHERE not in links.targets:
            return
        heads = entry_heads(links.links)
        in_menu = self._host.roles.get(region) is Role.MENU or len(links.pages) > MOST_SHOWINGS_OF_A_LIST
        for index, link in enumerate(links.links):
            if links.targets[index] == ELSEWHERE and (child := self._key_of(link.url)) and child in self._wanted:
                owner, headings = self._owner(links.links, heads, index, child)
                yield _Entry(region, child, owner, headings, link.label, link.lead == PROSE, in_menu)

    def _owner(
        self, links: tuple[Link, ...], heads: tuple[int, ...], index: int, child: str
    ) -> tuple[str | None, tuple[str, ...]]:
        """A logo may have the whole menu below it, so the home page is no owner."""
        headings: tuple[str, ...] = ()
        while (index := heads[index]) >= 0:
            if not (head := links[index]).url:
                headings = (head.label, *headings)
            elif (owner := self._key_of(head.url)) not in (None, child, self._host.tree.home):
                return owner, headings
        return None, headings

    def _read(self, entry: _Entry, pages: list[int]) -> Iterator[Tie]:
        def tie(parent: str, witness: str, page: int, headings: tuple[str, ...] = ()) -> Tie:
            neighbours = self._neighbours(page, entry.region)
            merit = self._merit(self._node(page), neighbours)
            return Tie(entry.child, parent, witness, entry.label, merit, headings, neighbours)

        if entry.in_prose:
            yield from (tie(self._node(page).key, "link", page) for page in pages[:_SAMPLE])
        elif entry.owner:
            yield tie(entry.owner, "client menu" if entry.in_menu else "nested list", pages[0], entry.headings)
        elif entry.region == self._main_region and HOME in pages:
            yield tie(self._host.tree.home, "main menu", HOME, entry.headings)
        elif entry.in_menu and len(pages) > 1:
            section = self._section_of(pages)
            yield tie(section.key, "site-wide link" if section.key == section.subsite else "local menu", pages[0])
        else:
            # An article's links are further reading.
            yield from (
                tie(node.key, "link" if node.date else "list page", p) for p in pages if (node := self._node(p))
            )

    def _merit(self, lister: Node, neighbours: tuple[str, ...]) -> tuple[int, ...]:
        """A faculty's list of departments beats the A to Z of all, a lone link, and the home page's teasers."""
        tree = self._host.tree
        others = sum(key in self._wanted and key not in tree.nodes for key in neighbours)
        return lister.key == tree.home, others == 1, others, not tree.is_placed(lister), len(tree.ancestors(lister))

    def _neighbours(self, page: int, region: str) -> tuple[str, ...]:
        blocks = (block for block in self._host.site.template.blocks[page] if block.region == region)
        keys = (self._key_of(link.url) for block in blocks for link in block.links.links if link.url)
        return tuple(dict.fromkeys(filter(None, keys)))

    def _section_of(self, pages: list[int]) -> Node:
        """The lowest page that has them all at or below it."""
        tree = self._host.tree
        nodes = map(self._node, pages[:: 1 + len(pages) // _SAMPLE])
        paths = [[*tree.ancestors(node), node] for node in nodes if tree.is_placed(node)]
        shared = [steps[0] for steps in zip(*paths, strict=False) if all(step is steps[0] for step in steps)]
        return next((step for step in reversed(shared) if step.url), tree.nodes[tree.home])

    def _find_main_menu(self) -> str | None:
        """The region in which the home page shows most of the main menu's entries."""
        site, nodes = self._host.site, self._host.tree.nodes
        entries: dict[str, set[int]] = defaultdict(set)
        for block in site.template.blocks[HOME]:
            for target in block.links.targets:
                if target > HOME and nodes[site.pages[target].url].main_menu:
                    entries[block.region].add(target)
        return max(entries, key=lambda region: len(entries[region]), default=None)

    def _node(self, page: int) -> Node:
        """The later pages of a list share the place of its first."""
        nodes = self._host.tree.nodes
        node = nodes[self._host.site.pages[page].url]
        return nodes[node.continues or node.key]

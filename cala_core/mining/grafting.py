"""Brings what was mined from a sample of a site into its known tree, for the pages that have changed.

A sample knows less than the whole site did. So a known page keeps whatever its edit has not touched, and a new page's
place is checked against the known places of the pages that the sample reads in the same way.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence

from msgspec.structs import replace

from cala_core.model.page import Page
from cala_core.model.selector_paths import tags_only
from cala_core.model.tree import Claim, Hierarchy, Node
from cala_core.model.tree_edit import TreeEdit
from cala_core.site.lines import plain_lines
from cala_core.urls import page_key

_FEWEST_PEERS = 2
_AGREED = 0.8  # of the peers
_OWN_ENTRIES = 0.5  # of a list's other entries
_LONGEST_BYLINE = 8  # links
_LONGEST_DATELINE = 160  # characters
# What on a page each fact is read from.
_SOURCES: dict[str, Callable[[Page], object]] = {
    "title": lambda page: (page.title, page.heading, page.top_headings, page.selected.get("title")),
    "language": lambda page: page.language,
    "date": lambda page: (page.metadata.published, page.metadata.starts, page.times, _lines_with_digits(page)),
    "image": lambda page: (page.metadata.image, page.pictures),
    "fields": lambda page: (page.metadata, page.selected),
    "file_type": lambda page: page.file_type,
    "file_size": lambda page: page.file_size,
    "breadcrumb": lambda page: (page.declared_trail, [block.links for block in page.blocks]),
}


class Graft:
    def __init__(
        self, sample: Hierarchy, pages: Mapping[str, Page], earlier: Mapping[str, Page], addresses: Collection[str]
    ) -> None:
        """`addresses` answer otherwise than before. `earlier` are their pages as they were, `pages` the sample's."""
        self._sample, self._pages, self._earlier, self._addresses = sample, pages, earlier, addresses

    def apply(self, tree: TreeEdit, known: Collection[str]) -> None:
        """`known` are the keys of the nodes that those addresses named until now."""
        names = (*self._addresses, *(url for key in known for url in (key, *tree.nodes[key].aliases)))
        met = {node.key: node for node in map(self._sample.find, names) if node}
        new = [node for _, node in self._sample.walk() if node.key in met and node.key not in tree.nodes]
        for key in met.keys() - {node.key for node in new}:
            self._renew(tree, met[key])
        for node in new:
            former = next((key for key in sorted(known) if self._sample.find(key) is node), None)
            if former:
                self._succeed(tree, node, former)
            else:
                self._add(tree, node)
        for key in sorted(known):
            if key not in self._sample.nodes:
                tree.remove(key)

    def _renew(self, tree: TreeEdit, mined: Node) -> None:
        key, known = mined.key, tree.nodes[mined.key]
        aliases = {url for url in known.aliases if url not in self._addresses and url not in self._sample.nodes}
        tree.update(key, aliases=tuple(sorted({*aliases, *mined.aliases})))
        if key not in self._earlier:
            return
        before, after = self._earlier[key], self._pages[key]
        changed = (name for name, source in _SOURCES.items() if source(before) != source(after))
        tree.update(key, indexed=mined.indexed, **{name: getattr(mined, name) for name in changed})
        if known.label and known.label == tree.nodes[key].title:
            tree.update(key, label="")
        parent = _last_crumb(tree.nodes[key])
        if parent and parent != _last_crumb(known) == _parent_of(tree, known) and _may_hold(tree, parent, key):
            tree.update(key, witnesses=("trail",), rivals=())
            tree.move(key, parent)

    def _succeed(self, tree: TreeEdit, mined: Node, former: str) -> None:
        """The page has only another address now."""
        old = tree.nodes[former]
        facts = {name: getattr(mined, name) for name in (*_SOURCES, "key", "url", "aliases", "indexed", "url_class")}
        tree.add(replace(old, **facts))
        if old.parent:
            tree.move(mined.key, old.parent, tree.nodes[old.parent].children.index(former))
        for child in old.children:
            tree.move(child, mined.key)

    def _add(self, tree: TreeEdit, mined: Node) -> None:
        first = mined.continues if mined.continues and mined.continues in tree.nodes else None
        subsite = tree.nodes[first].subsite if first else tree.home
        node = replace(mined, continues=first, subsite=subsite, main_menu=False, rivals=())
        peers = self._peers(tree, mined)
        claim = None if first else self._place(tree, mined, peers)
        if not claim or claim.parent not in tree.nodes:
            claim, node = None, replace(node, confidence=0.0, witnesses=(), reading="")
        elif claim.parent == _parent_of(self._sample, mined):
            node.confidence = claim.confidence
        else:
            node = replace(node, confidence=claim.confidence, witnesses=claim.witnesses, reading="", label="")
        kindred = [peer.kind for peer in peers if bool(peer.date) == bool(node.date) and not peer.children]
        if kindred and not node.file_type:
            node.kind = _commonest(kindred)[0]
        tree.add(node)
        tree.move(node.key, claim.parent if claim else None)

    def _place(self, tree: Hierarchy, mined: Node, peers: list[Node]) -> Claim | None:
        """By its trail, if its peers go by theirs, or else by a changed page that lists it.

        Failing both, where those peers stand that the sample places alike or, if they stand apart, where the page
        links up to as they do.
        """
        by_trail = sum(_last_crumb(peer) == _parent_of(tree, peer) for peer in peers if peer.parent)
        if (crumb := _last_crumb(mined)) and peers and by_trail >= _AGREED * len(peers):
            return Claim(crumb, round(by_trail / len(peers), 3), ("trail",))
        if listed := max(self._listings(tree, mined), key=lambda claim: claim.confidence, default=None):
            return listed
        parent = _parent_of(self._sample, mined)
        alike = [peer for peer in peers if _parent_of(self._sample, self._sample.nodes[peer.key]) == parent]
        voters = alike or ([] if parent else peers)
        usual, share = _commonest([_parent_of(tree, peer) for peer in voters])
        if voters and share < _AGREED and (linked := self._linked_up(tree, mined, peers)):
            return linked
        if usual and (usual == parent or share * len(voters) >= _FEWEST_PEERS):
            return Claim(usual, max(round(share, 3), mined.confidence * (usual == parent)), ("peer",))
        return Claim(parent, mined.confidence, mined.witnesses) if parent else None

    def _listings(self, tree: Hierarchy, mined: Node) -> Iterator[Claim]:
        """The changed pages that list it among their own children. A catch-all list has others' children.

        <h1>Knives</h1> <ul><li><a href="/new-knife/">…</a></li><li><a href="/known-knife/">…</a></li></ul>
        """
        own = set(map(page_key, (mined.key, *mined.aliases)))
        for key in sorted(key for key in self._earlier if key in self._pages and key in tree.nodes):
            spots: defaultdict[str, set[str]] = defaultdict(set)
            for block in self._pages[key].blocks:
                spots[tags_only(block.path)].update(page_key(link.url) for link in block.links if link.url)
            for others in (linked - own for linked in spots.values() if linked & own and linked - own):
                share = len(others.intersection(map(page_key, tree.nodes[key].children))) / len(others)
                if share >= _OWN_ENTRIES:
                    yield Claim(key, round(share, 3), ("list page",))

    def _linked_up(self, tree: Hierarchy, mined: Node, peers: list[Node]) -> Claim | None:
        """The page in that spot of the template in which peers have their parents.

        <div class="meta">Category: <a href="/knives/">Knives</a></div>
        """
        own = self._spots(mined.key)
        shown = [(self._spots(peer.key), _parent_of(tree, peer)) for peer in peers]
        right = {spot: [parent for spots, parent in shown if parent and spots.get(spot) == parent] for spot in own}
        spot = max((spot for spot in own if len(set(right[spot])) > 1), key=lambda one: len(right[one]), default=None)
        if spot is None or (share := len(right[spot]) / len(peers)) <= 0.5:
            return None
        return Claim(own[spot], round(share, 3), ("up link",))

    def _spots(self, url: str) -> dict[str, str]:
        """The first of the sample's pages that the blocks at each path lead to, other than the home page."""
        spots: dict[str, str] = {}
        for block in self._pages[url].blocks:
            linked = filter(None, (self._sample.find(link.url) for link in block.links[:_LONGEST_BYLINE] if link.url))
            if key := next((node.key for node in linked if node.key not in (url, self._sample.home)), None):
                spots.setdefault(tags_only(block.path), key)
        return spots

    def _peers(self, tree: Hierarchy, mined: Node) -> list[Node]:
        """The sample's pages of the same class, as the tree has them; those of its folder, if there are any."""
        sampled = (node for node in self._sample.nodes.values() if node.url and node.url_class == mined.url_class)
        peers = [tree.nodes[node.key] for node in sampled if node.key in tree.nodes and not node.continues]
        in_folder = [peer for peer in peers if _folder(peer.key) == _folder(mined.key)]
        return in_folder or (peers if mined.url_class else [])


def _parent_of(tree: Hierarchy, node: Node) -> str | None:
    parent = tree.parent_page(node)
    return parent.key if parent else None


def _last_crumb(node: Node) -> str | None:
    return next((crumb for crumb in reversed(node.breadcrumb or ()) if crumb != node.key), None)


def _may_hold(tree: Hierarchy, parent: str, key: str) -> bool:
    is_free = key != tree.home and not tree.nodes[key].continues and parent in tree.nodes
    return is_free and all(step.key != key for step in tree.ancestors(tree.nodes[parent]))


def _commonest(values: Sequence[str | None]) -> tuple[str | None, float]:
    """With its share. None unless it has more than half."""
    value, count = next(iter(Counter(values).most_common(1)), (None, 0))
    return (value, count / len(values)) if 2 * count > len(values) else (None, 0.0)


def _folder(url: str) -> str:
    return page_key(url).rpartition("/")[0]


def _lines_with_digits(page: Page) -> Iterable[object]:
    lines = [line for line in plain_lines(page) if any(map(str.isdigit, line[:_LONGEST_DATELINE]))]
    return [line[:_LONGEST_DATELINE] for line in lines], page.selected.get("date")

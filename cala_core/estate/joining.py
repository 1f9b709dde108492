"""Joins the trees of a site's hosts into one."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import networkx
from msgspec.structs import replace

from cala_core.estate.listings import Listings
from cala_core.estate.ties import CONFIDENCES, MinedHost, Tie
from cala_core.estate.trails import trail_ties
from cala_core.mining.inference.nodes import LONGEST_NAME, MOST_RIVALS, heading_key
from cala_core.model.tree import Claim, Elsewhere, Hierarchy, Node
from cala_core.model.tree_edit import TreeEdit
from cala_core.site import Site
from cala_core.site.titles.site_name import is_home_word, letters


def join_hosts(site: Site, hosts: Sequence[MinedHost]) -> Hierarchy:
    """`hosts` are the parts of `site`. The first one's home page also notes any parent that it has in another site."""
    stated = [tie for host in hosts for tie in trail_ties(host)]
    tree = _Joiner(site, hosts, stated).tree() if len(hosts) > 1 else hosts[0].tree
    outside = [tie for tie in stated if site.number(tie.parent) is None and tie.child in hosts[0].tree.nodes]
    if leaving := [tie for tie in outside if tie.child == tree.home] or _for_the_whole(hosts[0], outside):
        home, best = tree.nodes[tree.home], min(leaving, key=lambda tie: tie.merit)
        label = _label(home, hosts[0].site, [tie for tie in leaving if tie.parent == best.parent])
        home.elsewhere = Elsewhere(best.parent, best.witness, CONFIDENCES[best.witness], label)
    return tree


def _for_the_whole(host: MinedHost, ties: list[Tie]) -> list[Tie]:
    """Trails may leave the home page out. A parent that most top-level pages name is then the whole site's."""
    top = {page.key for page in host.tree.child_pages(host.tree.nodes[host.tree.home])}
    top |= {root.key for root in host.tree.roots()[1:]}
    named = Counter(parent for parent, child in {(tie.parent, tie.child) for tie in ties} if child in top)
    return [replace(tie, label="") for tie in ties if 2 * named[tie.parent] > len(top)]


class _Joiner:
    def __init__(self, site: Site, hosts: Sequence[MinedHost], stated: list[Tie]) -> None:
        self._site, self._hosts = site, hosts
        self._host_of = {key: number for number, host in enumerate(hosts) for key in host.tree.nodes}
        nodes = {key: node for host in hosts for key, node in host.tree.nodes.items()}
        self._tree = TreeEdit(Hierarchy(hosts[0].tree.home, nodes))
        self._roots = {key for key, node in nodes.items() if not (node.parent or node.continues)} - {self._tree.home}
        wanted = self._roots | {key for key, node in nodes.items() if node.is_doubtful}
        listed = (tie for host in hosts for tie in Listings(host, self._key_of, wanted).ties())
        self._ties = [replace(tie, parent=key) for tie in (*stated, *listed) if (key := self._key_of(tie.parent))]
        self._levels = self._host_levels()

    def tree(self) -> Hierarchy:
        tree, ties = self._tree, sorted(self._ties, key=self._priority)
        by_child: dict[str, list[Tie]] = defaultdict(list)
        for tie in ties:
            by_child[tie.child].append(tie)
        for host in self._hosts[1:]:
            self._name(host, [])
        for tie in ties:
            child = tree.nodes[tie.child]
            if tie.child in self._roots and not child.parent and tree.can_adopt(tie.parent, child):
                self._hang(tie, by_child[tie.child])
        for key, own in by_child.items():
            if key not in self._roots and self._overrules_its_host(own[0]):
                self._hang(own[0], own)
        return tree.result()

    def _key_of(self, url: str) -> str | None:
        if (number := self._site.number(url)) is None:
            return None
        node = self._tree.nodes[self._site.pages[number].url]
        return node.continues or node.key

    def _host_levels(self) -> dict[int, int]:
        """How many hosts lie between the first and each of the others."""
        graph: networkx.DiGraph[int] = networkx.DiGraph()
        graph.add_node(0)
        strong = (tie for tie in self._ties if tie.witness != "link" and tie.child in self._roots)
        graph.add_edges_from((self._host_of[tie.parent], self._host_of[tie.child]) for tie in strong)
        return dict(networkx.single_source_shortest_path_length(graph, 0))

    def _priority(self, tie: Tie) -> tuple[object, ...]:
        """A host's own word comes first. Then the higher host's: a department's menu may link the library too."""
        level = 0 if tie.is_stated else self._levels.get(self._host_of[tie.parent], len(self._hosts))
        return not tie.is_stated, tie.witness == "link", level, tie.rank, tie.child, tie.parent

    def _overrules_its_host(self, tie: Tie) -> bool:
        """A story on the news host may say that it belongs to a department. A trail that skips levels says nothing.

        Another host's menu or list only moves a page whose place is doubtful.
        """
        tree = self._tree
        child, parent = tree.nodes[tie.child], tree.nodes[tie.parent]
        if not child.parent or parent in tree.ancestors(child) or not tree.can_adopt(parent.key, child):
            return False
        if not tie.is_stated:
            return CONFIDENCES[tie.witness] >= CONFIDENCES["list page"]
        return not tie.above or self._key_of(tie.above) in [step.key for step in tree.ancestors(parent)]

    def _hang(self, tie: Tie, ties: list[Tie]) -> None:
        """`ties` are all that the child has, the best first."""
        tree, confidence = self._tree, CONFIDENCES[tie.witness]
        agreeing = [other for other in ties if other.parent == tie.parent]
        shown = next((other for other in agreeing if other.neighbours), tie)
        below = self._add_headings(shown, confidence)
        tree.move(tie.child, below, self._position(tie.child, below, shown.neighbours))
        rivals = {other.parent: other for other in reversed(ties) if other.parent != tie.parent}
        best_rivals = sorted(rivals.values(), key=self._priority)[:MOST_RIVALS]
        left = (1 - confidence) / MOST_RIVALS
        tree.update(
            tie.child,
            confidence=confidence,
            witnesses=tuple(dict.fromkeys(other.witness for other in agreeing)),
            reading="",
            rivals=tuple(Claim(rival.parent, round(left, 3), (rival.witness,)) for rival in best_rivals),
            main_menu=any(other.witness == "main menu" and not other.headings for other in agreeing),
        )
        if (host := self._hosts[self._host_of[tie.child]]).tree.home == tie.child:
            self._name(host, agreeing)

    def _add_headings(self, tie: Tie, confidence: float) -> str:
        """Returns the key of the last one, or else of the parent."""
        tree, below = self._tree, tie.parent
        for depth, title in enumerate(tie.headings, 1):
            if (key := heading_key(tie.parent, tie.headings[:depth])) not in tree.nodes or key in tree.removed:
                tree.removed.discard(key)
                tree.add(Node(key, title, confidence=confidence, witnesses=(tie.witness,), indexed=False))
                tree.move(key, below, self._position(tie.child, below, tie.neighbours))
            below = key
        return below

    def _position(self, child: str, parent: str, neighbours: tuple[str, ...]) -> int | None:
        """Among the parent's children, as a menu or a list has it. None is the end."""
        if child not in neighbours:
            return None
        tree, at = self._tree, neighbours.index(child)
        siblings = [node for node in tree.children(tree.nodes[parent]) if node.key != child]
        positions = {
            page.key: position
            for position, node in enumerate(siblings)
            for page in ([node] if node.url else tree.child_pages(node))
        }
        earlier = (positions[key] + 1 for key in reversed(neighbours[:at]) if key in positions)
        later = (positions[key] for key in neighbours[at + 1 :] if key in positions)
        return next(earlier, next(later, None))

    def _name(self, host: MinedHost, ties: list[Tie]) -> None:
        """Among other hosts' pages, "Home" would say nothing."""
        home = host.tree.nodes[host.tree.home]
        title, label = str(host.site.name) if is_home_word(home.title) else home.title, _label(home, host.site, ties)
        self._tree.update(home.key, title=title, label="" if label == title else label)


def _label(home: Node, site: Site, ties: list[Tie]) -> str:
    """What the navigation calls a host, or else what it calls itself. A list may only say "Visit the website"."""
    own = letters(f"{home.title} {site.name} {site.pages[0].heading}")
    labels = (tie.label for tie in ties if tie.witness not in ("list page", "link") or letters(tie.label) in own)
    names = (name for name in (*labels, home.name) if 1 < len(name) <= LONGEST_NAME and not is_home_word(name))
    return next(names, str(site.name))

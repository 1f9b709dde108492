"""Turns the votes into the nodes that are stored and shown."""

from zlib import crc32

from cala_core.mining.detectors.main_menu import Subsite
from cala_core.mining.inference.voting import Candidate, Votes
from cala_core.mining.navigation import HOME, Navigation
from cala_core.model.tree import Claim, Hierarchy, Node
from cala_core.search.text.languages import primary

_MOST_RIVALS = 3
_FAINTEST_VOTE = 0.2
_LONGEST_NAME = 60


def build_hierarchy(
    navigation: Navigation,
    votes: Votes,
    children: dict[int, list[int]],
    subsites: list[Subsite],
    trails: dict[int, tuple[int, ...]],
) -> Hierarchy:
    site = navigation.site
    urls = [page.url for page in site.pages]
    pages = [
        Node(page.url, site.titles[number], page.url, aliases=site.aliases[number], indexed=not page.noindex)
        for number, page in enumerate(site.pages)
    ]
    for number, node in enumerate(pages):
        node.language = primary(site.pages[number].language)
        if (first := navigation.first_page[number]) != number:
            node.continues = urls[first]
        if number in trails and number != HOME:
            node.breadcrumb = tuple(urls[crumb] for crumb in trails[number])
        chosen, confidences = votes.chosen(number), votes.confidences(number)
        if chosen:
            node.confidence, node.witnesses = confidences[chosen.parent], _witnesses(chosen)
            node.label = _label(chosen, node.title)
        rivals = sorted(votes.candidates[number].values(), key=lambda candidate: -candidate.support)
        rivals = [rival for rival in rivals if rival is not chosen and rival.support >= _FAINTEST_VOTE][:_MOST_RIVALS]
        node.rivals = tuple(Claim(urls[rival.parent], confidences[rival.parent], _witnesses(rival)) for rival in rivals)
    for subsite in subsites:
        for entry in subsite.first_level if subsite.root == HOME else ():
            pages[entry].main_menu = True

    headings = [heading for parent in children for heading in _adopt(pages, parent, children[parent], votes)]
    hierarchy = Hierarchy.of(urls[HOME], (*pages, *headings))
    _mark_subsites(hierarchy, {urls[subsite.root] for subsite in subsites})
    return hierarchy


def _witnesses(candidate: Candidate) -> tuple[str, ...]:
    """The weightiest first, without those that have lost nearly all trust."""
    votes = candidate.counted_votes()
    least = min(_FAINTEST_VOTE, max(votes.values(), default=0))
    return tuple(sorted((witness for witness in votes if votes[witness] >= least), key=lambda witness: -votes[witness]))


def _label(chosen: Candidate, title: str) -> str:
    """What a menu or a trail calls the page. A list's label may be a date or "Read more"."""
    labels = (edge.label for witness, edge in chosen.edges if "menu" in witness or witness == "trail")
    label = next((label for label in labels if 1 < len(label) <= _LONGEST_NAME), "")
    return "" if label == title else label


def _adopt(pages: list[Node], parent: int, children: list[int], votes: Votes) -> list[Node]:
    """Hang the children below their parent, through the headings between them. Returns those headings."""
    paths = {}
    for child in children:
        chosen = votes.chosen(child)
        assert chosen
        paths[child] = next((edge.headings for _, edge in chosen.edges if edge.headings), ())
    nodes: dict[tuple[str, ...], Node] = {(): pages[parent]}
    below: dict[str, list[str]] = {}

    def attach(node: Node, path: tuple[str, ...]) -> None:
        if path not in nodes:
            nodes[path] = Node(
                f"{pages[parent].key}#heading-{crc32(ascii(path).encode()):08x}", path[-1], indexed=False
            )
            nodes[path].confidence, nodes[path].witnesses = node.confidence, node.witnesses
            attach(nodes[path], path[:-1])
        node.parent = nodes[path].key
        below.setdefault(node.parent, []).append(node.key)

    for child, path in paths.items():
        attach(
            pages[child], tuple(heading for heading in path if heading not in (pages[parent].name, pages[parent].title))
        )
    for node in nodes.values():
        node.children = tuple(below[node.key])
    return list(nodes.values())[1:]


def _mark_subsites(hierarchy: Hierarchy, roots: set[str]) -> None:
    for _, node in hierarchy.walk():
        above = hierarchy.nodes[node.parent].subsite if node.parent else hierarchy.home
        node.subsite = node.key if node.key in roots else above
    for node in hierarchy.nodes.values():
        if node.continues:
            node.subsite = hierarchy.nodes[node.continues].subsite

"""Turns the chosen parents into the nodes that are stored and shown."""

from zlib import crc32

from cala_core.mining.detectors.main_menu import Subsite
from cala_core.mining.inference.candidates import Candidate
from cala_core.mining.inference.joint import Inference
from cala_core.mining.navigation import HOME, Navigation
from cala_core.mining.readings import KINDS, Edge, Reading
from cala_core.mining.weights import WEIGHTS
from cala_core.model.tree import Claim, Hierarchy, Node
from cala_core.search.text.languages import primary

MOST_RIVALS = 3
_FAINT = 0.1  # evidence
_LEAST_SHOWN = 0.001  # confidence; 0 means that none is known
_NAMING = ("trail", "client menu", "server menu", "main menu", "local menu")
LONGEST_NAME = 60


def build_hierarchy(
    navigation: Navigation,
    inference: Inference,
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
        if chosen := inference.chosen(number):
            node.confidence, node.witnesses = max(_LEAST_SHOWN, round(chosen.confidence, 3)), _witnesses(chosen)
            node.label, node.reading = _label(chosen, node.title), _reading(chosen)
        rivals = [one for one in inference.candidates[number] if one is not chosen and one.support >= _FAINT]
        node.rivals = tuple(
            Claim(urls[rival.parent], round(rival.confidence, 3), _witnesses(rival), _reading(rival))
            for rival in rivals[:MOST_RIVALS]
        )
    for subsite in subsites:
        if subsite.root == HOME and (menu := subsite.main_menu):
            for entry in subsite.first_level(menu):
                pages[entry].main_menu = True

    headings = [heading for parent in children for heading in _adopt(pages, parent, children[parent], inference)]
    hierarchy = Hierarchy.of(urls[HOME], (*pages, *headings))
    _mark_subsites(hierarchy, {urls[subsite.root] for subsite in subsites if subsite.main_menu})
    return hierarchy


def _witnesses(candidate: Candidate) -> tuple[str, ...]:
    """The surest first, without those that are hardly believed."""
    evidence = candidate.evidence
    least = min(_FAINT, max(evidence.values()))
    return tuple(
        sorted((witness for witness in evidence if evidence[witness] >= least), key=lambda one: -evidence[one])
    )


def _weight_of(reading: Reading, edge: Edge) -> tuple[bool, float]:
    return reading.is_given, WEIGHTS.parents[KINDS[reading.kind].witness] * reading.belief * edge.strength


def _reading(chosen: Candidate) -> str:
    """The weightiest behind an edge."""
    return max(chosen.edges, key=lambda pair: _weight_of(*pair))[0].name


def _label(chosen: Candidate, title: str) -> str:
    """What a menu or a trail calls the page. A list's label may be a date or "Read more"."""
    labels = (edge.label for reading, edge in chosen.edges if KINDS[reading.kind].witness in _NAMING)
    label = next((label for label in labels if 1 < len(label) <= LONGEST_NAME), "")
    return "" if label == title else label


def _headings(chosen: Candidate | None, parent: Node) -> tuple[str, ...]:
    believed = (edge.headings for reading, edge in (chosen.edges if chosen else ()) if reading.belief >= _FAINT)
    return tuple(heading for heading in next(filter(None, believed), ()) if heading not in (parent.name, parent.title))


def heading_key(page: str, headings: tuple[str, ...]) -> str:
    return f"{page}#heading-{crc32(ascii(headings).encode()):08x}"


def _adopt(pages: list[Node], parent: int, children: list[int], inference: Inference) -> list[Node]:
    """Hang the children below their parent, through the headings between them. Returns those headings."""
    paths = {child: _headings(inference.chosen(child), pages[parent]) for child in children}
    nodes: dict[tuple[str, ...], Node] = {(): pages[parent]}
    by_confidence = sorted(children, key=lambda child: pages[child].confidence)
    surest = {paths[child][: n + 1]: pages[child] for child in by_confidence for n in range(len(paths[child]))}
    below: dict[str, list[str]] = {}

    def attach(node: Node, path: tuple[str, ...]) -> None:
        if path not in nodes:
            nodes[path] = Node(heading_key(pages[parent].key, path), path[-1], indexed=False)
            nodes[path].confidence, nodes[path].witnesses = surest[path].confidence, surest[path].witnesses
            attach(nodes[path], path[:-1])
        node.parent = nodes[path].key
        below.setdefault(node.parent, []).append(node.key)

    for child, path in paths.items():
        attach(pages[child], path)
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

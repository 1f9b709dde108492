"""BreadcrumbMiner (Keller §6.4): finds the trails by the shape of their graph, whatever they are called.

Blocks that share a style identifier form a candidate. Its link sequences and their prefixes are the nodes of its
breadcrumb graph. A real trail has one more property, which the classifier leans on most: the page behind a crumb shows
that same prefix as its own trail.

    on /roads/ice:  <a href="/">Home</a> › <a href="/roads">Roads</a> › Ice
    on /roads:      <a href="/">Home</a> › Roads
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise

from msgspec import Struct

from cala_core.mining.detectors.trail_candidates import TELLING_NAME, Trail, candidates, given_trails
from cala_core.mining.navigation import HOME, Navigation
from cala_core.mining.page_traits import PageTraits
from cala_core.mining.readings import Edge, Reading, by_parent, share

_MOST_GOING_ON = 0.1  # the share of trails that may go on after the page itself, as menus do
_MOST_OVERLAP = 0.25  # of an element's pages, that may have another's trail: it is then that of another template
_MOST = 0.8
_MOST_PLACES, _FEWEST_LABELS = 1.3, 0.6  # for each page that a trail's graph links, on average
_ENOUGH_IF_NAMED = 0.4  # belief
_FEWEST_SHARING = 3  # pages
_MOST_LINKS_OF_A_SHELL = 8  # its trail's
_FEWEST_TO_COMPARE = 20  # pages
_SAMPLE = 40  # pages
_PASSING, _HOME_NOT_SHOWN = 0.7, 0.1  # strengths


class Features(Struct):
    """Of a candidate's breadcrumb graph. Fractions are shares of its trails."""

    pages: int
    nodes: int  # distinct prefixes
    predecessors: float  # in how many places a page appears, on average
    label_ratio: float  # labels for each page linked; "Up" is one label for many
    from_home: float
    names_itself: float
    confirmed: int  # prefixes that the page behind their last crumb shows too
    confirmed_deep: int  # of those, the ones with several crumbs
    refuted: int  # prefixes whose page shows something else
    descends: float  # each crumb lies further from the home page than the one before
    leads_here: float  # the last crumb's page links to the page that shows it
    has_steps: float  # several crumbs
    is_flat: bool
    is_named: bool  # a class or an id says "breadcrumb"


class TrailElement(Struct, eq=False):
    """A part of the template that may be a breadcrumb."""

    trails: dict[int, Trail]  # by page
    graph: Features
    is_certain: bool  # its graph leaves no doubt; the others are runners-up
    is_given: bool = False
    readings: list[Reading] = []

    @property
    def is_believed(self) -> bool:
        """Whether it is a trail in any of its readings, once inference has weighed them."""
        readings = sorted((one for one in self.readings if one.kind != "bare trail"), key=lambda one: one.belief)
        best = {edge.child: reading.belief for reading in readings for edge in reading.edges}
        return self.is_certain or share(best.values()) > (_ENOUGH_IF_NAMED if self.graph.is_named else _MOST)


def find_trails(navigation: Navigation) -> list[TrailElement]:
    """The likeliest first. Of two on the same pages that disagree, the second is a runner-up."""
    found = []
    if given := given_trails(navigation):
        found.append(TrailElement(given, _features(given, navigation, "breadcrumb"), is_certain=True, is_given=True))
    for identifier, trails in candidates(navigation):
        if share(trail.goes_on for trail in trails.values()) <= _MOST_GOING_ON:
            graph = _features(trails, navigation, identifier)
            is_possible = graph.is_named or (graph.from_home >= _MOST and graph.refuted <= graph.confirmed)
            if (is_certain := _is_breadcrumb(graph)) or (graph.nodes and is_possible):
                found.append(TrailElement(trails, graph, is_certain))
    elements: list[TrailElement] = []
    covered: dict[int, Trail] = {}
    for element in sorted(found, key=_merit, reverse=True):
        trails, shared = element.trails, element.trails.keys() & covered.keys()
        if len(shared) < _MOST_OVERLAP * len(trails) or all(trails[p].crumbs == covered[p].crumbs for p in shared):
            element.trails = {page: trail for page, trail in trails.items() if page not in covered}
            covered |= element.trails
            elements += [element] if element.trails else []
    return elements


def _merit(element: TrailElement) -> tuple[float, ...]:
    graph = element.graph
    shape = graph.confirmed - 2 * graph.refuted, round(graph.leads_here, 1), -graph.predecessors
    standing = element.is_given, element.is_certain, not element.is_certain and graph.is_named
    return *standing, *shape, graph.pages, graph.nodes, graph.names_itself


def offer(navigation: Navigation, traits: PageTraits, element: TrailElement) -> list[Reading]:
    graph, region = element.graph, next(iter(element.trails.values())).region
    own = {
        page: trail for page, trail in element.trails.items() if page != HOME and navigation.first_page[page] == page
    }
    shape = {
        "is certain": element.is_certain,
        "is named": graph.is_named,
        "names itself": graph.names_itself,
        "descends": graph.descends,
        "is nameless and doubtful": not (element.is_certain or graph.is_named),
    }

    def reading(kind: str, edges: list[Edge], last: int | None = None) -> Reading:
        features = {**shape, **trail_features(navigation, traits, edges, len(own))}
        is_given = element.is_given and kind != "bare trail"
        return Reading(kind, region, edges, features, None if last is None else (element, last), is_given)

    ends = (Edge(page, trail.crumbs[-1], 1, trail.headings[-1]) for page, trail in own.items() if trail.crumbs)
    for last, edges in by_parent([*ends, *_passing(navigation, element.trails)]).items():
        element.readings.append(as_shown := reading("bare trail" if last == HOME else "trail", edges, last))
        below = [edge.child for edge in edges if edge.child in own and own[edge.child].crumbs[-1:] == (last,)]
        if len(below) >= _FEWEST_SHARING and _is_shell(navigation, last, below):
            as_shown.features["ends at a shell"] = 1
            above = [Edge(page, (HOME, *own[page].crumbs)[-2]) for page in below]
            element.readings.append(reading("shell trail", above, last))
    element.readings += (reading("section trail", edges) for edges in by_parent(_to_sections(navigation, own)).values())
    bare = [Edge(page, HOME, 1, trail.headings[-1]) for page, trail in own.items() if not trail.crumbs]
    element.readings += (reading("bare trail", edges) for edges in by_prominence(navigation, traits, bare))
    return element.readings


def by_prominence(navigation: Navigation, traits: PageTraits, edges: list[Edge]) -> Iterable[list[Edge]]:
    """A bare "Home" stands on the top pages, but also on those whose template knows nothing of their place."""
    groups: dict[tuple[bool, ...], list[Edge]] = defaultdict(list)
    for edge in edges:
        page = edge.child
        groups[navigation.links_to(HOME, page), page in traits.site_wide, traits.is_record(page)].append(edge)
    return groups.values()


def trail_features(navigation: Navigation, traits: PageTraits, edges: list[Edge], pages: int) -> dict[str, float]:
    """Of edges to one parent. A stock trail, "Home › Shop › this page", is the same on many of the `pages`."""
    sample = edges[:: 1 + len(edges) // _SAMPLE]
    return {
        "same for all": len(edges) / max(pages, _FEWEST_TO_COMPARE),
        "parent links them": share(navigation.links_to(edge.parent, edge.child) for edge in sample),
        "are site-wide": share(edge.child in traits.site_wide for edge in sample),
        "are records": share(traits.is_record(edge.child) for edge in sample),
        "parent is a facet": traits.is_facet(edges[0].parent),
    }


def _passing(navigation: Navigation, trails: dict[int, Trail]) -> Iterator[Edge]:
    """The steps between crumbs. They place pages that show no trail themselves, and give labels."""
    steps = {}
    for trail in {trail.crumbs: trail for trail in trails.values()}.values():
        for index, (above, crumb) in enumerate(pairwise((HOME, *trail.crumbs))):
            if index or trail.from_home or navigation.speaks_as_home(crumb):
                strength = _PASSING if index or trail.from_home else _HOME_NOT_SHOWN
                steps[crumb, above] = Edge(crumb, above, strength, trail.headings[index], trail.labels[index])
    return iter(steps.values())


def _is_shell(navigation: Navigation, page: int, below: list[int]) -> bool:
    """Some systems show every record through one page, which lists none of them and to which only they lead.

    Home › News › <a href="/news/detail">Detail view</a>
    """
    depths = navigation.link_depths
    lists_some = not navigation.local_links[page].keys().isdisjoint(below) or navigation.links_to(page, below[0])
    own_links = sum(len(shown.outline.links) for shown in navigation.blocks[page] if navigation.is_own(shown.outline))
    return (
        not lists_some
        and own_links <= _MOST_LINKS_OF_A_SHELL
        and depths[page] > min(depths[record] for record in below)
    )


def _to_sections(navigation: Navigation, trails: dict[int, Trail]) -> Iterator[Edge]:
    """Pages with different titles that share an unlinked last step are in the section of that name.

    <a href="/">Home</a> › <a href="/press/">Press</a> › <span>Releases</span>     on /press/releases/2024-01
    """
    sharing: dict[tuple[tuple[int, ...], str], list[int]] = defaultdict(list)
    for page, trail in trails.items():
        if trail.last_step:
            sharing[trail.crumbs, trail.last_step].append(page)
    for (crumbs, step), pages in sharing.items():
        linked = navigation.site.template.label_targets.get(step, ())
        named = [page for page in pages if page in linked or navigation.is_title(step, page)]
        if len(pages) >= _FEWEST_SHARING and len(named) < len(pages) / 2:
            sections = [page for page in named or linked if page != HOME and page not in crumbs]
            if section := min(sections, key=lambda page: (navigation.link_depths[page], page), default=None):
                yield from (Edge(page, navigation.first_page[section]) for page in pages if page not in named)


def _features(trails: dict[int, Trail], navigation: Navigation, identifier: str) -> Features:
    shown = [(page, trail) for page, trail in trails.items() if trail.crumbs and navigation.first_page[page] == page]
    labels = {trail.crumbs: trail.labels for _, trail in shown}
    nodes = {crumbs[: index + 1] for crumbs in labels for index in range(len(crumbs))}
    called = {pair for crumbs in labels for pair in zip(labels[crumbs], crumbs, strict=True)}
    linked = len({crumb for _, crumb in called}) or 1
    judged = [node for node in nodes if node[-1] in trails]
    confirmed = [node for node in judged if (own := trails[node[-1]]).crumbs == node[:-1] and not own.goes_on]
    sample, depths = shown[:: max(1, len(shown) // _SAMPLE)], navigation.link_depths

    def share_of(test: Callable[[int, Trail], bool]) -> float:
        return sum(test(page, trail) for page, trail in sample) / max(1, len(sample))

    titled = sum(navigation.is_title(label, crumb) for label, crumb in called)
    return Features(
        pages=len(trails),
        nodes=len(nodes),
        predecessors=len(nodes) / linked,
        label_ratio=max(len({label for label, _ in called}), titled) / linked,
        from_home=share_of(lambda _, trail: trail.from_home),
        names_itself=share_of(lambda _, trail: trail.names_itself),
        confirmed=len(confirmed),
        confirmed_deep=sum(len(node) > 1 for node in confirmed),
        refuted=len(judged) - len(confirmed),
        descends=share_of(lambda _, trail: all(depths[a] < depths[b] for a, b in pairwise(trail.crumbs))),
        leads_here=share_of(lambda page, trail: navigation.links_to(trail.crumbs[-1], page)),
        has_steps=share_of(lambda _, trail: len(trail.crumbs) > 1),
        is_flat=share_of(lambda _, trail: not trail.is_nested) > _MOST,
        is_named=bool(TELLING_NAME.search(identifier)),
    )


def _is_breadcrumb(graph: Features) -> bool:
    """Whether the graph leaves no doubt. What falls short of this is a runner-up, which others may yet bear out."""
    is_tree = graph.nodes and graph.predecessors <= _MOST_PLACES and graph.label_ratio >= _FEWEST_LABELS
    if not is_tree or graph.confirmed < 2 * graph.refuted:
        return False
    has_ends = (graph.from_home >= _MOST) + (graph.names_itself >= _MOST)
    if graph.is_named or (graph.from_home >= _MOST and graph.confirmed + has_ends >= 3):
        return True
    # A class's superclasses and a menu's open path recur as a trail does, but are nested.
    if graph.confirmed_deep >= 2 and graph.nodes > 3 and (has_ends or (graph.is_flat and graph.descends >= 0.5)):
        return True
    # Where only the leaves show a trail, nothing can confirm it but the links that lead down along it.
    leads_down = graph.leads_here >= _MOST and (graph.descends >= _MOST or has_ends == 2) and not graph.refuted
    is_shared = graph.pages >= 2 * graph.nodes
    has_signs = has_ends + (graph.has_steps >= _MOST and not graph.confirmed) + is_shared
    return leads_down and graph.is_flat and has_signs >= 2

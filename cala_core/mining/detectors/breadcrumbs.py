"""BreadcrumbMiner (Keller §6.4): finds the trails by the shape of their graph, whatever they are called.

Blocks that share a style identifier form a candidate. Its link sequences and their prefixes are the nodes of its
breadcrumb graph. A real trail has one more property, which the classifier leans on most: the page behind a crumb shows
that same prefix as its own trail.
"""

from collections.abc import Callable, Iterator
from itertools import pairwise

from msgspec import Struct

from cala_core.mining.detectors.trail_candidates import TELLING_NAME, Trail, candidates
from cala_core.mining.evidence import Edge
from cala_core.mining.navigation import HOME, Navigation

_MOST_GOING_ON = 0.1  # the share of trails that may go on after the page itself, as menus do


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


def find_trails(navigation: Navigation) -> dict[int, Trail]:
    """The trail of each page that shows one."""
    accepted = []
    for identifier, trails in candidates(navigation):
        if sum([trail.goes_on for trail in trails.values()]) / len(trails) > _MOST_GOING_ON:
            continue
        features = _features(trails, navigation, identifier)
        if _is_breadcrumb(features):
            merit = features.confirmed - 2 * features.refuted, round(features.leads_here, 1), -features.predecessors
            accepted.append((merit, (features.pages, features.nodes, features.names_itself), trails))
    accepted.sort(key=lambda found: found[:2], reverse=True)
    found: dict[int, Trail] = {}
    for *_, trails in accepted:
        # A second element is the trail of another template, or else a rival on the same pages.
        shared = trails.keys() & found.keys()
        if len(shared) < len(trails) / 4 or all(trails[page].crumbs == found[page].crumbs for page in shared):
            found = trails | found
    return found


def propose(navigation: Navigation, trails: dict[int, Trail]) -> Iterator[Edge]:
    own = {page: trail for page, trail in trails.items() if page != HOME and navigation.first_page[page] == page}
    # A bare "Home" also stands on pages whose template knows nothing of their place. Home then doesn't link to them.
    on_top = {page: navigation.links_to(HOME, page) for page, trail in own.items() if not trail.crumbs}
    is_credible = sum(on_top.values()) >= len(on_top) / 2
    for page, trail in own.items():
        if trail.crumbs:
            yield Edge(page, trail.crumbs[-1], 1, "own", trail.headings[-1])
        else:
            strength = 0.6 if trail.names_itself else 0.4
            is_firm = (trail.from_home or (trail.names_itself and on_top[page])) and (is_credible or on_top[page])
            if is_firm or navigation.speaks_as_home(page):
                yield Edge(page, HOME, strength if is_firm else 0.08, ("home only", is_firm), trail.headings[-1])
    for crumbs, trail in {trail.crumbs: trail for trail in trails.values()}.items():
        for index, crumb in enumerate(crumbs):
            strength = 0.7 if index or trail.from_home else 0.1 * navigation.speaks_as_home(crumb)
            above = crumbs[index - 1] if index else HOME
            yield Edge(crumb, above, strength, "passing", trail.headings[index], trail.labels[index])


def _features(trails: dict[int, Trail], navigation: Navigation, identifier: str) -> Features:
    shown = [(page, trail) for page, trail in trails.items() if trail.crumbs and navigation.first_page[page] == page]
    labels = {trail.crumbs: trail.labels for _, trail in shown}
    nodes = {crumbs[: index + 1] for crumbs in labels for index in range(len(crumbs))}
    called = {pair for crumbs in labels for pair in zip(labels[crumbs], crumbs, strict=True)}
    linked = len({crumb for _, crumb in called}) or 1
    judged = [node for node in nodes if node[-1] in trails]
    confirmed = [node for node in judged if (own := trails[node[-1]]).crumbs == node[:-1] and not own.goes_on]
    sample, depths = shown[:: max(1, len(shown) // 40)], navigation.link_depths

    def share(test: Callable[[int, Trail], bool]) -> float:
        return sum(test(page, trail) for page, trail in sample) / max(1, len(sample))

    titled = sum(navigation.is_title(label, crumb) for label, crumb in called)
    return Features(
        pages=len(trails),
        nodes=len(nodes),
        predecessors=len(nodes) / linked,
        label_ratio=max(len({label for label, _ in called}), titled) / linked,
        from_home=share(lambda _, trail: trail.from_home),
        names_itself=share(lambda _, trail: trail.names_itself),
        confirmed=len(confirmed),
        confirmed_deep=sum(len(node) > 1 for node in confirmed),
        refuted=len(judged) - len(confirmed),
        descends=share(lambda _, trail: all(depths[a] < depths[b] for a, b in pairwise(trail.crumbs))),
        leads_here=share(lambda page, trail: navigation.links_to(trail.crumbs[-1], page)),
        has_steps=share(lambda _, trail: len(trail.crumbs) > 1),
        is_flat=share(lambda _, trail: trail.is_nested) < 0.2,
        is_named=bool(TELLING_NAME.search(identifier)),
    )


def _is_breadcrumb(graph: Features) -> bool:
    """Precision first: a wrong trail outweighs every other witness."""
    is_tree = graph.nodes and graph.predecessors <= 1.3 and graph.label_ratio >= 0.6
    if not is_tree or graph.confirmed < 2 * graph.refuted:
        return False
    has_ends = (graph.from_home >= 0.8) + (graph.names_itself >= 0.8)
    if graph.is_named or (graph.from_home >= 0.8 and graph.confirmed + has_ends >= 3):
        return True
    # A class's superclasses and a menu's open path recur as a trail does, but are nested.
    if graph.confirmed_deep >= 2 and graph.nodes > 3 and (has_ends or (graph.is_flat and graph.descends >= 0.5)):
        return True
    # Where only the leaves show a trail, nothing can confirm it but the links that lead down along it.
    leads_down = graph.leads_here >= 0.8 and (graph.descends >= 0.8 or has_ends == 2) and not graph.refuted
    is_shared = graph.pages >= 2 * graph.nodes
    has_signs = has_ends + (graph.has_steps >= 0.8 and not graph.confirmed) + is_shared
    return leads_down and graph.is_flat and has_signs >= 2

"""BreadcrumbMiner (Keller §6.4): finds the trails by the shape of their graph, whatever they are called.

Blocks that share a style identifier form a candidate. Its link sequences and their prefixes are the nodes of its
breadcrumb graph. A real trail has one more property, which the classifier leans on most: the page behind a crumb shows
that same prefix as its own trail.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import pairwise

from msgspec import Struct
from msgspec.structs import replace

from cala_core.layout import HEADING, PlacedBlock
from cala_core.mining.evidence import Edge
from cala_core.mining.navigation import HOME, Navigation, Outline
from cala_core.page import PROSE
from cala_core.selector_paths import CLASS

_MOST_ENTRIES = 18  # ten levels, and other links in the same container
_DEEPEST_CRUMB = 3  # elements below its block
_NAMED = re.compile("crumb|brotkrum|ariane", re.IGNORECASE)
_Showing = tuple[Outline, tuple[int, ...]]  # a block, and which of its entries


class Trail(Struct, frozen=True, gc=False):
    """What one page shows, without the home page and the page itself."""

    crumbs: tuple[int, ...]
    labels: tuple[str, ...]
    headings: tuple[tuple[str, ...], ...]  # the unlinked crumbs before each crumb, and before the page itself
    from_home: bool
    names_itself: bool
    goes_on: bool  # more links follow the page's own entry
    is_nested: bool
    links_itself: bool


class Features(Struct):
    """Of a candidate's breadcrumb graph. Fractions are shares of its trails."""

    pages: int
    nodes: int  # distinct prefixes
    predecessors: float  # in how many places a page appears, on average
    label_ratio: float  # labels for each page linked; "Up" is one label for many
    from_home: float
    names_itself: float
    goes_on: float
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
    for identifier, trails in _candidates(navigation):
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


def _candidates(navigation: Navigation) -> Iterator[tuple[str, dict[int, Trail]]]:
    by_identifier: dict[tuple[str, int], dict[int, _Showing]] = defaultdict(dict)
    in_records: Counter[str] = Counter()
    identify = cache(partial(_style_identifiers, navigation.site.layout.fixed_tokens))
    for page, blocks in enumerate(navigation.blocks):
        occurrences: dict[str, int] = {}
        for shown in blocks:
            if len(shown.outline.links) <= _MOST_ENTRIES:
                for identifier, indexes in identify(shown.placed):
                    occurrence = occurrences[identifier] = occurrences.get(identifier, -1) + 1
                    if occurrence < 2:
                        by_identifier[identifier, occurrence][page] = shown.outline, indexes
                    elif occurrence == 3:
                        in_records[identifier] += 1
    read = set()
    for (identifier, _), showings in sorted(by_identifier.items(), key=lambda item: not _NAMED.search(item[0][0])):
        # Crumbs follow one another, unlike the highlighted items of a menu.
        scattered = sum(indexes[-1] - indexes[0] > len(indexes) for _, indexes in showings.values())
        is_possible = 1 < len(showings) >= 50 * in_records[identifier] and scattered <= len(showings) / 20
        if is_possible and (signature := tuple(showings.items())) not in read:
            read.add(signature)
            trails = {page: _read(navigation, page, *showing) for page, showing in showings.items()}
            if sum(trail.links_itself for trail in trails.values()) > 0.6 * len(trails):
                trails = {page: _of_a_view(navigation, page, trail) for page, trail in trails.items()}
            yield identifier, trails


def _of_a_view(navigation: Navigation, page: int, trail: Trail) -> Trail:
    """Where trails end in a link to their page, a view of a page (printable, sorted) ends in a link to that page."""
    titles = navigation.site.titles
    if trail.names_itself or not trail.crumbs or titles[trail.crumbs[-1]] != titles[page]:
        return trail
    return replace(
        trail, crumbs=trail.crumbs[:-1], labels=trail.labels[:-1], headings=trail.headings[:-1], names_itself=True
    )


def _style_identifiers(fixed_tokens: set[str], block: PlacedBlock) -> list[tuple[str, tuple[int, ...]]]:
    """The selectors by which a style sheet could address some of a block's entries, each with those entries."""
    if any(link.lead == PROSE for link in block.links.links) or max(block.links.targets) < 0:
        return []
    entries: dict[str, list[int]] = defaultdict(list)
    container = _nearest_names(block.place)[-1]
    for index, style in enumerate(block.block.link_styles):
        around_link = set(_nearest_names(block.style_places[style].rpartition(" ")[0])) - {container}
        classes = (container + name for name in CLASS.findall(block.block.styles[style]) if name in fixed_tokens)
        wrappers = container + block.style_places[style][len(block.place) :].rpartition(" ")[0] + " a"
        is_close = block.block.styles[style].count(" ") <= _DEEPEST_CRUMB
        for identifier in dict.fromkeys((*[container] * is_close, *sorted(around_link), wrappers, *classes)):
            entries[identifier].append(index)
    return [(identifier, tuple(indexes)) for identifier, indexes in entries.items()]


@cache
def _nearest_names(place: str) -> list[str]:
    """The last two steps that have a class or an id; without any, the whole path."""
    return [step for step in place.split() if "." in step or "#" in step][-2:] or [place]


def _read(navigation: Navigation, page: int, outline: Outline, indexes: tuple[int, ...]) -> Trail:
    itself = navigation.first_page[page]
    targets = [outline.targets[index] for index in indexes]
    # Whatever stands before the home page shares the container, but is no crumb.
    start = len(targets) - targets[::-1].index(HOME) if HOME in targets else 0
    if start == len(targets) and page != HOME and targets.count(HOME) > 1:
        start = targets.index(HOME) + 1
    crumbs: list[int] = []
    labels: list[str] = []
    headings: list[tuple[str, ...]] = [()]
    names_itself, goes_on = False, itself == HOME and start < len(targets) and max(targets[start:]) > HOME
    for position in range(start, len(targets)):
        target, label = targets[position], outline.links[indexes[position]].label
        if target == itself or (target == HEADING and label.casefold() in navigation.names[itself]):
            names_itself = True
            goes_on = any(later > HOME and later != itself for later in targets[position:])
            if goes_on or itself not in targets[position + 1 :]:
                break
        elif target == HEADING and (start or crumbs):
            headings[-1] += (label,)
        elif target > HOME and target not in crumbs:
            crumbs.append(target)
            labels.append(label)
            headings.append(())
    if not names_itself:
        headings[-1] = ()  # the last entry is then the page itself, in other words
    links_itself = itself in targets and bool(outline.links[indexes[targets.index(itself)]].url)
    is_nested = max(outline.heads) >= 0
    return Trail(
        tuple(crumbs), tuple(labels), tuple(headings), start > 0, names_itself, goes_on, is_nested, links_itself
    )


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
        goes_on=sum(trail.goes_on for trail in trails.values()) / len(trails),
        confirmed=len(confirmed),
        confirmed_deep=sum(len(node) > 1 for node in confirmed),
        refuted=len(judged) - len(confirmed),
        descends=share(lambda _, trail: all(depths[a] < depths[b] for a, b in pairwise(trail.crumbs))),
        leads_here=share(lambda page, trail: navigation.links_to(trail.crumbs[-1], page)),
        has_steps=share(lambda _, trail: len(trail.crumbs) > 1),
        is_flat=share(lambda _, trail: trail.is_nested) < 0.2,
        is_named=bool(_NAMED.search(identifier)),
    )


def _is_breadcrumb(graph: Features) -> bool:
    """Precision first: a wrong trail outweighs every other witness."""
    is_tree = graph.nodes and graph.predecessors <= 1.3 and graph.label_ratio >= 0.6
    if not is_tree or graph.goes_on > 0.1 or graph.confirmed < 2 * graph.refuted:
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

"""BreadcrumbMiner (Keller §6.4): finds the trails by the shape of their graph, whatever they are called.

Blocks that share a style identifier form a candidate. Its link sequences and their prefixes are the nodes of its
breadcrumb graph. A real trail has one more property, which the classifier leans on most: the page behind a crumb shows
that same prefix as its own trail.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache

from msgspec import Struct

from cala_core.layout import HEADING, PlacedBlock
from cala_core.mining.evidence import Edge
from cala_core.mining.navigation import HOME, Navigation, Outline
from cala_core.page import PROSE

_MOST_ENTRIES = 18  # ten levels, and other links in the same container
_CLASS = re.compile(r"\.[^.#:\s]+")


class Trail(Struct, frozen=True, gc=False):
    """What one page shows, without the home page and the page itself."""

    crumbs: tuple[int, ...]
    labels: tuple[str, ...]
    headings: tuple[tuple[str, ...], ...]  # the unlinked crumbs before each crumb, and before the page itself
    from_home: bool
    names_itself: bool
    goes_on: bool  # more links follow the page's own entry


class Features(Struct):
    """Of a candidate's breadcrumb graph."""

    pages: int
    nodes: int  # distinct prefixes
    depth: int
    predecessors: float  # in how many places a page appears, on average
    label_ratio: float  # labels for each page linked; "Up" is one label for many
    from_home: float
    names_itself: float
    goes_on: float
    confirmed: int  # prefixes that the page behind their last crumb shows too
    confirmed_deep: int
    refuted: int
    descends: float  # the share of steps that lead further from the home page


def find_trails(navigation: Navigation) -> dict[int, Trail]:
    """The trail of each page that shows one."""
    accepted = []
    for trails in _candidates(navigation):
        features = _features(trails, navigation)
        if _is_breadcrumb(features):
            accepted.append((features, trails))
    accepted.sort(key=lambda found: (-found[0].confirmed + found[0].refuted, -found[0].names_itself, -found[0].pages))
    found: dict[int, Trail] = {}
    for _, trails in accepted:
        # A second element is the trail of another template, or else a rival on the same pages.
        shared = trails.keys() & found.keys()
        if len(shared) < len(trails) / 2 or all(trails[page].crumbs == found[page].crumbs for page in shared):
            found = trails | found
    return found


def propose(navigation: Navigation, trails: dict[int, Trail]) -> Iterator[Edge]:
    for page, trail in trails.items():
        if page != HOME and navigation.first_page[page] == page:
            if trail.crumbs:
                yield Edge(page, trail.crumbs[-1], 1, "own", trail.headings[-1])
            else:
                # A bare "Home" also stands on pages whose template knows nothing of their place.
                yield Edge(page, HOME, 0.6 if trail.names_itself else 0.4, "home only", trail.headings[-1])
    for crumbs, trail in {trail.crumbs: trail for trail in trails.values()}.items():
        for index, crumb in enumerate(crumbs):
            strength = 0.7 if index or trail.from_home else 0.25
            above = crumbs[index - 1] if index else HOME
            yield Edge(crumb, above, strength, "passing", trail.headings[index], trail.labels[index])


def _candidates(navigation: Navigation) -> Iterator[dict[int, Trail]]:
    by_identifier: dict[tuple[str, int], dict[int, tuple[Outline, tuple[int, ...]]]] = defaultdict(dict)
    identify = cache(_style_identifiers)
    for page, blocks in enumerate(navigation.blocks):
        occurrences: dict[str, int] = {}
        for shown in blocks:
            if len(shown.outline.links) <= _MOST_ENTRIES:
                for identifier, indexes in identify(shown.placed):
                    occurrence = occurrences[identifier] = occurrences.get(identifier, -1) + 1
                    if occurrence < 2:
                        by_identifier[identifier, occurrence][page] = shown.outline, indexes
    read = set()
    for showings in by_identifier.values():
        if len(set(showings.values())) > 1 and (signature := tuple(showings.items())) not in read:
            read.add(signature)
            yield {page: _read(navigation, page, *showing) for page, showing in showings.items()}


def _style_identifiers(block: PlacedBlock) -> list[tuple[str, tuple[int, ...]]]:
    """The selectors by which a style sheet could address some of a block's entries, each with those entries."""
    if any(link.lead == PROSE for link in block.links.links) or max(block.links.targets) < 0:
        return []
    entries: dict[str, list[int]] = defaultdict(list)
    container = _nearest_names(block.place)[-1]
    for index, style in enumerate(block.block.link_styles):
        around_link = _nearest_names(block.style_places[style].rpartition(" ")[0])
        classes = (container + name for name in _CLASS.findall(block.block.styles[style]))
        for identifier in dict.fromkeys((container, *around_link, *classes)):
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
        # The last entry then stands for the page: in other words, or as the page of which this is a view.
        titles = navigation.site.titles
        if crumbs and not headings[-1] and titles[crumbs[-1]] == titles[page] and page != HOME:
            del crumbs[-1], labels[-1], headings[-1]
            names_itself = True
        headings[-1] = ()
    return Trail(tuple(crumbs), tuple(labels), tuple(headings), start > 0, names_itself, goes_on)


def _features(trails: dict[int, Trail], navigation: Navigation) -> Features:
    distinct = {trail.crumbs: trail for trail in trails.values() if trail.crumbs}
    nodes = {crumbs[: index + 1] for crumbs in distinct for index in range(len(crumbs))}
    linked = {node[-1] for node in nodes}
    verdicts: Counter[tuple[bool, bool]] = Counter()
    for node in nodes:
        if own := trails.get(node[-1]):
            verdicts[own.crumbs == node[:-1] and not own.goes_on, len(node) > 1] += 1
        elif len(node) > 1:
            verdicts[False, True] += 1
    depths = navigation.link_depths
    steps = [(trail.crumbs[-1], page) for page, trail in trails.items() if trail.crumbs]
    return Features(
        pages=len(trails),
        nodes=len(nodes),
        depth=max(map(len, distinct), default=0),
        predecessors=len(nodes) / max(1, len(linked)),
        label_ratio=len({label for trail in distinct.values() for label in trail.labels}) / max(1, len(linked)),
        from_home=sum(trails[page].from_home for _, page in steps) / max(1, len(steps)),
        names_itself=sum(trails[page].names_itself for _, page in steps) / max(1, len(steps)),
        goes_on=sum(trail.goes_on for trail in trails.values()) / len(trails),
        confirmed=verdicts[True, False] + verdicts[True, True],
        confirmed_deep=verdicts[True, True],
        refuted=verdicts[False, False] + verdicts[False, True],
        descends=sum(depths[above] < depths[page] for above, page in steps) / max(1, len(steps)),
    )


def _is_breadcrumb(graph: Features) -> bool:
    """Precision first: a wrong trail outweighs every other witness."""
    if (
        graph.predecessors > 1.3
        or graph.label_ratio < 0.6
        or graph.goes_on > 0.1
        or graph.confirmed < 2 * graph.refuted
    ):
        return False
    if graph.from_home >= 0.8:
        return graph.confirmed >= (1 if graph.names_itself >= 0.8 else 2)
    if graph.confirmed_deep:
        return graph.descends >= 0.5 or (graph.names_itself >= 0.8 and graph.confirmed_deep >= 2)
    return graph.names_itself >= 0.8 and graph.confirmed >= 2

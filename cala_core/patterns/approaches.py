"""Through which classes a crawl reaches each class."""

from collections import Counter, defaultdict
from collections.abc import Mapping

from cala_core.model.link_graph import LinkGraph
from cala_core.patterns.evidence import SeenUrl, Sightings, hub_count

_UNCLASSED = ""
_SHORTEST_LIST = 5  # links


def from_links(graph: LinkGraph, class_of: Mapping[str, str]) -> dict[str, set[str]]:
    """The steps that reach every page today, and for each class the list in which new pages will appear."""
    classes = [class_of.get(url, _UNCLASSED) for url in graph.urls]
    sources = _fewest_steps(graph, classes)
    for target, source in _best_lists(graph, classes).items():
        sources[target].add(source)
    return {name: some - {_UNCLASSED} for name, some in sources.items()}


def _fewest_steps(graph: LinkGraph, classes: list[str]) -> defaultdict[str, set[str]]:
    """Few steps between classes that still lead from the home page to every page that links reach.

    The walk goes as far as the steps chosen so far allow, and then adds the step that uncovers the most new pages.
    Links back to what is known, such as a product's breadcrumb, are thus never chosen.
    """
    sources: defaultdict[str, set[str]] = defaultdict(set)
    beyond: defaultdict[tuple[str, str], set[int]] = defaultdict(set)  # the pages behind each step not yet chosen
    reached, waiting = {0}, [0]
    read: set[tuple[str, int]] = set()
    while waiting:
        page = waiting.pop()
        source = classes[page]
        for group in graph.shown[page]:
            if (source, group) not in read:
                read.add((source, group))
                for target in set(graph.groups[group]) - reached:
                    if source == classes[target] or source in sources[classes[target]] or page == 0:
                        reached.add(target)
                        waiting.append(target)
                    else:
                        beyond[source, classes[target]].add(target)
        if not waiting and beyond:
            for pages in beyond.values():
                pages -= reached
            step = max(beyond, key=lambda step: len(beyond[step]))
            if waiting := sorted(beyond.pop(step)):
                sources[step[1]].add(step[0])
                reached.update(waiting)
    return sources


def _best_lists(graph: LinkGraph, classes: list[str]) -> dict[str, str]:
    """For each class, the smaller one that lists most of it. Products that recommend each other are no such list."""
    sizes = Counter(classes)
    shown = dict.fromkeys((classes[page], group) for page, groups in enumerate(graph.shown) for group in groups)
    on_home_page = set(graph.shown[0])
    listed: defaultdict[tuple[str, str], set[int]] = defaultdict(set)
    for source, group in shown:
        if group not in on_home_page and len(graph.groups[group]) >= _SHORTEST_LIST:
            for page in graph.groups[group]:
                listed[source, classes[page]].add(page)
    steps = sorted(listed, key=lambda step: (len(listed[step]), -sizes[step[0]]))
    return {
        target: source for source, target in steps if sizes[source] < sizes[target] <= 2 * len(listed[source, target])
    }


def from_hubs(members: Mapping[str, Sightings]) -> dict[str, set[str]]:
    """A guess, as no page of these classes was fetched: lists are what menus link to, or come in pages.

    A URL is also reached through the one that it extends, as `/book/7/reviews` is through `/book/7`.
    """
    hubs = hub_count(url for urls in members.values() for url in urls)

    def is_list(url: SeenUrl) -> bool:
        return url.paged or url.hubs.bit_count() > hubs / 2

    lists = {name for name, urls in members.items() if any(map(is_list, urls))}
    class_at = {url.segments: name for name, urls in members.items() for url in urls if not url.query}

    def extended(url: SeenUrl) -> set[str]:
        return {class_at[path] for end in range(len(url.segments) + 1) if (path := url.segments[:end]) in class_at}

    return {name: lists.union(*map(extended, urls)) - {name} for name, urls in members.items()}

"""Routes that differ only in how many folders they pass, joined where they hold one kind of page."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from cala_core.patterns.evidence import Sighting, Traits
from cala_core.patterns.paths import Route


def join_depths(routes: Iterable[tuple[Route, list[Sighting]]]) -> Iterator[tuple[list[Route], list[Sighting]]]:
    """Yield the routes of each kind of page, with their URLs."""
    skeletons: defaultdict[Route, dict[Route, list[Sighting]]] = defaultdict(dict)
    for route, urls in routes:
        skeletons[_skeleton(route)].setdefault(route, []).extend(urls)
    for levels in skeletons.values():
        kinds = _kinds(levels) if len(levels) > 1 else [list(levels)]
        for kind in kinds:
            urls = [url for route in kind for url in levels[route]]
            yield _any_depth(kind) if len(kinds) == 1 < len(kind) else kind, urls


def _skeleton(route: Route) -> Route:
    """The route without its folders. A namespace, as in `Talk:{slug}/{slug}`, stays."""
    if len(route) > 1 and route[-1] == "{slug}" and route[-2].endswith("{slug}"):
        return _skeleton(route[:-1])
    return *(segment for segment in route[:-1] if segment != "{slug}"), *route[-1:]


def _kinds(levels: dict[Route, list[Sighting]]) -> list[list[Route]]:
    """In a tree of like pages, paths end at several depths; in `/{owner}/{project}` every owner has projects."""
    routes = sorted(levels, key=len)
    traits = {route: Traits(levels[route]) for route in routes}
    parents = {url.segments[:-1] for urls in levels.values() for url in urls}

    def ends_paths(route: Route) -> bool:
        paths = {url.segments for url in levels[route]}
        return len(paths - parents) >= len(paths) / 3

    kinds: list[list[Route]] = []
    for route in reversed(routes):
        ours = traits[route]
        for kind in kinds:
            tree = ends_paths(route) or len(kind) > 1
            if any(ours.match(traits[other]) or (tree and ours.pass_for(traits[other])) for other in kind):
                kind.append(route)
                break
        else:
            kinds.append([route])
    return kinds


def _any_depth(routes: list[Route]) -> list[Route]:
    """Write each run of folders as `{path}`, and drop the routes that another one then covers."""
    paths = dict.fromkeys(re.sub(r"\{slug\}(?:/\{slug\})+", "{path}", "/".join(route)) for route in routes)
    covered = {path.replace("{path}", "{slug}") for path in paths if "{path}" in path}
    return [tuple(path.split("/")) for path in paths if path not in covered]

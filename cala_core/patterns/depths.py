"""Routes that differ only in how many folders they pass, joined where they hold one kind of page."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable

from cala_core.patterns.evidence import SeenUrl, Sightings, Traits
from cala_core.patterns.parameters import refines
from cala_core.patterns.paths import Route

Kinds = dict[tuple[Route, ...], list[SeenUrl]]  # the routes of each kind of page, with their URLs

_LEAF_SHARE = 1 / 3  # of the paths of one depth that have nothing below them, in a tree of like pages


def join_depths(routes: Iterable[tuple[Route, list[SeenUrl]]]) -> Kinds:
    skeletons: defaultdict[Route, dict[Route, list[SeenUrl]]] = defaultdict(dict)
    for route, urls in routes:
        skeletons[_skeleton(route)].setdefault(route, []).extend(urls)
    kinds: Kinds = {}
    for levels in skeletons.values():
        deepest, *others = _alike(levels) if len(levels) > 1 else [list(levels)]
        for kind in (deepest, *others):
            # Depths that were never seen go to the deepest kind. The others, being narrower, keep their own.
            kinds[_any_depth(kind) if kind is deepest else tuple(kind)] = [url for at in kind for url in levels[at]]
    _join_optional_tails(kinds)
    return kinds


def _skeleton(route: Route) -> Route:
    """The route without its folders. A namespace, as in `Talk:{slug}/{slug}`, stays."""
    if len(route) > 1 and route[-1] == "{slug}" and route[-2].endswith("{slug}"):
        return _skeleton(route[:-1])
    return *(segment for segment in route[:-1] if segment != "{slug}"), *route[-1:]


def _alike(levels: dict[Route, list[SeenUrl]]) -> list[list[Route]]:
    """In a tree of like pages, paths end at several depths; in `/{owner}/{project}` every owner has projects."""
    traits = {route: Traits(urls) for route, urls in levels.items()}
    parents = {url.segments[:-1] for urls in levels.values() for url in urls}
    kinds: list[list[Route]] = []
    for route in sorted(levels, key=len, reverse=True):
        ours, paths = traits[route], {url.segments for url in levels[route]}
        ends_paths = len(paths - parents) >= _LEAF_SHARE * len(paths)
        for kind in kinds:
            is_tree = ends_paths or len(kind) > 1
            if any(ours.match(traits[other]) or (is_tree and _are_levels(ours, traits[other])) for other in kind):
                kind.append(route)
                break
        else:
            kinds.append([route])
    return kinds


def _are_levels(ours: Traits, theirs: Traits) -> bool:
    return ours.pass_for(theirs) or ours.nest_with(theirs)


def _any_depth(routes: list[Route]) -> tuple[Route, ...]:
    """Write each run of folders as `{path}`, and drop the routes that another one then covers."""
    if len(routes) == 1:
        return tuple(routes)
    paths = dict.fromkeys(re.sub(r"\{slug\}(?:/\{slug\})+", "{path}", "/".join(route)) for route in routes)
    covered = {path.replace("{path}", "{slug}") for path in paths if "{path}" in path}
    return tuple(tuple(path.split("/")) for path in paths if path not in covered)


def _join_optional_tails(kinds: Kinds) -> None:
    """`/{number}` may take a title or a month after it, and `/{slug}/log` a file, and still be the same page."""
    for tailed in sorted((routes for routes in kinds if _may_be_tail(routes[0])), key=lambda routes: -len(routes[0])):
        stem = tailed[0][:-1]
        if (stem,) in kinds and tailed in kinds:
            ours, theirs = kinds[tailed], kinds[stem,]
            if Traits(ours).match(Traits(theirs)) or _usual_keys(ours) & _usual_keys(theirs):
                kinds[*tailed, stem] = kinds.pop(tailed) + kinds.pop((stem,))


def _may_be_tail(route: Route) -> bool:
    if route[-2:] == ("{number}", "{number}"):
        return True
    return route[-1:] in (("{slug}",), ("{path}",)) and route[-2:-1] != ("{slug}",) and "{" in "".join(route[:-1])


def _usual_keys(urls: Sightings) -> set[str]:
    counts = Counter(key for url in urls for key in url.query)
    return {key for key, count in counts.items() if count > len(urls) / 2 and not refines(key)}

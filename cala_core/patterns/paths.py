"""The prefix tree of a site's paths, in which values give way to wildcards and route words stay."""

from collections.abc import Iterator

from cala_core.patterns import shapes
from cala_core.patterns.evidence import NEARLY_ALL, Branches, SeenUrl, Sightings, flatten, grouped, hub_count
from cala_core.patterns.siblings import Siblings

Route = tuple[str, ...]

_DEEPEST = 24  # longer paths come from crawler traps
_MOUNT_SHARE = 0.9  # of the URLs, for a folder such as `/site/` to be where the whole site lies


def routes(urls: Sightings) -> Iterator[tuple[Route, list[SeenUrl]]]:
    """Yield each path pattern with its URLs."""
    return _grow((), [url for url in urls if len(url.segments) <= _DEEPEST], hub_count(urls) or 1, at_top=True)


def _grow(route: Route, urls: Sightings, hubs: int, at_top: bool) -> Iterator[tuple[Route, list[SeenUrl]]]:
    """`at_top` holds until the site's routes part: below the folder that it is mounted in, and below its languages."""
    depth = len(route)
    branches = grouped(urls, lambda url: url.segments[depth] if len(url.segments) > depth else "")
    if here := branches.pop("", None):
        yield route, here
    if not branches:
        return

    languages = [token for token in branches if at_top and shapes.LANGUAGE.fullmatch(token)]
    if len(languages) > 1 and sum(len(branches[token]) for token in languages) > NEARLY_ALL * len(urls):
        yield from _grow((*route, "{slug}"), [url for token in languages for url in branches.pop(token)], hubs, at_top)

    follows_value = not at_top and len({url.segments[depth - 1] for url in urls}) > 1
    for segment, family in _part(branches, route, hubs, at_top, follows_value):
        below = flatten(family)
        is_mount = len(family) == 1 and len(below) > _MOUNT_SHARE * len(urls)
        yield from _grow((*route, segment), below, hubs, at_top and is_mount)


def _part(branches: Branches, route: Route, hubs: int, at_top: bool, follows_value: bool) -> list[tuple[str, Branches]]:
    """Sort sibling tokens into route words and families of values."""
    depth = len(route)
    actions = [
        token for token, urls in branches.items() if any(len(url.segments) - url.action <= depth for url in urls)
    ]
    parts = [(token, {token: branches.pop(token)}) for token in actions]
    parts += shapes.take_identifiers(branches)
    named = {token: urls for shape, family in parts if "{slug}" in shape for token, urls in family.items()}
    for namespace, words in shapes.namespaces(branches, route).items():
        siblings = Siblings(words, named, depth, hubs, at_top)
        kept = siblings.actions() if follows_value else siblings.route_words()
        parts += [(token, {token: urls}) for token, urls in words.items() if token in kept]
        values = {token: urls for token, urls in words.items() if token not in kept}
        parts += shapes.word_families(values, namespace, at_top)
    return parts

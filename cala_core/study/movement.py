"""Clicks as moves on the tree."""

from collections import Counter

from cala_core.study.report import Detour, Moves, Unclicked
from cala_core.study.site_map import SiteMap
from cala_core.study.traffic import Clicks, by_source

_LISTED = 15
_FAR = 4  # steps along the tree: as far as a cousin
_FEWEST_FAR_CLICKS = 3
# At this many clicks for each link, chance alone leaves an average link unclicked only one time in twenty.
_CLICKS_PER_LINK = 3


def moves(site: SiteMap, clicks: Clicks) -> Moves:
    kinds: Counter[str] = Counter()
    for (source, target), count in clicks.items():
        kinds[_kind(site.trail(source), site.trail(target))] += count
    return Moves(**kinds)


def detours(site: SiteMap, first_clicks: Clicks) -> list[Detour]:
    """Landing pages that many leave at once for a distant page: the result was wrong, or the tree is."""
    found = []
    for landing, targets in by_source(first_clicks).items():
        far = {target: count for target, count in targets.items() if _is_far(site.trail(landing), site.trail(target))}
        far_clicks, total = sum(far.values()), sum(targets.values())
        if far_clicks >= max(_FEWEST_FAR_CLICKS, total / 4):
            target = min(far, key=lambda page: (-far[page], page))
            steps = _steps(site.trail(landing), site.trail(target))
            found.append(Detour(site.name(landing), site.name(target), steps, far[target], far_clicks, total))
    return sorted(found, key=lambda detour: (-detour.clicks, detour.landing.url))[:_LISTED]


def unclicked(site: SiteMap, clicks: Clicks) -> list[Unclicked]:
    """Children that nobody went to from their parent, where it had enough clicks for that to mean something."""
    found = []
    for page, targets in by_source(clicks).items():
        children, total = site.children(page), sum(targets.values())
        ignored = [child for child in children if child not in targets]
        if ignored and total >= _CLICKS_PER_LINK * max(len(children), len(targets), 5):
            found.append(Unclicked(site.name(page), total, [site.name(child) for child in ignored]))
    return sorted(found, key=lambda entry: (-entry.clicks, entry.parent.url))[:_LISTED]


def _kind(source: tuple[str, ...], target: tuple[str, ...]) -> str:
    if source[:-1] == target[:-1] and (len(source) > 1 or source == target):
        return "sideways"
    if source[-1] in target:
        return "down"
    return "up" if target[-1] in source else "across"


def _is_far(source: tuple[str, ...], target: tuple[str, ...]) -> bool:
    return source[0] == target[0] and _kind(source, target) == "across" and _steps(source, target) >= _FAR


def _steps(source: tuple[str, ...], target: tuple[str, ...]) -> int:
    return len(set(source).symmetric_difference(target))

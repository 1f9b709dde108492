"""Do visitors prefer a page's links to its kin (its children, or its parent) to its other links?"""

from collections.abc import Callable, Iterable

from cala_core.study.estimates import over, ratio_interval
from cala_core.study.report import Preference
from cala_core.study.site_map import SiteMap
from cala_core.study.traffic import Clicks, by_source


def preference(site: SiteMap, clicks: Clicks, kin: Callable[[str], Iterable[str]]) -> Preference:
    """Only pages that link to some kin count, and only clicks on links that the page has.

    The thesis pools all pages, which biases the ratio where they differ in their number of links.
    The Mantel-Haenszel ratio, with a stratum for each page, does not. Its variance is Greenland and Robins'.
    """
    on_kin = on_other = kin_shown = other_shown = 0
    above = below = spread = 0.0
    for page, targets in sorted(by_source(clicks).items()):  # so that the sums are the same to the last digit
        links = site.links(page)
        if not (family := {relative for relative in kin(page) if relative in links}):
            continue
        hits = sum(count for target, count in targets.items() if target in family)
        total = sum(count for target, count in targets.items() if target in links)
        others = len(links) - len(family)
        on_kin += hits
        on_other += total - hits
        kin_shown += total * len(family)
        other_shown += total * others
        above += hits * others / len(links)
        below += (total - hits) * len(family) / len(links)
        spread += total * len(family) * others / len(links) ** 2
    rate, other_rate = over(on_kin, kin_shown), over(on_other, other_shown)
    ratio, stratified = over(rate, other_rate), over(above, below)
    return Preference(
        clicks=on_kin + on_other,
        rate=rate,
        other_rate=other_rate,
        ratio=ratio,
        stratified_ratio=stratified,
        ratio_interval=ratio_interval(ratio, over(on_kin + on_other, on_kin * on_other)),
        stratified_interval=ratio_interval(stratified, over(spread, above * below)),
    )

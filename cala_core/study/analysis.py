"""From counted traffic to the report."""

from collections.abc import Callable, Iterable, Mapping
from itertools import combinations

from msgspec.structs import asdict

from cala_core.model.tree import Hierarchy
from cala_core.study import grouping, movement
from cala_core.study.choices import Choices
from cala_core.study.estimates import over
from cala_core.study.preference import preference
from cala_core.study.privacy import class_of
from cala_core.study.report import Counts, Learning, Preferences, Report, Shortcuts, Trial
from cala_core.study.shortcuts import FIXED_WAYS, Contest
from cala_core.study.site_map import SiteMap
from cala_core.study.traffic import Traffic

_LEAST_MATCHED = 0.1  # of the views beyond the home page, which every site has
_MOST_IN_COMMON = 20  # pages, such as /about and /contact, that two sites may share by chance


def analyse(counts: Counts, traffic: Traffic, site: SiteMap, classify: Callable[[str], str | None]) -> Report:
    """`traffic` may have views of pages that `site` lacks, but no clicks from or to them. The verdict comes later."""
    whole = traffic.whole

    def preferences(kin: Callable[[str], Iterable[str]]) -> Preferences:
        return Preferences(preference(site, whole.first_clicks, kin), preference(site, whole.clicks, kin))

    # Links that are known only from these very clicks would be judged on what they were read from.
    ways = [way for way in FIXED_WAYS if way != "top_linked" or not site.from_folders]
    contest = Contest(Choices(site, whole), ways, whole.first_clicks)
    section_of = grouping.sections(site, {*whole.views, *(source for source, _ in whole.clicks)})
    sections = grouping.groups(site, traffic, section_of.get)
    unmatched = [page for page in whole.views if page not in site]
    matched = {page: views for page, views in whole.views.items() if page in site}
    return Report(
        **asdict(counts),
        site=next(iter(counts.hosts), ""),
        tree_from="folders" if site.from_folders else "hierarchy",
        verdict=[],
        fits=bool(matched) and fits(site.hierarchy, counts.page_views, matched),
        matched_share=None if site.from_folders else over(sum(matched.values()), counts.page_views),
        unmatched=grouping.most_viewed(site, whole.views, unmatched),
        child_preference=preferences(site.children),
        parent_preference=preferences(site.parents),
        shortcut_clicks=contest.clicks,
        shortcuts=[Shortcuts(**point) for point in contest.curves()],
        comparisons=[contest.compare(*pair) for pair in combinations(ways, 2)],
        learning=_learning(site, traffic),
        sections=sections,
        classes=grouping.groups(site, traffic, lambda page: class_of(page, classify)),
        tree=grouping.tree(site, whole.views),
        moves=movement.moves(site, whole.clicks),
        flows=grouping.flows(whole.clicks, section_of, sections),
        detours=movement.detours(site, whole.first_clicks),
        unclicked=movement.unclicked(site, whole.clicks),
    )


def fits(hierarchy: Hierarchy, page_views: int, matched: Mapping[str, int]) -> bool:
    """Whether logs with these views of its pages can be of this site, if only as a small part of their host."""
    at_home = matched.get(hierarchy.home, 0)
    is_much_viewed = sum(matched.values()) - at_home >= _LEAST_MATCHED * (page_views - at_home)
    return is_much_viewed or len(matched) > min(_MOST_IN_COMMON, len(hierarchy.nodes) / 2)


def _learning(site: SiteMap, traffic: Traffic) -> Learning:
    # Where links are known only from clicks, those of the later period must not reach the choices.
    known = SiteMap.of_followed_links(site.hierarchy, traffic.earlier.clicks) if site.from_folders else site
    contest = Contest(Choices(known, traffic.earlier), (*FIXED_WAYS, "learnt"), traffic.later.first_clicks)
    trials = [Trial(**point) for point in contest.curves()]
    return Learning(traffic.earlier.clicks.total(), contest.clicks, trials, contest.against_the_rest("learnt"))

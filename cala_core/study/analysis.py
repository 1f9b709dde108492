"""From counted traffic to the report."""

from collections.abc import Callable, Iterable
from itertools import combinations

from msgspec.structs import asdict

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
    matched_views = counts.page_views - sum(whole.views[page] for page in unmatched)
    return Report(
        **asdict(counts),
        site=next(iter(counts.hosts), ""),
        tree_from="folders" if site.from_folders else "hierarchy",
        verdict=[],
        fits=bool(matched_views) and fits(counts.page_views, matched_views, whole.views[site.hierarchy.home]),
        matched_share=None if site.from_folders else over(matched_views, counts.page_views),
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


def fits(page_views: int, matched: int, of_the_home_page: int) -> bool:
    """Whether logs can be of this site."""
    return matched - of_the_home_page >= _LEAST_MATCHED * (page_views - of_the_home_page)


def _learning(site: SiteMap, traffic: Traffic) -> Learning:
    # Where links are known only from clicks, those of the later period must not reach the choices.
    known = SiteMap.of_followed_links(site.hierarchy, traffic.earlier.clicks) if site.from_folders else site
    contest = Contest(Choices(known, traffic.earlier), (*FIXED_WAYS, "learnt"), traffic.later.first_clicks)
    trials = [Trial(**point) for point in contest.curves()]
    return Learning(traffic.earlier.clicks.total(), contest.clicks, trials, contest.against_the_rest("learnt"))

"""Traffic summed by section, by URL class and up the tree."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from heapq import nsmallest

from cala_core.study.report import Flow, PageGroup, PageName, PageViews, TrafficBranch
from cala_core.study.site_map import SiteMap
from cala_core.study.traffic import Clicks, Traffic

_GROUPS = 20
_PAGES = 10
_FLOW_SECTIONS = 8
_TREE_DEPTH = 4
_SMALLEST_SHARE = 0.004  # of all views, for a group or a branch to be shown
_REST = "Everything else"


def sections(site: SiteMap, pages: Iterable[str]) -> dict[str, str]:
    """Name each page's section: its ancestor just below the home page, or a root of its own."""
    names: dict[str, str] = {}  # by the section's key
    taken = set()

    def section(page: str) -> str:
        if page not in site:
            return "Not in the hierarchy"
        root, *below = site.trail(page)
        if root != site.hierarchy.home and not site.hierarchy.nodes[root].children:
            return "Not placed"
        key = below[0] if below and root == site.hierarchy.home else root
        if key not in names:
            title = site.title(key)
            address = site.address(key)
            names[key] = f"{title} ({address})" if title in taken and title != address else title
            taken.add(title)
        return names[key]

    return {page: section(page) for page in sorted(pages)}


def groups(site: SiteMap, traffic: Traffic, group_of: Callable[[str], str | None]) -> list[PageGroup]:
    """The busiest groups first. Pages without a group, and the smallest groups, go together at the end."""
    views, landings = traffic.whole.views, traffic.search_landings
    members: dict[str | None, list[str]] = {}
    for page in views:
        members.setdefault(group_of(page), []).append(page)

    def group(name: str, pages: list[str]) -> PageGroup:
        searches = None if landings is None else sum(landings[page] for page in pages)
        return PageGroup(
            name, sum(views[page] for page in pages), searches, len(pages), most_viewed(site, views, pages)
        )

    rest = members.pop(None, [])
    ranked = sorted(members.items(), key=lambda item: (-sum(views[page] for page in item[1]), item[0]))
    least = _SMALLEST_SHARE * views.total()
    kept = max(_FLOW_SECTIONS, sum(sum(views[page] for page in pages) >= least for _, pages in ranked[:_GROUPS]))
    rest += [page for _, pages in ranked[kept:] for page in pages]
    listed = [group(name or "", pages) for name, pages in ranked[:kept]]
    return [*listed, group(_REST, rest)] if listed and rest else listed


def most_viewed(site: SiteMap, views: Counter[str], pages: Iterable[str]) -> list[PageViews]:
    """Pages that read alike once masked count as one."""
    totals: Counter[PageName] = Counter()
    for page in pages:
        totals[site.name(page)] += views[page]
    return [
        PageViews(name, totals[name]) for name in nsmallest(_PAGES, totals, key=lambda name: (-totals[name], name.url))
    ]


def flows(clicks: Clicks, section_of: Mapping[str, str], busiest: list[PageGroup]) -> list[Flow]:
    named = {group.name for group in busiest[:_FLOW_SECTIONS]}
    label = {page: section if section in named else _REST for page, section in section_of.items()}
    totals: Clicks = Counter()
    for (source, target), count in clicks.items():
        totals[label[source], label[target]] += count
    return [Flow(*pair, count) for pair, count in sorted(totals.items(), key=lambda item: (-item[1], item[0]))]


def tree(site: SiteMap, views: Counter[str]) -> list[TrafficBranch]:
    totals: Counter[str] = Counter()
    for page, count in views.items():
        for key in site.trail(page)[:_TREE_DEPTH] if page in site else ():
            totals[key] += count
    thinnest = max(1.0, _SMALLEST_SHARE * views.total())
    nodes = site.hierarchy.nodes

    def branches(keys: Iterable[str]) -> list[TrafficBranch]:
        drawn = (key for key in keys if totals[key] >= thinnest)
        return [
            TrafficBranch(
                site.title(key), nodes[key].url and site.address(key), totals[key], branches(nodes[key].children)
            )
            for key in drawn
        ]

    return branches(root.key for root in site.hierarchy.roots())

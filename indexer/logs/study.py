"""The whole study: from log files to a report."""

from collections.abc import Callable, Sequence
from itertools import islice

from msgspec import Struct

from cala_core.study.analysis import analyse
from cala_core.study.choices import Choices
from cala_core.study.classes import classes_in_log
from cala_core.study.pages import PageFinder
from cala_core.study.report import Counts, Report
from cala_core.study.site_map import SiteMap
from indexer.logs import notes
from indexer.logs.bots import remove_bots
from indexer.logs.database import scratch_database
from indexer.logs.files import LogFile
from indexer.logs.hosts import Hosts, keep_own_hosts
from indexer.logs.reading import LogReader
from indexer.logs.sessions import Visits, count_visits
from indexer.logs.settings import LogSettings
from indexer.logs.sites import KnownSite
from indexer.logs.tally import Tally, tally
from indexer.logs.views import Views

_HOSTS_LISTED = 20
_RARER_FATES = {"prefetch": "prefetches", "event": "other_events", "anonymous": "without_visitor"}


class Study(Struct):
    report: Report
    choices: Choices  # made from the whole log


def study_logs(
    files: Sequence[LogFile],
    site: KnownSite | None = None,
    settings: LogSettings = LogSettings(),  # noqa: B008 (frozen)
    limit_mb: int | None = None,
    progress: Callable[[str], None] = lambda _: None,
) -> Study:
    """Without a `site`, URL folders stand in for the tree. `limit_mb` applies to the decompressed logs.

    `progress` is told of each step, and is given an empty one at the end.
    """
    hierarchy = site.hierarchy if site else None
    finder = PageFinder(hierarchy, settings.site_search)
    with scratch_database(settings.memory_mb) as db:
        reader = LogReader(db, files, finder.asset_endings, settings, limit_mb)
        reader.read(progress)
        lines = tally(db, files, reader)
        progress("Following the visits")
        bots = remove_bots(db)
        hosts = keep_own_hosts(db, hierarchy, settings.hosts)
        views = Views(db, hierarchy, finder, hosts.own)
        remarks = [*notes.on_files(lines), *notes.on_visitors(db, hosts, views, reader.tables)]
        visits = count_visits(db, views)

    progress("")
    traffic = visits.traffic
    if site:
        site_map, classify = SiteMap.of(site.hierarchy, site.link_graph), site.classify
    else:
        site_map = SiteMap.of_folders(views.pages.values(), traffic.whole.clicks)
        classify = classes_in_log(traffic.whole.views)
        remarks.append(notes.FOLDERS)
    counts = _counts(lines, bots, hosts, visits, remarks)
    return Study(analyse(counts, traffic, site_map, classify), Choices(site_map, traffic.whole))


def _counts(lines: Tally, bots: dict[str, int], hosts: Hosts, visits: Visits, remarks: list[str]) -> Counts:
    fates, landings = lines.fates, visits.traffic.search_landings
    page_views, skipped = visits.traffic.whole.views.total(), sum(file.skipped for file in lines.files)
    by_bots, to_others = sum(bots.values()), sum(hosts.others.values())
    return Counts(
        lines=fates.total(),
        requests=fates.total() - skipped,
        skipped=skipped,
        page_views=page_views,
        sessions=visits.sessions,
        search_sessions=None if landings is None else landings.total(),
        search_sessions_continued=None if landings is None else visits.search_sessions_continued,
        site_search_clicks=None if landings is None else visits.site_search_clicks,
        first_view=visits.first_view,
        last_view=visits.last_view,
        arrivals=visits.arrivals,
        left_out={
            "assets": fates["asset"] + fates["page"] - by_bots - to_others - page_views,
            "redirects": fates["redirect"],
            "errors": fates["error"],
            "other_methods": fates["method"],
            "bots": by_bots,
            "other_hosts": to_others,
        }
        | {reason: fates[fate] for fate, reason in _RARER_FATES.items() if fates[fate]},
        bots=bots,
        hosts=hosts.own,
        other_hosts=dict(islice(hosts.others.items(), _HOSTS_LISTED)),
        files=lines.files,
        skipped_lines=lines.skipped_lines,
        notes=remarks,
    )

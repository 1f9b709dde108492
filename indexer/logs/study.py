"""The whole study: from log files, and from what a kept study holds, to a report."""

import secrets
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import islice
from pathlib import Path

from msgspec import Struct

from cala_core.errors import CalaError
from cala_core.model.tree import Hierarchy
from cala_core.study import periods
from cala_core.study.analysis import analyse, fits
from cala_core.study.choices import Choices
from cala_core.study.pages import PageFinder
from cala_core.study.periods import Question
from cala_core.study.privacy import MASK, stand_in
from cala_core.study.report import Counts, Report
from cala_core.study.site_map import SiteMap
from cala_core.study.site_searches import site_searches
from cala_core.study.verdict import advice, verdict
from cala_core.urls import path_key
from indexer.logs import notes
from indexer.logs.bots import remove_bots
from indexer.logs.database import Database, scratch_database
from indexer.logs.estates import name_hosts
from indexer.logs.figures import Figures
from indexer.logs.files import LogFile
from indexer.logs.hosts import keep_own_hosts
from indexer.logs.intake import Intake
from indexer.logs.reading import LogReader
from indexer.logs.seams import Seam, join_to_study
from indexer.logs.sessions import follow_visitors
from indexer.logs.settings import LogSettings
from indexer.logs.sites import KnownSite
from indexer.logs.tally import Tally, tally
from indexer.logs.time_zones import UTC, use_time_zone
from indexer.logs.totals import Ledger, add_up, open_totals, write_totals
from indexer.logs.views import COLUMNS, UNLISTED_TERM, Names, Views

_HOSTS_LISTED = 20


class Study(Struct):
    report: Report
    choices: Choices  # made from the whole period
    views: dict[str, int]  # of each page of the hierarchy


def study_logs(
    files: Sequence[LogFile],
    site: KnownSite | None = None,
    settings: LogSettings = LogSettings(),  # noqa: B008 (frozen)
    limit_mb: int | None = None,
    progress: Callable[[str], None] = lambda _: None,
    question: Question = Question(),  # noqa: B008 (frozen)
    earlier_totals: Path | None = None,
    new_totals: Path | None = None,
    will_grow: bool = False,
) -> Study:
    """Without a `site`, URL folders stand in for the tree. `limit_mb` applies to the decompressed logs.

    The files are added to the `earlier_totals` of a kept study, and all is written to `new_totals`. Only a study
    that `will_grow` keeps what the next log needs: its open visits, and the checksums of its rare terms.
    `progress` is told of each step, and is given an empty one at the end.
    """
    hierarchy, is_kept = site.hierarchy if site else None, bool(earlier_totals)
    finder = PageFinder(hierarchy, settings.site_search, settings.search_parameter)
    with scratch_database(settings.memory_mb) as db:
        if earlier_totals:
            ledger = open_totals(db, earlier_totals)
        else:
            ledger = Ledger(secrets.randbits(63), settings.time_zone or UTC)
        use_time_zone(db, ledger.time_zone)
        read_before: list[str] = []
        if files:
            reader = LogReader(db, files, finder.asset_endings, settings, limit_mb, ledger.logs)
            reader.read(progress)
            lines = tally(db, files, reader)
            progress("Following the visits")
            _find_views(db, reader, lines, site, finder, settings, ledger)
            read_before = lines.read_before
        else:
            db.load("views", COLUMNS, ())
        seam = Seam()
        if is_kept and hierarchy:
            _check_fit(db, hierarchy, ledger.names)
            seam = join_to_study(db, ledger.salt)
            ledger.intake.leave_out("counted_before", seam.counted_before)
            ledger.intake.cuts_visits |= seam.cuts_visits
        follow_visitors(db)
        add_up(db, hierarchy, ledger.names, is_kept)
        pages = _in_todays_tree(ledger.names, site, finder) if is_kept else ledger.names.pages
        figures = Figures(db, ledger.names, pages, hierarchy, question.days)
        study = _study(figures, ledger.intake, site, pages, question)
        study.report.time_zone = ledger.time_zone
        study.report.notes[:0] = notes.on_this_run(read_before, seam, ledger.time_zone, settings.time_zone)
        if new_totals:
            ledger.names = _worth_keeping(db, ledger.names, figures)
            if not will_grow:
                db.run(f"UPDATE searches SET term = {UNLISTED_TERM} WHERE term NOT IN {[0, *ledger.names.terms]}")
            write_totals(db, new_totals, ledger, is_kept, will_grow)
    progress("")
    return study


def _find_views(
    db: Database,
    reader: LogReader,
    lines: Tally,
    site: KnownSite | None,
    finder: PageFinder,
    settings: LogSettings,
    ledger: Ledger,
) -> None:
    """Turn the table `requests` into `views`, and note in the ledger what became of the rest."""
    hierarchy, intake = site.hierarchy if site else None, ledger.intake
    bots = remove_bots(db)
    hosts = keep_own_hosts(db, hierarchy, settings.hosts)
    if hierarchy and len(finder.origins) > 1:
        name_hosts(db, hierarchy, finder)
    views = Views(
        db,
        hierarchy,
        finder,
        {*hosts.own, *intake.hosts},
        ledger.names,
        lambda page: stand_in(page, site.classify) if site else page,
        intake.has_inner_referrer,
    )
    remarks = [*filter(None, (file.note for file in reader.files))]
    remarks += [*notes.on_files(lines), *notes.on_visitors(db, hosts, views, reader.tables)]
    db.run("DROP TABLE requests")
    intake.add(lines, bots, hosts, db.value("SELECT count(page) FROM views"), remarks)
    intake.has_referrers |= views.has_referrers
    intake.has_inner_referrer = views.has_inner_referrer
    ledger.logs += [
        bookmark.log
        for bookmark, formats in zip(reader.bookmarks, reader.formats, strict=True)
        if formats and not bookmark.is_at_end
    ]


def _check_fit(db: Database, hierarchy: Hierarchy, names: Names) -> None:
    """What has been added to a study cannot be taken out again."""
    views = db.rows("SELECT page, count(*) FROM views WHERE page IS NOT NULL GROUP BY page")
    matched = {names.pages[page]: count for page, count in views if page > 0}
    if not fits(hierarchy, sum(count for _, count in views), matched):
        raise CalaError("These logs seem to be of another site, so they were not added.")


def _in_todays_tree(names: Names, site: KnownSite | None, finder: PageFinder) -> dict[int, str]:
    """Pages may have come and gone since their views were counted."""
    nodes = site.hierarchy.nodes if site else {}

    def key(page: str) -> str:
        if page in nodes or MASK in page:
            return page
        return found if (found := finder.find(page)) and found in nodes else path_key(page) if "://" in page else page

    return {number: key(page) for number, page in names.pages.items()}


def _worth_keeping(db: Database, names: Names, figures: Figures) -> Names:
    """Neither rare terms nor addresses that only a referrer named."""
    viewed = {page for (page,) in db.rows("SELECT DISTINCT page FROM viewed")}
    pages = {number: page for number, page in names.pages.items() if number > 0 or number in viewed}
    return Names(pages, names.origins, figures.common_terms())


def _study(
    figures: Figures, intake: Intake, site: KnownSite | None, pages: dict[int, str], question: Question
) -> Study:
    traffic, cells = figures.traffic(intake.has_referrers), figures.cells()
    periods.check_for_traffic(cells, question.days)
    counts = _counts(figures, intake, periods.total(cells, question.days))
    if site:
        site_map, classify = SiteMap.of(site.hierarchy, site.link_graph), site.classify
    else:
        from cala_core.study.classes import classes_in_log  # an indexed site has its classes already

        site_map = SiteMap.of_folders(pages.values(), traffic.whole.clicks)
        classify = classes_in_log(traffic.whole.views)
        counts.notes.append(notes.FOLDERS)
    report = analyse(counts, traffic, site_map, classify)
    report.weeks = periods.weeks(cells, question.days, intake.has_referrers)
    report.change = periods.change(cells, question)
    endings = figures.endings()
    try:
        report.site_searches = site_searches(endings, site_map, site.search if site else None)
    except CalaError as error:
        report.site_searches = site_searches(endings, site_map, None)
        report.notes.append(f"The site's searches could not be replayed: {error}")
    report.verdict, report.advice = verdict(report), advice(report)
    views = {page: count for page, count in traffic.whole.views.items() if page in site_map}
    return Study(report, Choices(site_map, traffic.whole), views)


def _counts(figures: Figures, intake: Intake, total: Counter[str]) -> Counts:
    requests, arrivals = intake.lines - intake.skipped, figures.arrivals()
    on_other_days = requests - sum(intake.left_out.values()) - total["page_views"]
    first_view, last_view = figures.first_and_last_view()
    return Counts(
        lines=intake.lines,
        requests=requests,
        skipped=intake.skipped,
        page_views=total["page_views"],
        sessions=total["sessions"],
        search_sessions=total["search_sessions"] if intake.has_referrers else None,
        search_sessions_continued=total["continued"] if intake.has_referrers else None,
        site_search_clicks=figures.clicks_on_results() if intake.has_referrers else None,
        first_view=first_view,
        last_view=last_view,
        arrivals=arrivals,
        left_out=intake.left_out | ({"other_days": on_other_days} if on_other_days else {}),
        bots=intake.bots,
        hosts=intake.hosts,
        other_hosts=dict(islice(intake.other_hosts.items(), _HOSTS_LISTED)),
        files=intake.files,
        skipped_lines=intake.skipped_lines,
        notes=[*intake.notes, *notes.on_sessions(arrivals, intake.cuts_visits)],
    )

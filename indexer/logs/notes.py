"""What a reader of the report should know about the logs behind it."""

from collections.abc import Collection, Iterator, Sequence

from cala_core.study.referrers import THE_SITE
from cala_core.study.report import Arrivals
from indexer.logs.database import Database
from indexer.logs.hosts import Hosts
from indexer.logs.seams import Seam
from indexer.logs.sessions import MINUTE
from indexer.logs.tally import Tally
from indexer.logs.views import Views

_SHARE_MIDWAY, _FEWEST_MIDWAY = 1 / 3, 10  # tabs that were left open explain far fewer
_NO_REFERRERS = (
    "The logs have no referrers: the search figures are unknown, and each page is taken to lead to the next. "
)
_IN_TABLES = "In a table, they are a column named referrer."
_IN_SERVERS = (
    'To log them, use the "combined" format in Apache or nginx; tick Referer in IIS; in Traefik set '
    "accessLog.fields.headers.names.Referer=keep; in Cloudflare Logpush add ClientRequestReferer. "
    "An AWS load balancer cannot log them: use the logs of the servers behind it, or CloudFront's."
)
FOLDERS = (
    "No hierarchy was given, so URL folders stand in for the tree, children are in alphabetical order, and a page's "
    "links are those that somebody followed. Index the site for figures that rest on its real menus and links."
)


def on_files(tally: Tally) -> Iterator[str]:
    if tally.no_logs:
        yield f"Left out, for not being an access log in a known format: {_some(tally.no_logs)}."
    if duplicates := sum(file.duplicates for file in tally.files):
        copies = _some([file.name for file in tally.files if file.duplicates])
        yield f"{duplicates:,} lines of {copies} duplicate others, and were counted once."
    if tally.not_utf8:
        yield (
            f"Some bytes of {_some(tally.not_utf8)} are not UTF-8. Their lines count, "
            "but a URL that holds one cannot be matched to its page."
        )
    for file in tally.files:
        if file.skipped > file.lines / 10:
            yield f"{file.skipped:,} of the {file.lines:,} lines of {file.name} do not fit {file.formats[0]}."


def on_visitors(db: Database, hosts: Hosts, views: Views, tables: Collection[int]) -> Iterator[str]:
    """Call it while the table `requests` is there."""
    requests, private, with_agent, with_seconds = db.rows(
        f"""SELECT count(*), count_if(is_private), count_if(agent NOT IN ('', '-')), count_if("at" % {MINUTE} <> 0)
        FROM requests WHERE fate = 'page'"""
    )[0]
    if not requests:
        return
    if not views.has_referrers:
        yield _NO_REFERRERS + (_IN_TABLES if tables else _IN_SERVERS)
    elif views.files_without_referrers:
        yield f"{len(views.files_without_referrers)} of the files have no referrers, so their searches are not counted."
    if views.hides_sources:
        site = _some(hosts.own) or "the site"
        yield f"No referrer says which page of {site} a click came from, so each page is taken to lead to the next."
    if tables and not with_seconds:
        yield "The times have no seconds, so page views within a minute may be out of order."
    if not with_agent and not tables:
        yield "The logs have no user agents: bots are counted as people, and a visitor is an address."
    if private > requests / 2:
        yield "Most visitors have private addresses. If those are a proxy's, log X-Forwarded-For to tell them apart."
    if hosts.others:
        yield f"Requests to other hosts were left out ({_some(list(hosts.others))}). Set hosts to keep them."


def on_this_run(read_before: list[str], seam: Seam, time_zone: str, wanted_zone: str | None) -> Iterator[str]:
    """These are not kept for the next addition to the study."""
    if read_before:
        yield f"The study already holds {_some(read_before)}, so that was not counted again."
    if seam.counted_before:
        yield f"{seam.counted_before:,} page views fall in time that the study already has, and were left out."
    if wanted_zone not in (None, time_zone):
        yield f"The study's days are those of {time_zone}, as when it was made. For {wanted_zone}, make a new study."


def on_sessions(arrivals: Sequence[Arrivals], cuts_visits: bool) -> Iterator[str]:
    if cuts_visits:
        yield (
            "Some logs were added too late to be joined to the others. Their page views count, but a visit that spans "
            "two logs may count twice, and seem to end early. To avoid that, name a study when you make it, add its "
            "days in order, and add all servers' logs of a day in one run."
        )
    sessions = sum(entry.sessions for entry in arrivals)
    midway = sum(entry.sessions for entry in arrivals if entry.channel == THE_SITE)
    if midway >= max(_FEWEST_MIDWAY, _SHARE_MIDWAY * sessions):
        yield (
            f"{midway:,} of {sessions:,} sessions begin with a click within the site, so visits are being cut apart. "
            "Behind a CDN, log X-Forwarded-For or use the CDN's own log; with several servers, give the logs of all "
            "and check their clocks."
        )


def _some(names: list[str]) -> str:
    return ", ".join(names[:3]) + (f" and {len(names) - 3:,} more" if len(names) > 3 else "")

"""Which host names in a log are the site's own. It may have been indexed under yet another."""

import re
from collections import Counter
from collections.abc import Sequence

from msgspec import Struct

from cala_core.errors import CalaError
from cala_core.model.tree import Hierarchy
from cala_core.study.referrers import bare_host, host_of, service_at
from cala_core.urls import origin
from indexer.logs.database import Database
from indexer.logs.formats.layout import literal

_SAMPLED_VIEWS = 10_000
_CONFIRMED = 1 / 4  # of a host's referrals that the log bears out, for it to be the site's own,
_BESIDE_BEST = 1 / 20  # and their least number, against the best host's
_NAME = re.compile(r"(?:[a-z0-9-]{1,63}\.){0,6}[a-z][a-z0-9-]{1,62}")
_WITHOUT_ORIGIN = "regexp_replace({}, '^https?://[^/]*', '')"


class Hosts(Struct):
    own: list[str]  # the best known first
    others: dict[str, int]  # requests for pages, busiest first


def keep_own_hosts(db: Database, hierarchy: Hierarchy | None, given: Sequence[str]) -> Hosts:
    """Take the requests to other hosts out of the page views."""
    indexed = list(map(host_of, hierarchy.origins())) if hierarchy else []
    logged = dict(
        db.rows("SELECT host, count(*) FROM requests WHERE host NOT IN ('', '-') GROUP BY host ORDER BY host")
    )
    served = [host_of(name) or bare_host(name) for name in given] or _served(db, hierarchy, indexed, logged)
    others: Counter[str] = Counter()
    for host, requests in logged.items():
        if bare_host(host) not in served:
            others[bare_host(host)] += requests
    if given and others and others.total() == db.value("SELECT count(*) FROM requests WHERE fate = 'page'"):
        busiest = ", ".join(repr(host) for host, _ in others.most_common(5))
        raise CalaError(f"No page view is for {' or '.join(given)}. The hosts in the log are {busiest}.")
    if others:
        kept = ", ".join(literal(host) for host in ["", "-", *logged] if bare_host(host) not in others)
        db.run(f"DELETE FROM requests WHERE host NOT IN ({kept})")
    linking = [] if given else _linking(db)
    return Hosts(list(dict.fromkeys([*served, *linking, *indexed])), _named(others))


def _named(hosts: Counter[str]) -> dict[str, int]:
    """A client can send anything as the host, its own address too."""
    named: Counter[str] = Counter()
    for host, requests in hosts.items():
        named[host if _NAME.fullmatch(host) else "no name"] += requests
    return dict(named.most_common())


def _served(db: Database, hierarchy: Hierarchy | None, indexed: list[str], logged: dict[str, int]) -> list[str]:
    """The indexed host if it is logged; else the one that serves most of the hierarchy's pages; else the busiest."""
    if not logged or not set(indexed).isdisjoint(map(bare_host, logged)):
        return indexed if logged else []
    # Unless a format logs whole URLs, the few that appear are from people who tried the server as a proxy.
    is_whole = "starts_with(request, 'GET http')"
    logs_whole = f"SELECT file FROM requests WHERE fate = 'page' GROUP BY file HAVING avg({is_whole}::INT) > 0.5"
    pages: Counter[str] = Counter()
    views: Counter[str] = Counter()
    for host, target, count in db.stream(
        f"""SELECT host, {_WITHOUT_ORIGIN.format("split_part(request, ' ', 2)") if hierarchy else "''"}, count(*)
        FROM requests WHERE host NOT IN ('', '-') AND (NOT {is_whole} OR file IN ({logs_whole})) GROUP BY ALL"""
    ):
        views[bare_host(host)] += count
        pages[bare_host(host)] += bool(hierarchy and hierarchy.find(origin(hierarchy.home) + target.partition("?")[0]))
    return sorted(views, key=lambda host: (-pages[host], -views[host], host))[:1]


def _linking(db: Database) -> list[str]:
    """The hosts in referrers that name pages which this very log shows the visitor to have come from."""
    one_in = db.value("SELECT count(*) FROM requests WHERE fate = 'page'") // _SAMPLED_VIEWS + 1
    referrals: Counter[str] = Counter()
    confirmed: Counter[str] = Counter()
    for host, count, seen in db.rows(
        f"""WITH sample AS MATERIALIZED (
            SELECT visitor, "at", {_WITHOUT_ORIGIN.format("split_part(request, ' ', 2)")} AS target, referrer
            FROM requests WHERE fate = 'page' AND visitor % {one_in} = 0),
        seen AS (SELECT visitor, target, min("at") AS "at" FROM sample GROUP BY ALL)
        SELECT split_part(referrer, '/', 3), count(*),
            count(*) FILTER (seen."at" <= sample."at" AND seen.target <> sample.target)
        FROM sample
        LEFT JOIN seen ON seen.visitor = sample.visitor AND seen.target = {_WITHOUT_ORIGIN.format("referrer")}
        WHERE starts_with(referrer, 'http') GROUP BY ALL ORDER BY ALL"""
    ):
        if not service_at(bare_host(host)):
            referrals[bare_host(host)] += count
            confirmed[bare_host(host)] += seen
    # Caches hide some of the site's own pages from the log, and other sites' bare origins look like its home page.
    least = _BESIDE_BEST * max(confirmed.values(), default=0)
    return [host for host, seen in confirmed.most_common() if seen > least and seen >= _CONFIRMED * referrals[host]]

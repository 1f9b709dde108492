"""Which host each request was for, where a site has several. `/research/` may be a page on each of them."""

from collections import Counter, defaultdict

from cala_core.model.tree import Hierarchy
from cala_core.study.pages import PageFinder
from cala_core.urls import origin, path_key, split
from indexer.logs.database import Database
from indexer.logs.formats.layout import literal

_LOG = "file, coalesce(host, '')"
_BY_PATH = "fate = 'page' AND starts_with(request, 'GET /')"


def name_hosts(db: Database, hierarchy: Hierarchy, finder: PageFinder) -> None:
    """Turn the paths of requests into whole URLs."""
    logs = db.rows(f"SELECT DISTINCT {_LOG} FROM requests WHERE {_BY_PATH}")
    origins = {(file, host): finder.origin_at(host) for file, host in logs}
    guesses = {} if all(origins.values()) else _likeliest(db, hierarchy, finder)
    named = (f"({log[0]}, {literal(log[1])}, {literal(origins[log] or guesses[log])})" for log in origins)
    if logs:
        db.run(
            f"""UPDATE requests SET request = 'GET ' || origin || request[5:]
            FROM (VALUES {", ".join(named)}) AS named(log, name, origin)
            WHERE ({_LOG}) = (log, name) AND {_BY_PATH}"""
        )


def _likeliest(db: Database, hierarchy: Hierarchy, finder: PageFinder) -> dict[tuple[int, str], str]:
    """A file that names no host is of the one that has most of its pages; among equals, that most referrers name."""
    having: dict[str, set[str]] = defaultdict(set)
    for url in (url for node in hierarchy.nodes.values() if node.url for url in (node.url, *node.aliases)):
        having[path_key(url)].add(finder.origin_at(split(url)[0]) or origin(hierarchy.home))
    pages: dict[tuple[int, str], Counter[str]] = defaultdict(Counter)
    referrals: dict[tuple[int, str], Counter[str | None]] = defaultdict(Counter)
    for file, host, target in db.stream(
        f"SELECT DISTINCT {_LOG}, split_part(request, ' ', 2) FROM requests WHERE {_BY_PATH}"
    ):
        pages[file, host].update(having.get(path_key(target), ()))
    for file, host, referrer, count in db.stream(
        f"SELECT {_LOG}, split_part(referrer, '/', 3), count(*) FROM requests WHERE {_BY_PATH} GROUP BY ALL"
    ):
        referrals[file, host][finder.origin_at(referrer)] += count
    return {log: max(finder.origins, key=lambda one: (pages[log][one], referrals[log][one])) for log in pages}

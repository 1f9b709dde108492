"""Small logs and sites, spelt out in the tests that use them."""

import json
from datetime import UTC, datetime, timedelta

from msgspec.structs import replace

from indexer.logs.files import find_logs
from indexer.logs.settings import LogSettings
from indexer.logs.sites import site_in_file
from indexer.logs.study import study_logs

SITE = "https://www.example.org"
GOOGLE = "https://www.google.com/"
BROWSER = "Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0"
START = datetime(2026, 6, 9, 23, 50, tzinfo=UTC)
TREE = {"/": None, "/a": "/", "/a/1": "/a", "/a/2": "/a", "/b": "/", "/b/1": "/b"}


def line(target, minute=0, referrer="-", address="192.0.2.1", agent=BROWSER, status=200, method="GET"):
    """In the combined format. A referrer that is a path is on the site."""
    time = f"{START + timedelta(minutes=minute):%d/%b/%Y:%H:%M:%S %z}"
    referrer = SITE + referrer if referrer.startswith("/") else referrer
    return f'{address} - - [{time}] "{method} {target} HTTP/1.1" {status} 512 "{referrer}" "{agent}"'


def write(path, lines):
    path.write_text("".join(f"{text}\n" for text in lines), encoding="utf-8")
    return path


def hierarchy_file(folder, parents=TREE, origin=SITE):
    """Every page links to every other."""
    pages = (
        {
            "url": origin + path,
            "parent": parent and origin + parent,
            "children": [origin + child for child in parents if parents[child] == path],
            "links": [origin + other for other in parents if other != path],
        }
        for path, parent in parents.items()
    )
    return write(folder / "hierarchy.jsonl", map(json.dumps, pages))


def site(folder, parents=TREE, origin=SITE):
    return site_in_file(hierarchy_file(folder, parents, origin))


def study_files(*paths, site=None, limit_mb=None, **settings):
    return study_logs(find_logs(paths), site, LogSettings(**settings), limit_mb).report


def study(folder, lines, **options):
    return study_files(write(folder / "access.log", lines), **options)


def figures(report):
    """All that does not depend on how the lines were stored."""
    return replace(report, files=[], notes=[], skipped_lines=[])


def views(report):
    return {entry.page.url.removeprefix(SITE): entry.views for group in report.sections for entry in group.pages}


def moves(report):
    return {kind: count for kind in ("down", "up", "sideways", "across") if (count := getattr(report.moves, kind))}

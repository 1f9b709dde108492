"""URL folders (Keller §6.3.1.2). They start with little trust and earn it by agreeing with the other witnesses."""

import re
from collections.abc import Iterator

from cala_core.mining.evidence import Edge
from cala_core.mining.navigation import HOME, Navigation
from cala_core.urls import path_key

_EXTENSION = re.compile(r"\.\w{2,5}$")


def propose(navigation: Navigation) -> Iterator[Edge]:
    paths = [path_key(page.url) for page in navigation.site.pages]
    # `/about.html` stands for the folder `/about/` where that has no index page.
    pages = {_EXTENSION.sub("", path): page for page, path in enumerate(paths) if "?" not in path}
    pages |= {path: page for page, path in enumerate(paths)}
    for page, path in enumerate(paths):
        folder, has_query, _ = path.partition("?")
        skipped = 0
        if not has_query:
            folder = folder.rpartition("/")[0]
        while folder and pages.get(folder, page) == page:
            folder, skipped = folder.rpartition("/")[0], skipped + 1
        parent = navigation.first_page[pages[folder]] if folder else HOME
        if parent != HOME:
            yield Edge(page, parent, 0.6 if skipped else 1, bool(skipped))
        elif not has_query and not skipped:
            yield Edge(page, HOME, 0.3, "top")

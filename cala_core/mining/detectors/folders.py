"""URL folders (Keller §6.3.1.2). They start with little trust and earn it by agreeing with the other witnesses."""

import re
from collections import defaultdict
from collections.abc import Iterator
from math import log

from cala_core.mining.navigation import HOME, Navigation
from cala_core.mining.page_traits import PageTraits
from cala_core.mining.readings import Edge, Reading, by_parent

_EXTENSION = re.compile(r"\.\w{2,5}$")


def offer(navigation: Navigation, traits: PageTraits) -> Iterator[Reading]:
    edges: dict[str, list[Edge]] = defaultdict(list)
    paths = traits.paths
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
            edges["skips a folder" if skipped else "is direct"].append(Edge(page, parent))
        elif not has_query and not skipped:
            edges["is at the top"].append(Edge(page, HOME))
    for way, alike in edges.items():
        for parent, children in by_parent(alike).items():
            features = {way: 1, "parent is a facet": traits.is_facet(parent), "size": log(len(children))}
            yield Reading("folder", way, children, features)

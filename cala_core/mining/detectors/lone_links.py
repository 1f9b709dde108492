"""The last resort: a page that hardly any other links to belongs with the one that does. So does a file."""

from collections import defaultdict
from collections.abc import Iterator

from cala_core.mining.depths import UNREACHED
from cala_core.mining.navigation import HOME, Navigation
from cala_core.mining.readings import Edge, Reading

_MOST_LINKERS = 20  # that are looked at, of the pages that show one block


def offer(navigation: Navigation) -> Iterator[Reading]:
    edges: dict[str, list[Edge]] = defaultdict(list)
    depths = navigation.link_depths
    for page, sources in enumerate(navigation.linked_from):
        if not sources or depths[page] == UNREACHED:
            continue
        nearer: set[int] = set()
        for source in sources:
            if source.pages[0] == HOME:
                nearer = {HOME}
                break
            nearer.update(linker for linker in source.pages[:_MOST_LINKERS] if depths[linker] < depths[page])
        if navigation.site.pages[page].is_file and nearer:
            edges["is a file"].append(Edge(page, min(nearer)))
        elif len(nearer) == 1:
            edges["from home" if HOME in nearer else "from below"].append(Edge(page, min(nearer)))
    return (Reading("lone link", way, alike, {way: 1}) for way, alike in edges.items())

"""The last resort: a page that hardly any other links to belongs with the one that does. So does a file."""

from collections.abc import Iterator

from cala_core.mining.depths import UNREACHED
from cala_core.mining.evidence import Edge
from cala_core.mining.navigation import HOME, Navigation


def propose(navigation: Navigation) -> Iterator[Edge]:
    depths = navigation.link_depths
    for page, sources in enumerate(navigation.linked_from):
        if not sources or depths[page] == UNREACHED:
            continue
        nearer: set[int] = set()
        for source in sources:
            if source.pages[0] == HOME:
                nearer = {HOME}
                break
            nearer.update(linker for linker in source.pages[:20] if depths[linker] < depths[page])
        if navigation.site.pages[page].is_file and nearer:
            yield Edge(page, min(nearer), 1, "file")
        elif len(nearer) == 1:
            yield Edge(page, min(nearer), 1, HOME in nearer)

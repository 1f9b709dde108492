"""Which page links to which."""

from collections.abc import Iterable
from itertools import chain

from msgspec import Struct


class LinkGraph(Struct, gc=False):
    """Pages are numbered as in `urls`. A menu's targets are one group, held once however many pages show it."""

    urls: list[str]
    groups: list[tuple[int, ...]]  # the pages that each group leads to
    shown: list[tuple[int, ...]]  # the groups that each page shows

    def targets(self, page: int) -> list[int]:
        """The site's other pages that `page` links to, each once, in the page's order."""
        linked = dict.fromkeys(chain.from_iterable(self.groups[group] for group in self.shown[page]))
        linked.pop(page, None)
        return list(linked)

    @classmethod
    def of_all(cls, graphs: Iterable["LinkGraph"]) -> "LinkGraph":
        """Side by side, with no link from one to another."""
        whole = cls([], [], [])
        for graph in graphs:
            pages, groups = len(whole.urls), len(whole.groups)
            whole.urls += graph.urls
            whole.groups += (tuple(pages + target for target in group) for group in graph.groups)
            whole.shown += (tuple(groups + group for group in shown) for shown in graph.shown)
        return whole

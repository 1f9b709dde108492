"""Which page links to which."""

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

"""What ties a page to a parent on another host."""

from collections.abc import Mapping
from typing import NamedTuple

from msgspec import Struct

from cala_core.model.tree import Hierarchy
from cala_core.site import Site
from cala_core.site.template import Role

# The witnesses that speak across hosts, the weightiest first. These confidences are reasoned, not fitted.
CONFIDENCES = {
    "declared": 0.95,
    "trail": 0.95,
    "main menu": 0.9,
    "client menu": 0.9,
    "nested list": 0.8,
    "local menu": 0.8,
    "list page": 0.8,
    "site-wide link": 0.6,
    "link": 0.4,
}


class MinedHost(NamedTuple):
    site: Site
    tree: Hierarchy
    roles: Mapping[str, Role]


class Tie(Struct, frozen=True, gc=False):
    child: str
    parent: str  # a URL, as it is linked
    witness: str
    label: str = ""  # what it calls the child
    merit: tuple[int, ...] = ()  # among the ties of its witness, the least first
    headings: tuple[str, ...] = ()  # that stand between parent and child, and have no page
    neighbours: tuple[str, ...] = ()  # the pages that its menu or list shows, in order
    above: str = ""  # the step before the parent in its trail

    @property
    def is_stated(self) -> bool:
        """Whether the child's own host names this parent."""
        return self.witness in ("declared", "trail")

    @property
    def rank(self) -> tuple[int, ...]:
        return list(CONFIDENCES).index(self.witness), *self.merit

"""What a witness hands in."""

from collections.abc import Hashable

from msgspec import Struct


class Edge(Struct, gc=False):
    """A proposed parent for a page."""

    child: int
    parent: int
    strength: float  # from 0 to 1: how plainly this witness shows it
    source: Hashable = None  # the menu, list or slot that shows it; a source is trusted as far as others bear it out
    headings: tuple[str, ...] = ()  # that stand between parent and child, and have no page
    label: str = ""  # what the source calls the child
    region: str = ""  # where a list stands on the parent's page
    among: int = 0  # how long that list is

"""What a detector offers: ways to read a part of the template, each with the edges that it would mean."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from functools import lru_cache
from typing import NamedTuple

from msgspec import Struct


class Edge(Struct, gc=False):
    """A proposed parent for a page."""

    child: int
    parent: int
    strength: float = 1  # less where its reading shows it less plainly than its other edges
    headings: tuple[str, ...] = ()  # that stand between parent and child, and have no page
    label: str = ""  # what the navigation calls the child


class Reading(Struct, eq=False, gc=False):
    kind: str  # one of `KINDS`
    region: str  # the readings of one kind and region are judged together
    edges: list[Edge]
    features: dict[str, float] = {}  # `weights.toml` weighs them
    element: Hashable = None  # the readings of one element exclude one another
    is_given: bool = False  # by the owner
    # Inference fills in the rest. A chance is the share of its edges that are right; what is left is "no navigation".
    name: str = ""
    log_odds: float = 0  # by its own features
    impression: float = 0  # its chance by those
    standing: dict[str, float] = {}  # its features among the other readings
    belief: float = 0  # its chance by those


class Kind(NamedTuple):
    witness: str
    wording: str  # a part of its readings' names, by which owners have judged them: don't change it
    skips_levels: bool = False  # what it names may be a higher ancestor


KINDS = {
    "trail": Kind("trail", "a trail that ends at the page"),
    "section trail": Kind("trail", "a trail that ends at the page's section"),
    "shell trail": Kind("trail", "a trail whose last step is an empty shell"),
    "bare trail": Kind("trail", "a trail that shows only the home page", skips_levels=True),
    "declared trail": Kind("declared", "a declared trail"),
    "declared top": Kind("declared", "a declared trail that shows only the home page", skips_levels=True),
    "declared up": Kind("declared", "a declared link up"),
    "submenu": Kind("client menu", "a menu with submenus"),
    "opened menu": Kind("server menu", "a menu that opens along the path"),
    "main menu": Kind("main menu", "the main menu"),
    "utility bar": Kind("site-wide link", "a utility bar or footer", skips_levels=True),
    "local menu": Kind("local menu", "the menu of a section"),
    "menu of siblings": Kind("local menu", "a menu of siblings"),
    "highlight": Kind("active item", "a menu that highlights the page's section", skips_levels=True),
    "contents": Kind("nested list", "a table of contents"),
    "list": Kind("list page", "a page's list of its children", skips_levels=True),
    "up link": Kind("up link", "a link up", skips_levels=True),
    "chain": Kind("sequence", "previous and next links"),
    "folder": Kind("folder", "the folders of URLs", skips_levels=True),
    "lone link": Kind("link", "the only link that leads to it", skips_levels=True),
    "peers": Kind("peer", "the pages of its kind", skips_levels=True),
}


@lru_cache(maxsize=4096)
def name_of(kind: str, region: str, is_given: bool) -> str:
    """What a reading is and where it stands, as in "the main menu (nav.top ul)". Many may share a name."""
    steps = [step.partition(":")[0] for step in region.partition("body ")[2].split()]
    named = [step for step in steps if "." in step or "#" in step] or steps
    where = "as given in cala.toml" if is_given else " ".join(named[-2:]).strip()
    return KINDS[kind].wording + (f" ({where})" if where else "")


def by_parent(edges: Iterable[Edge]) -> dict[int, list[Edge]]:
    """One element may be right about some parents and wrong about others, so each gets a reading of its own."""
    groups: dict[int, list[Edge]] = defaultdict(list)
    for edge in edges:
        groups[edge.parent].append(edge)
    return groups


def share(values: Iterable[float]) -> float:
    listed = list(values)
    return sum(listed) / len(listed) if listed else 0

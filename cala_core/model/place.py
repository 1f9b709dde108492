"""A page's place in its site, as other people's code reads it: in a cluster's documents, and on their own hits."""

from typing import Any

from msgspec import Struct, field

from cala_core.model.fields import PUBLIC_NAMES, PageFields, Values
from cala_core.model.tree import Hierarchy, Node
from cala_core.search.results import Crumb, PageLink, Placement


class Place(Struct, gc=False):
    url: str
    title: str
    site: str
    parent: str | None  # the nearest ancestor that is a page
    depth: int  # the number of ancestors
    ancestors: list[Crumb]  # root first
    children: list[PageLink]  # as `linked_children` has them
    child_count: int  # more than `children` lists, where that was cut short
    url_class: str | None = field(name="class")
    date: str | None = None
    kind: str | None = None
    image: str | None = None
    fields: Values = {}
    file_type: str | None = None
    file_size: int | None = None

    @classmethod
    def of(cls, page: Placement) -> "Place":
        children = [PageLink(child.url, child.title) for child in page.children]
        trail = page.ancestors
        return cls(
            page.url,
            page.title,
            page.site,
            _parent(trail),
            len(trail),
            trail,
            children,
            page.child_count,
            page.url_class,
            **facts_of(page),
        )

    @classmethod
    def within(cls, site: str, tree: Hierarchy, page: Node, most_children: int | None = None) -> "Place":
        trail = [Crumb(step.url, step.name, step.key) for step in tree.ancestors(page)]
        below = linked_children(tree, page)
        children = [PageLink(child.key, child.name) for child in below[:most_children]]
        place = page.key, page.title, site, _parent(trail), len(trail), trail, children, len(below), page.url_class
        return cls(*place, **facts_of(page))


_FACTS = [name for name in PUBLIC_NAMES if name in Place.__struct_fields__ and name != "url_class"]


def facts_of(page: PageFields | Place) -> dict[str, Any]:
    """Its date, kind, picture and the like."""
    return {name: getattr(page, name) for name in _FACTS}


def linked_children(tree: Hierarchy, page: Node) -> list[Node]:
    """Those that can be found: in the site's order, or the newest first where most are dated."""
    children = [child for child in tree.child_pages(page) if child.indexed]
    is_by_date = are_dated(children) and not page.keeps_order
    return sorted(children, key=lambda child: child.date or "", reverse=True) if is_by_date else children


def are_dated(pages: list[Node]) -> bool:
    return 2 * sum(bool(page.date) for page in pages) > len(pages)


def _parent(trail: list[Crumb]) -> str | None:
    return next((step.url for step in reversed(trail) if step.url), None)

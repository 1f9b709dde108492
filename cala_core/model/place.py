"""A page's place in its site, as other people's code reads it: in a cluster's documents, and on their own hits."""

from msgspec import Struct, field

from cala_core.model.tree import Hierarchy, Node
from cala_core.search.results import Crumb, PageLink, Placement


class Place(Struct, gc=False):
    url: str
    title: str
    site: str
    parent: str | None  # the nearest ancestor that is a page
    depth: int  # the number of ancestors
    ancestors: list[Crumb]  # root first
    children: list[PageLink]  # in the site's order
    child_count: int  # more than `children` lists, where that was cut short
    url_class: str | None = field(name="class")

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
        )

    @classmethod
    def within(cls, site: str, tree: Hierarchy, page: Node, most_children: int | None = None) -> "Place":
        trail = [Crumb(step.url, step.name, step.key) for step in tree.ancestors(page)]
        below = [child for child in tree.child_pages(page) if child.indexed]
        children = [PageLink(child.key, child.name) for child in below[:most_children]]
        return cls(page.key, page.title, site, _parent(trail), len(trail), trail, children, len(below), page.url_class)


def _parent(trail: list[Crumb]) -> str | None:
    return next((step.url for step in reversed(trail) if step.url), None)

"""A page's own content, and the sections that it is in, in the forms that other engines and assistants take."""

from collections.abc import Iterable
from itertools import accumulate, pairwise

from cala_core.model.document import Section
from cala_core.model.tree import Hierarchy, Node
from cala_core.search.indexing.records import PageText

FACET_LEVELS = tuple(f"lvl{level}" for level in range(8))
_SEPARATOR = " > "


def sections_of(text: PageText) -> list[Section]:
    """The sections that have any words. Each line is a paragraph, list item or cell, with single spaces."""
    sections = []
    for (start, end), anchor in zip(pairwise(text.starts), text.anchors, strict=False):
        heading, *lines = (" ".join(line.split()) for line in text.raw[start + 1 : end].decode().split("\n"))
        if heading or any(lines):
            sections.append(Section(heading, anchor, "\n".join(filter(None, lines))))
    return sections


def joined(sections: Iterable[Section]) -> str:
    """Each heading has a line, after an empty one."""
    return "\n\n".join(f"{section.heading}\n{section.text}".strip() for section in sections)


def section_facets(tree: Hierarchy, page: Node) -> dict[str, str]:
    """As InstantSearch takes a hierarchy: `{"lvl0": "Roads", "lvl1": "Roads > Parking"}`.

    The home page is no section. A page with children is in its own.
    """
    page = tree.nodes[page.continues or page.key]
    steps = [*tree.ancestors(page), page] if page.children else tree.ancestors(page)
    names = (step.name.replace(">", "›") for step in steps if step.indexed and step.key != tree.home)
    return dict(zip(FACET_LEVELS, accumulate(names, lambda above, name: above + _SEPARATOR + name), strict=False))

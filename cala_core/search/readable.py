"""A page's own content, and the sections that it is in, in the forms that other engines and assistants take."""

import re
from collections.abc import Iterable
from itertools import accumulate, pairwise

from msgspec import Struct

from cala_core.model.document import Section
from cala_core.model.page import CODE_BREAK
from cala_core.model.tree import Hierarchy, Node
from cala_core.search.indexing.records import PageText

FACET_LEVELS = tuple(f"lvl{level}" for level in range(8))
_SEPARATOR = " > "
_WORD = re.compile(r"[^\s!-/:-@\[-`{-~、。]+")  # `\w` would break words at their combining marks


class Readable(Struct):
    """Of a page that asks not to be quoted there is only `unquoted`: its words in alphabetical order, to find it by."""

    description: str
    sections: list[Section]  # those that have any words
    nosnippet: bool = False
    unquoted: str = ""


def readable(text: PageText) -> Readable:
    if text.nosnippet:
        words = set(_WORD.findall(f"{text.description} {text.raw.decode()}".lower()))
        return Readable("", [], nosnippet=True, unquoted=" ".join(sorted(words)))
    sections = []
    for (start, end), anchor in zip(pairwise(text.starts), text.anchors, strict=False):
        heading, *lines = map(_tidied, text.raw[start + 1 : end].decode().split("\n"))
        if heading or any(lines):
            sections.append(Section(heading, anchor, "\n".join(filter(None, lines))))
    return Readable(text.description, sections)


def _tidied(line: str) -> str:
    """A block of code keeps its lines and their indentation."""
    return line.replace(CODE_BREAK, "\n") if CODE_BREAK in line else " ".join(line.split())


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

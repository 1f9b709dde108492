"""The simplified DOM (Keller §5.3.1, §6.2.3.3).

Only the ancestors of links are visited, and an element with one such child is passed through. Where the tree branches,
the links that meet there form a group. A group that follows an item of a menu is that item's submenu.
"""

import re

from lxml.etree import _Element as Element

from cala_core.extract.anchors import Anchor, label_of, url_of
from cala_core.extract.grouping import INLINE, RUNNING_TEXT, AnchorGroup, Part, arrange_item, join, nest, separate
from cala_core.extract.limits import MAX_NESTING, TOO_DEEP, PageRefused
from cala_core.model.selector_paths import step

_LISTS = frozenset({"ul", "ol", "dl", "menu"})
_NO_HEADING = frozenset("form head img input noscript pre script select style svg template".split())  # noqa: SIM905
_LONGEST_HEADING = 60
_MOST_UNLINKED_ITEMS = 12  # more than this and the element is text with some links, not a menu with some headings
_MOST_COLUMNS = 12
_FEW_CHILDREN = 3  # a label with an icon and a badge, or two steps and their separator
_WORD = re.compile(r"\w")
_IN_A_LINE = INLINE | {"img", "svg"}
_ARROWS, _BULLETS = "›»>＞→/", "|·•"
_LAST_STEP = re.compile(rf"(?P<separator>[{_ARROWS}{_BULLETS}]+) ?(?P<label>(?:[^{_ARROWS}{_BULLETS}]|\b/\b)+)")


def find_groups(top: Element, anchors: dict[Element, Anchor]) -> list[AnchorGroup]:
    """In the page's order. Paths begin at `top`."""
    groups = separate(top, "", _Simplifier(anchors).visit(top, "", 0)) if anchors else []
    return [group for group in groups if any(map(url_of, group.entries))]


class _Simplifier:
    def __init__(self, anchors: dict[Element, Anchor]) -> None:
        self._anchors = anchors
        self._linked_children: dict[Element, list[Element]] = {}
        linked_children = self._linked_children
        for element in anchors:
            while (parent := element.getparent()) is not None:
                if parent in linked_children:
                    linked_children[parent].append(element)
                    break
                linked_children[parent] = [element]
                if parent in anchors:
                    break
                element = parent

    def visit(self, element: Element, path: str, nesting: int) -> list[Part]:
        if nesting > MAX_NESTING:
            raise PageRefused(TOO_DEEP)
        tag: str = element.tag  # type: ignore[assignment]  # comments are not parsed
        path += step(tag, element.get(b"class"), element.get(b"id"))
        if tag == "td" and (row := element.getparent()) is not None and len(row) <= _MOST_COLUMNS:
            path += f":{row.index(element)}"  # a column has a meaning of its own, as a class would give it
        parts: list[Part] = []
        if entry := self._anchors.get(element):
            entry.path = path
            if entry.long_list:
                return [[AnchorGroup(element, path, [entry])]]
            parts.append(entry)
        linked = self._linked_children.get(element)
        if not linked:
            return parts
        is_list = tag in _LISTS
        unlinked = len(element) - len(linked)
        with_unlinked = 0 < unlinked <= _MOST_UNLINKED_ITEMS and (is_list or _may_be_a_bar(element, linked))
        for child in element if with_unlinked else linked:
            if with_unlinked and child not in self._linked_children and child not in self._anchors:
                if heading := _heading(child, path):
                    parts.append(heading)
                continue
            below = self.visit(child, path, nesting + 1)
            if (
                not with_unlinked
                and not parts
                and below
                and type(below[0]) is list
                and (heading := _heading_of(child, path))
            ):
                parts.append(heading)
            parts += below
        if not parts:
            return parts
        if isinstance(last := parts[-1], Anchor) and last.url and (label := _last_step(linked)):
            parts.append(Anchor(element, "", label, path=last.path))
        if is_list:
            return [nest(element, path, parts)]
        if len(parts) == 1:
            return parts
        if tag == "li":
            return arrange_item(parts, path)
        return parts if len(linked) == 1 else join(element, path, parts)


def _step_of(element: Element) -> str:
    return step(str(element.tag), element.get("class"), element.get("id"))


def _may_be_a_bar(element: Element, linked: list[Element]) -> bool:
    """Whether the children without links could be entries too: the current page, say, in a bar or a trail.

    <div><a href="/">Home</a> <span>›</span> <strong>Tea</strong></div>
    """
    if element.tag in RUNNING_TEXT or element.tag == "li":
        return False
    return len(linked) > 1 or (
        len(element) <= _FEW_CHILDREN
        and linked[0].tag == "a"
        and element[-1].tag in INLINE
        and element[0].tag in INLINE
    )


def _last_step(linked: list[Element]) -> str:
    """A trail may end in plain text, after an arrow or after whatever separates its links.

    <div><a href="/">Home</a> › <a href="/press/">Press</a> › Releases</div>
    """
    found = _LAST_STEP.fullmatch(_line_after(linked[-1]))
    if not found or len(label := found["label"]) > _LONGEST_HEADING or not _WORD.search(label):
        return ""
    separator = found["separator"]
    is_step = separator[-1] in _ARROWS or (len(linked) > 1 and separator == _line_after(linked[-2], linked[-1]))
    return label if is_step else ""


def _line_after(element: Element, end: Element | None = None) -> str:
    """The text up to its sibling `end`, with a bullet for an icon. Empty if that is more than a part of a line."""
    text, count = element.tail or "", 0
    while (sibling := element.getnext()) is not None and sibling is not end:
        if sibling.tag not in _IN_A_LINE or (count := count + 1) > _FEW_CHILDREN:
            return ""
        text += (label_of(sibling) or "•") + (sibling.tail or "")
        element = sibling
    return " ".join(text.split())


def _heading(element: Element, parent_path: str) -> Anchor | None:
    """An element without links as an entry, if it reads like one."""
    if element.tag in _NO_HEADING or len(element) > _FEW_CHILDREN:
        return None
    if element.tag == "p" and (element.text or "").endswith("."):
        return None
    text = label_of(element)
    if len(text) > _LONGEST_HEADING or not _WORD.search(text) or _has_link(element):
        return None
    path = parent_path + _step_of(element)
    if element.tag == "tr":
        element = element[0] if len(element) else element
        path += _step_of(element)
    return Anchor(element, "", text, path=path)


def _has_link(element: Element) -> bool:
    return (len(element) > 0 or element.tag == "a") and any(anchor.get("href") for anchor in element.iter("a"))


def _heading_of(container: Element, parent_path: str) -> Anchor | None:
    """The short text that stands just before a container of links.

    <h3>Services</h3> <ul><li><a href="/bins">Bins</a> ...
    """
    for count, before in enumerate(container.itersiblings(preceding=True)):
        if (heading := _heading(before, parent_path)) or count == 2:
            return heading
    parent = container.getparent()
    if parent is None or parent.tag != "li":
        return None
    text = " ".join((parent.text or "").split())
    return Anchor(parent, "", text, path=parent_path) if _WORD.search(text) and len(text) <= _LONGEST_HEADING else None

"""Link blocks from the simplified DOM (Keller §5.3.1, §6.2.3.3).

Only the ancestors of links are visited, and an element with one such child is passed through. Where the tree
branches, the links that meet there form a block. A block that follows an item of a menu is that item's submenu, and
becomes part of the menu's block, one level deeper.
"""

import re
from collections import Counter
from functools import lru_cache

from lxml import etree
from msgspec import Struct

from cala_core.extract.anchors import Entry
from cala_core.extract.limits import MAX_NESTING, TOO_DEEP, PageRefused
from cala_core.page import PROSE, Block, Link, pack

Element = etree._Element

_LISTS = frozenset({"ul", "ol", "dl", "menu"})
_RUNNING_TEXT = frozenset({"p", "pre", "code", "body", "html"})
_NO_HEADING = frozenset({"script", "style", "svg", "select", "form", "noscript", "template", "p", "pre"})
_LONGEST_HEADING = 60
_MOST_UNLINKED_ITEMS = 12  # more than this and the element is text with some links, not a menu with some headings
_LONG_LIST = 40
_MOST_COLUMNS = 12
_WORD = re.compile(r"\w")
_CLASSES_AND_ID = re.compile(r"[.#:]\S*")


class _Group(Struct, gc=False):
    element: Element
    path: str
    entries: list[Entry]
    heading: str = ""


# What an element hands to its parent: links that are still alone, and runs of groups that may yet become a submenu.
_Part = Entry | list[_Group]


class FoundBlock(Struct, gc=False):
    block: Block
    element: Element
    entries: list[Entry]


def find_blocks(root: Element, anchors: dict[Element, Entry]) -> list[FoundBlock]:
    if not anchors:
        return []
    parts = _Simplifier(anchors).visit(root, "", 0)
    groups = _separate(root, "", parts)
    groups.sort(key=lambda group: group.entries[0].position)
    return [_finish(group) for group in groups if any(entry.url for entry in group.entries)]


class _Simplifier:
    def __init__(self, anchors: dict[Element, Entry]) -> None:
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

    def visit(self, element: Element, path: str, nesting: int) -> list[_Part]:
        if nesting > MAX_NESTING:
            raise PageRefused(TOO_DEEP)
        tag = element.tag
        path += _selector(tag, element.get("class"), element.get("id"))
        if tag == "td" and (row := element.getparent()) is not None and len(row) <= _MOST_COLUMNS:
            path += f":{row.index(element)}"  # a column has a meaning of its own, as a class would give it
        parts: list[_Part] = []
        if entry := self._anchors.get(element):
            entry.path = path
            parts.append(entry)
        linked = self._linked_children.get(element)
        if not linked:
            return parts
        is_list = tag in _LISTS
        unlinked = len(element) - len(linked)
        may_have_unlinked_items = is_list or (len(linked) > 1 and tag not in _RUNNING_TEXT and tag != "li")
        with_unlinked = may_have_unlinked_items and 0 < unlinked <= _MOST_UNLINKED_ITEMS
        for child in element if with_unlinked else linked:
            if with_unlinked and child not in self._linked_children and child not in self._anchors:
                if heading := _heading(child, path):
                    parts.append(heading)
                continue
            below = self.visit(child, path, nesting + 1)
            if not with_unlinked and not parts and type(below[0]) is list and (heading := _heading_of(child, path)):
                parts.append(heading)
            parts += below
        if is_list:
            return [_nest(element, path, parts)]
        if len(parts) == 1:
            return parts
        if tag == "li":
            return _item(parts)
        return parts if len(linked) == 1 else _join(element, path, parts)


@lru_cache(maxsize=1 << 14)
def _selector(tag: str, classes: str | None, identifier: str | None) -> str:
    if tag == "html":
        return ""
    tokens = [f".{name}" for name in (classes or "").split()] + [f"#{name}" for name in (identifier or "").split()]
    return f" {tag}{''.join(tokens)}"


@lru_cache(maxsize=1 << 14)
def _tags(path: str) -> str:
    return _CLASSES_AND_ID.sub("", path)


def _heading(element: Element, parent_path: str) -> Entry | None:
    """An element without links as an entry, if it reads like one."""
    if element.tag in _NO_HEADING or len(element) > 3:
        return None
    text = " ".join(etree.tostring(element, method="text", encoding="unicode", with_tail=False).split())
    if len(text) > _LONGEST_HEADING or not _WORD.search(text) or any(a.get("href") for a in element.iter("a")):
        return None
    return Entry(element, "", text, path=parent_path + _selector(element.tag, element.get("class"), element.get("id")))


def _heading_of(container: Element, parent_path: str) -> Entry | None:
    """The short text that stands just before a container of links."""
    for count, before in enumerate(container.itersiblings(preceding=True)):
        if (heading := _heading(before, parent_path)) or count == 2:
            return heading
    parent = container.getparent()
    if parent is None or parent.tag != "li":
        return None
    text = " ".join((parent.text or "").split())
    return Entry(parent, "", text, path=parent_path) if _WORD.search(text) and len(text) <= _LONGEST_HEADING else None


def _item(parts: list[_Part]) -> list[_Part]:
    """Put a list item's head last among its lone entries, so that the item's submenu hangs from it."""
    lone = [part for part in parts if isinstance(part, Entry)]
    if not lone or not isinstance(parts[0], Entry):
        return parts
    head = next((entry for entry in lone if entry.url), lone[0]) if parts[0].label == "" else parts[0]
    if not head.url and len(lone) > 1 and isinstance(parts[1], Entry) and parts[1].label == head.label:
        head = parts[1]
    before = parts[: parts.index(head)]
    beside: list[_Part] = []
    below: list[_Group] = []
    for part in parts[len(before) + 1 :]:
        if not isinstance(part, Entry):
            below += part
        elif part.url != head.url and part.path.count(" ") > head.path.count(" ") and not part.lead:
            below.append(_Group(part.element, part.path, [part]))
        elif part.url:
            beside.append(part)
    return [*before, head, below, *beside] if below else [*before, head, *beside]


def _join(element: Element, path: str, parts: list[_Part]) -> list[_Part]:
    """Decide what an element that is no list makes of the parts that meet in it."""
    lone = [part for part in parts if isinstance(part, Entry)]
    links = [entry for entry in lone if entry.url]
    if len(lone) == len(parts):
        head, last = lone[0], lone[-1]
        if len(lone) == 2 and _is_bare(head) and _is_bare(last) and _is_recursion(head.path, last.path, path):
            return [head, [_Group(last.element, last.path, [last])]]
    elif len(lone) == 1 and parts[0] is lone[0] and _is_bare(lone[0]):
        return parts  # a head and its submenu, if the parent has more such items
    elif len(links) > 1 and _is_menu(parts, links):
        return [_nest(element, path, parts)]
    return [_separate(element, path, parts)]


def _is_bare(entry: Entry) -> bool:
    return not entry.lead and " p" not in _tags(entry.path)[-5:]


def _is_recursion(head: str, other: str, parent_path: str) -> bool:
    """Whether `other` is wrapped as `head` is, inside a container of its own: a submenu of one item."""
    head, other = _tags(head[len(parent_path) :]), _tags(other[len(parent_path) :])
    return other.startswith(" div") and other.endswith(head) and other != head


def _is_menu(parts: list[_Part], links: list[Entry]) -> bool:
    """Whether the lone links are alike, as items are, and the groups between them hold no running text."""
    if not all(map(_is_bare, links)):
        return False
    depths = Counter(entry.path.count(" ") for entry in links)
    if max(depths.values()) < max(2, len(links) * 0.6):
        return False
    groups = (group for part in parts if not isinstance(part, Entry) for group in part)
    return not any(entry.lead == PROSE for group in groups for entry in group.entries)


def _nest(element: Element, path: str, parts: list[_Part]) -> list[_Group]:
    """One group of all the parts, each run of groups below the entry before it."""
    entries: list[Entry] = []
    has_head = False
    for part in parts:
        if isinstance(part, Entry):
            entries.append(part)
            has_head = True
            continue
        for group in part:
            if group.heading:
                entries.append(Entry(group.element, "", group.heading, path=group.path, depth=int(has_head)))
            if deeper := has_head + bool(group.heading):
                for entry in group.entries:
                    entry.depth += deeper
            entries += group.entries
    _number_headings(entries)
    return [_Group(element, path, entries)]


def _separate(element: Element, path: str, parts: list[_Part]) -> list[_Group]:
    """Keep groups apart, naming each by the heading before it. The lone links form one more."""
    groups: list[_Group] = []
    lone: list[Entry] = []
    for number, part in enumerate(parts):
        if isinstance(part, Entry):
            if not lone:
                groups.append(_Group(element, path, lone))
            lone.append(part)
            continue
        if number and lone and parts[number - 1] is lone[-1] and not lone[-1].url:
            heading = lone.pop().label
            part[0].heading = part[0].heading or heading
            if not lone:
                groups.pop()
        groups += part
    _number_headings(lone)
    return groups


def _number_headings(entries: list[Entry]) -> None:
    """Give a leading heading the position of the first link, by which blocks are ordered."""
    if entries and not entries[0].url:
        entries[0].position = next((entry.position for entry in entries if entry.url), 0)


def _finish(group: _Group) -> FoundBlock:
    entries = group.entries
    links = [Link(e.url, e.label, e.depth, e.element.get("rel", ""), e.lead) for e in entries]
    paths: dict[str, int] = {}
    styles = [paths.setdefault(entry.path, len(paths)) for entry in entries]
    block = Block(
        path=group.path[1:],
        packed=pack(links),
        styles=tuple(path[len(group.path) :] for path in paths),
        styled=pack(styles) if len(paths) > 1 else b"",
        heading=group.heading,
        in_text=len(entries) < _LONG_LIST or not _holds_only(group.element, entries),
    )
    return FoundBlock(block, group.element, entries)


def _holds_only(element: Element, entries: list[Entry]) -> bool:
    text = etree.tostring(element, method="text", encoding="unicode", with_tail=False)
    return "".join(text.split()) == "".join(entry.label for entry in entries).replace(" ", "")

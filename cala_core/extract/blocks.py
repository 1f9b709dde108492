"""Link blocks from the simplified DOM (Keller §5.3.1, §6.2.3.3).

Only the ancestors of links are visited, and an element with one such child is passed through. Where the tree
branches, the links that meet there form a block. A block that follows an item of a menu is that item's submenu, and
becomes part of the menu's block, one level deeper.
"""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

from lxml import etree
from msgspec import Struct

from cala_core.extract.anchors import Entry, label_of
from cala_core.extract.limits import MAX_NESTING, TOO_DEEP, PageRefused
from cala_core.page import PROSE, Block, Link, pack

Element = etree._Element

_LISTS = frozenset({"ul", "ol", "dl", "menu"})
_RUNNING_TEXT = frozenset({"p", "pre", "code", "body", "html"})
_INLINE = frozenset(
    {
        "a",
        "area",
        "b",
        "bdi",
        "button",
        "code",
        "em",
        "font",
        "i",
        "label",
        "nobr",
        "small",
        "span",
        "strong",
        "sub",
        "sup",
        "tt",
        "u",
    }
)
_NO_HEADING = frozenset(
    {"head", "img", "input", "script", "style", "svg", "select", "form", "noscript", "template", "pre"}
)
_LONGEST_HEADING = 60
_MOST_UNLINKED_ITEMS = 12  # more than this and the element is text with some links, not a menu with some headings
_DEEPEST_SUBMENU = 4  # elements below the menu
_LONG_LIST = 40
_MOST_COLUMNS = 12
_WORD = re.compile(r"\w")
_CLASS = re.compile(r"\.[^.#:\s]+")
_LEVEL_CLASS = re.compile(r"\.(?:[^.#\s]*[-_])?(?:level|lvl|depth|indent|tier)[-_]?(\d)(?!\d)", re.IGNORECASE)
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
        if is_list:
            return [_nest(element, path, parts)]
        if len(parts) == 1:
            return parts
        if tag == "li":
            return _item(parts, path)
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


def _may_be_a_bar(element: Element, linked: list[Element]) -> bool:
    """Whether the children without links could be entries too: the current page, say, in a bar or a trail."""
    if element.tag in _RUNNING_TEXT or element.tag == "li":
        return False
    return len(linked) > 1 or (
        len(element) <= 3 and linked[0].tag == "a" and element[-1].tag in _INLINE and element[0].tag in _INLINE
    )


def _heading(element: Element, parent_path: str) -> Entry | None:
    """An element without links as an entry, if it reads like one."""
    if element.tag in _NO_HEADING or len(element) > 3 or (element.tag == "p" and (element.text or "").endswith(".")):
        return None
    text = label_of(element)
    if len(text) > _LONGEST_HEADING or not _WORD.search(text) or any(a.get("href") for a in element.iter("a")):
        return None
    path = parent_path + _selector(element.tag, element.get("class"), element.get("id"))
    if element.tag == "tr":
        element = element[0] if len(element) else element
        path += _selector(element.tag, element.get("class"), element.get("id"))
    return Entry(element, "", text, path=path)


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


def _item(parts: list[_Part], path: str) -> list[_Part]:
    """Arrange a list item so that its submenu, and nothing else in it, hangs from its head."""
    first = parts[0]
    if not isinstance(first, Entry):
        return parts
    # An icon may come before the item's link, and so may a toggle with the same words.
    second = parts[1]
    skips = isinstance(second, Entry) and second.url and (not first.label or second.label == first.label)
    head = second if skips and isinstance(second, Entry) else first
    beside: list[_Part] = []
    below: list[_Group] = []
    for part in parts[1 + (head is second) :]:
        if not isinstance(part, Entry):
            for group in part:
                if " tr" in head.path[len(path) :] or group.element.tag == "tr":
                    beside += group.entries
                else:
                    below.append(group)
        elif part.url != head.url and part.is_bare and _is_recursion(head.path, part.path, path):
            below.append(_Group(part.element, part.path, [part]))
        elif part.url:
            beside.append(part)
    return [*([first] if head is second and first.url else []), head, *([below] if below else []), *beside]


def _join(element: Element, path: str, parts: list[_Part]) -> list[_Part]:
    """Decide what an element that is no list makes of the parts that meet in it."""
    lone = [part for part in parts if isinstance(part, Entry)]
    links = [entry for entry in lone if entry.url]
    if len(lone) == len(parts):
        if len(links) == 1 and len(lone) <= 2 and element.tag in _INLINE:
            return [links[0]]
        head, last = lone[0], lone[-1]
        if len(lone) == 2 and head.is_bare and last.is_bare and _is_recursion(head.path, last.path, path):
            return [head, [_Group(last.element, last.path, [last])]]
    elif len(lone) == 1 and parts[0] is lone[0] and lone[0].is_bare:
        return parts  # a head and its submenu, if the parent has more such items
    else:
        parts = [part for segment in _segments(parts, path) for part in _as_menu(element, path, segment)]
    return [_separate(element, path, parts)]


def _is_recursion(head: str, other: str, parent_path: str) -> bool:
    """Whether `other` is wrapped as `head` is, inside a container of its own: a submenu of one item."""
    head, other = _tags(head[len(parent_path) :]), _tags(other[len(parent_path) :])
    return other.startswith(" div") and other.endswith(head) and other != head


def _as_menu(element: Element, path: str, parts: list[_Part]) -> list[_Part]:
    """Nest entries of one kind with the groups between them, unless that would swallow text or a page's layout."""
    lone = [part for part in parts if isinstance(part, Entry)]
    if element.tag in _RUNNING_TEXT or len(lone) in (0, len(parts)) or not all(entry.is_bare for entry in lone):
        return parts
    strays = _strays(element, path, parts)
    menu = [part for part in parts if not any(part is stray for stray in strays)]
    submenus = [
        (head, run) for head, run in pairwise(menu) if isinstance(head, Entry) and isinstance(run, list) and run
    ]
    links = [entry for entry in lone if entry.url]
    if not submenus or not links or not all(_is_item(head, run, links, len(submenus), path) for head, run in submenus):
        return parts
    for group in (group for part in menu if isinstance(part, list) for group in part):
        way = group.path[len(path) :]
        if way.count(" ") > _DEEPEST_SUBMENU or " tr" in way or any(entry.lead == PROSE for entry in group.entries):
            return parts
    return [_nest(element, path, menu), *strays]


def _is_item(head: Entry, run: list[_Group], links: list[Entry], submenus: int, path: str) -> bool:
    """Whether the entry before a group is one of several alike. A logo, a basket or a toggle is one of a kind."""
    if not head.url:
        return len(links) > 1 or submenus > 1
    own = head.path.rpartition(" ")[2]
    if "." in own and own == run[0].entries[0].path.rpartition(" ")[2]:
        return True
    classes = set(_CLASS.findall(head.path, len(path)))
    peers = (set(_CLASS.findall(link.path, len(path))) for link in links if link is not head)
    return submenus > 1 or any(not classes or not peer or classes & peer for peer in peers)


def _strays(element: Element, path: str, parts: list[_Part]) -> list[list[_Group]]:
    """The groups that share a menu's container but are no submenu: records beside it, or a footer's small print."""
    wrapped, beside, strays = [], [], []
    head = None
    for before, part in pairwise([None, *parts]):
        if isinstance(part, Entry):
            head = part
        elif part and head and _branch(head.element, element) is _branch(part[0].element, element):
            wrapped.append(part)
        elif part and head and before is head and _first_step(head.path, path) != _first_step(part[0].path, path):
            beside.append(part)
        else:
            strays.append(part)
    return strays + beside if wrapped else strays


def _first_step(path: str, below: str) -> list[str]:
    return path[len(below) :].split()[:1]


def _branch(descendant: Element, element: Element) -> Element:
    """The child of `element` that holds `descendant`."""
    while (parent := descendant.getparent()) is not None and parent is not element:
        descendant = parent
    return descendant


def _segments(parts: Sequence[_Part], path: str) -> list[list[_Part]]:
    """Cut the parts that meet in one element where the entries' wrappers differ, as a logo's and a trail's do."""
    segments: list[list[_Part]] = [[]]
    last_tag, last_classes = None, frozenset[str]()
    for part in parts:
        if isinstance(part, Entry):
            tag, classes = _wrapper(part.path[len(path) :])
            if tag != last_tag or (classes and last_classes and classes.isdisjoint(last_classes)):
                segments.append([])
            last_tag, last_classes = tag, classes
        segments[-1].append(part)
    return segments


@lru_cache(maxsize=1 << 14)
def _wrapper(style: str) -> tuple[str, frozenset[str]]:
    """The tag and classes of an entry's outermost wrapper. Inline elements and cells don't set entries apart."""
    step = style.split()[0] if style else "a"
    tag = _tags(step)
    if tag in _INLINE or (tag in ("td", "tr") and style.count(" ") <= 4):
        return "", frozenset()
    return "div" if tag in ("section", "details") else tag, frozenset(_CLASS.findall(step))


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
    """Keep groups apart, naming each by the heading before it. Lone entries form a group of each kind."""
    groups: list[_Group] = []
    lone: list[Entry] = []
    for number, part in enumerate(parts):
        if isinstance(part, Entry):
            lone.append(part)
            continue
        if lone and parts[number - 1] is lone[-1] and not lone[-1].url:
            heading = lone.pop().label
            if part:
                part[0].heading = part[0].heading or heading
        groups += part
    for segment in _segments(lone, path):
        kind = [entry for entry in segment if isinstance(entry, Entry)]
        if any(entry.url for entry in kind):
            _number_headings(kind)
            is_far = kind[0].path != path and len({entry.element.getparent() for entry in kind}) == 1
            groups.append(_Group(element, _container_of(kind[0].path, path) if is_far else path, kind))
    return sorted(groups, key=lambda group: group.entries[0].position)


def _container_of(link_path: str, at_least: str) -> str:
    """Where the block of a lone link would be if it had company."""
    path = link_path.rpartition(" ")[0]
    while len(path) > len(at_least) and _tags(path.rpartition(" ")[2]) in _INLINE:
        path = path.rpartition(" ")[0]
    return path


def _number_headings(entries: list[Entry]) -> None:
    """Give a leading heading the position of the first link, by which blocks are ordered."""
    if entries and not entries[0].url:
        entries[0].position = next((entry.position for entry in entries if entry.url), 0)


def _finish(group: _Group) -> FoundBlock:
    entries = group.entries
    if len(entries) > 2 and not any(entry.depth for entry in entries):
        _indent(entries, len(group.path))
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


def _indent(entries: list[Entry], start: int) -> None:
    """A flat list may show its levels by numbered classes, or by spaces that don't collapse."""
    levels = [_level_class(entry.path[start:]) for entry in entries]
    if len(set(levels)) == 1 and " t" in entries[0].path[start:]:
        levels = [_leading_spaces(entry) for entry in entries]
    if levels[0] == min(levels) < max(levels):
        for entry, level in zip(entries, levels, strict=True):
            entry.depth = level - levels[0]


@lru_cache(maxsize=1 << 14)
def _level_class(style: str) -> int:
    level = _LEVEL_CLASS.search(style)
    return int(level[1]) if level else 0


def _leading_spaces(entry: Entry) -> int:
    parent = entry.element.getparent() if entry.url else entry.element
    return 0 if parent is None or (parent.text or "").strip() else (parent.text or "").count("\xa0")


def _holds_only(element: Element, entries: list[Entry]) -> bool:
    text = etree.tostring(element, method="text", encoding="unicode", with_tail=False)
    return "".join(text.split()) == "".join(entry.label for entry in entries).replace(" ", "")

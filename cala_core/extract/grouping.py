"""What an element makes of the links and groups that meet in it: one block, a menu with submenus, or several blocks."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import TypeVar

from lxml.etree import _Element as Element
from msgspec import Struct

from cala_core.extract.anchors import Anchor, url_of
from cala_core.model.page import PROSE
from cala_core.model.selector_paths import CLASS, tags_only

RUNNING_TEXT = frozenset({"p", "pre", "code", "body", "html"})
INLINE = frozenset("a area b bdi button code em font i label nobr small span strong sub sup tt u".split())  # noqa: SIM905
_NO_CLASSES = frozenset[str]()
_DEEPEST_SUBMENU = 4  # elements below the menu
_DEEPEST_CELL = 4  # elements from a row or cell to its link; a deeper one holds a page's layout


class AnchorGroup(Struct, gc=False):
    element: Element
    path: str
    entries: list[Anchor]
    heading: str = ""


# What an element hands to its parent: links that are still alone, and runs of groups that may yet become a submenu.
Part = Anchor | list[AnchorGroup]
P = TypeVar("P", bound=Part)


def arrange_item(parts: list[Part], path: str) -> list[Part]:
    """Arrange a list item so that its submenu, and nothing else in it, hangs from its head.

    <li><a href="/tea">Tea</a> <button>Open</button> <ul><li><a href="/green">Green</a></ul></li>
    """
    first = parts[0]
    if not isinstance(first, Anchor):
        return parts
    # An icon may come before the item's link, and so may a toggle with the same words.
    second = parts[1]
    skips = isinstance(second, Anchor) and second.url and (not first.label or second.label == first.label)
    head = second if skips and isinstance(second, Anchor) else first
    beside: list[Part] = []
    below: list[AnchorGroup] = []
    for part in parts[1 + (head is second) :]:
        if not isinstance(part, Anchor):
            for group in part:
                if " tr" in head.path[len(path) :] or group.element.tag == "tr":
                    beside += group.entries
                else:
                    below.append(group)
        elif part.url != head.url and part.is_bare and _is_recursion(head.path, part.path, path):
            below.append(_submenu_of_one(part, path))
        elif part.url:
            beside.append(part)
    return [*([first] if head is second and first.url else []), head, *([below] if below else []), *beside]


def join(element: Element, path: str, parts: list[Part]) -> list[Part]:
    """Decide what an element that is no list makes of the parts that meet in it."""
    lone = [part for part in parts if isinstance(part, Anchor)]
    if len(lone) == len(parts):
        if len(lone) <= 2 and element.tag in INLINE and len(links := list(filter(url_of, lone))) == 1:
            return [links[0]]
        head, last = lone[0], lone[-1]
        if len(lone) == 2 and head.is_bare and last.is_bare and _is_recursion(head.path, last.path, path):
            return [head, [_submenu_of_one(last, path)]]
    elif len(lone) == 1 and parts[0] is lone[0] and lone[0].is_bare:
        return parts  # a head and its submenu, if the parent has more such items
    else:
        parts = [part for segment in _segments(parts, path) for part in _as_menu(element, path, segment)]
    groups = separate(element, path, parts)
    return [groups] if groups else []


def nest(element: Element, path: str, parts: list[Part]) -> list[AnchorGroup]:
    """One group of all the parts, each run of groups below the entry before it."""
    entries: list[Anchor] = []
    has_head = False
    for part in parts:
        if isinstance(part, Anchor):
            entries.append(part)
            has_head = True
            continue
        for group in part:
            if group.heading:
                entries.append(Anchor(group.element, "", group.heading, path=group.path, depth=int(has_head)))
            if deeper := has_head + bool(group.heading):
                for entry in group.entries:
                    entry.depth += deeper
            entries += group.entries
    _number_headings(entries)
    return [AnchorGroup(element, path, entries)]


def separate(element: Element, path: str, parts: list[Part]) -> list[AnchorGroup]:
    """Keep groups apart, naming each by the heading before it. Lone entries form a group of each kind."""
    groups: list[AnchorGroup] = []
    lone: list[Anchor] = []
    for number, part in enumerate(parts):
        if isinstance(part, Anchor):
            lone.append(part)
            continue
        if lone and parts[number - 1] is lone[-1] and not lone[-1].url:
            heading = lone.pop().label
            part[0].heading = part[0].heading or heading
        groups += part
    for kind in _segments(lone, path):
        if any(map(url_of, kind)):
            _number_headings(kind)
            is_far = kind[0].path != path and len({entry.element.getparent() for entry in kind}) == 1
            groups.append(AnchorGroup(element, _container_of(kind[0].path, path) if is_far else path, kind))
    return sorted(groups, key=lambda group: group.entries[0].position) if len(groups) > 1 else groups


def _is_recursion(head: str, other: str, parent_path: str) -> bool:
    """Whether `other` is wrapped as `head` is, inside a container of its own: a submenu of one item.

    <p><a href="/tea">Tea</a></p> <div><p><a href="/green">Green</a></p></div>
    """
    head, other = tags_only(head[len(parent_path) :]), tags_only(other[len(parent_path) :])
    return other.startswith(" div") and other.endswith(head) and other != head


def _submenu_of_one(entry: Anchor, parent_path: str) -> AnchorGroup:
    return AnchorGroup(entry.element, " ".join([parent_path, *_first_step(entry.path, parent_path)]), [entry])


def _as_menu(element: Element, path: str, parts: list[Part]) -> list[Part]:
    """Nest entries of one kind with the groups between them, unless that would swallow text or a page's layout.

    <h4><a href="/tea">Tea</a></h4> <ul>...</ul> <h4><a href="/coffee">Coffee</a></h4> <ul>...</ul>
    """
    lone = [part for part in parts if isinstance(part, Anchor)]
    if element.tag in RUNNING_TEXT or len(lone) in (0, len(parts)) or not all(entry.is_bare for entry in lone):
        return parts
    strays = _strays(element, path, parts)
    menu = [part for part in parts if not any(part is stray for stray in strays)]
    submenus = [(head, run) for head, run in pairwise(menu) if isinstance(head, Anchor) and isinstance(run, list)]
    links = [entry for entry in lone if entry.url]
    if not submenus or not links or not all(_is_item(head, run, links, len(submenus), path) for head, run in submenus):
        return parts
    for group in (group for part in menu if isinstance(part, list) for group in part):
        way = group.path[len(path) :]
        if way.count(" ") > _DEEPEST_SUBMENU or " tr" in way or any(entry.lead == PROSE for entry in group.entries):
            return parts
    return [nest(element, path, menu), *strays]


def _is_item(head: Anchor, run: list[AnchorGroup], links: list[Anchor], submenus: int, path: str) -> bool:
    """Whether the entry before a group is one of several alike. A logo, a basket or a toggle is one of a kind."""
    if not head.url:
        return len(links) > 1 or submenus > 1
    ending = head.path.split()[-2:]
    if "." in ending[-1] and run[0].entries[0].path.split()[-2:] == ending:
        return True
    classes = set(CLASS.findall(head.path, len(path)))
    peers = (set(CLASS.findall(link.path, len(path))) for link in links if link is not head)
    return submenus > 1 or any(not classes or not peer or classes & peer for peer in peers)


def _strays(element: Element, path: str, parts: list[Part]) -> list[list[AnchorGroup]]:
    """The groups that share a menu's container but are no submenu: records beside it, or a footer's small print."""
    wrapped: list[list[AnchorGroup]] = []
    beside: list[list[AnchorGroup]] = []
    strays: list[list[AnchorGroup]] = []
    head = None
    for before, part in zip([None, *parts], parts, strict=False):
        if isinstance(part, Anchor):
            head = part
        elif head and _branch(head.element, element) is _branch(part[0].element, element):
            wrapped.append(part)
        elif head and before is head and _first_step(head.path, path) != _first_step(part[0].path, path):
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


def _segments(parts: Sequence[P], path: str) -> list[list[P]]:
    """Cut the parts that meet in one element where the entries' wrappers differ, as a logo's and a trail's do.

    <div class="logo"><a href="/">Shop</a></div> | <p class="path"><a href="/tea">Tea</a></p>
    """
    segments: list[list[P]] = []
    last_path, last_tag, last_classes = None, None, _NO_CLASSES
    for part in parts:
        if isinstance(part, Anchor) and part.path != last_path:
            tag, classes = _wrapper(part.path[len(path) :])
            if tag != last_tag or (classes and last_classes and classes.isdisjoint(last_classes)):
                segments.append([])
            last_path, last_tag, last_classes = part.path, tag, classes
        elif not segments:
            segments.append([])
        segments[-1].append(part)
    return segments


@lru_cache(maxsize=1 << 14)
def _wrapper(style: str) -> tuple[str, frozenset[str]]:
    """The tag and classes of an entry's outermost wrapper. Inline elements and cells don't set entries apart."""
    step = style.split()[0] if style else "a"
    tag = tags_only(step)
    if tag in INLINE or (tag in ("td", "tr") and style.count(" ") <= _DEEPEST_CELL):
        return "", _NO_CLASSES
    return "div" if tag in ("section", "details") else tag, frozenset(CLASS.findall(step))


def _container_of(link_path: str, at_least: str) -> str:
    """Where the block of a lone link would be if it had company."""
    path = link_path.rpartition(" ")[0]
    while len(path) > len(at_least) and tags_only(path.rpartition(" ")[2]) in INLINE:
        path = path.rpartition(" ")[0]
    return path


def _number_headings(entries: list[Anchor]) -> None:
    """Give a leading heading the position of the first link, by which blocks are ordered."""
    if entries and not entries[0].url:
        entries[0].position = next((entry.position for entry in entries if entry.url), 0)

"""Long lists of nothing but links: a mega menu, or a sidebar that holds the whole site.

They are most of some sites' links, and the same on every page. So each is read once in a process, known again by what
libxml2 can gather without a Python loop, and cut from the tree before anything else walks it.
"""

from collections.abc import Hashable, Iterator
from itertools import compress, count, islice

from lxml import etree
from lxml.etree import _Element as Element
from msgspec.structs import replace

from cala_core.extract.anchors import CAMPAIGN_MARK, LINK_TAGS, Anchor, Resolver, find_anchors, label_of
from cala_core.extract.blocks import as_block
from cala_core.extract.simplify import find_groups
from cala_core.model.page import LONG_LIST, Block
from cala_core.model.selector_paths import tags_only

_HREFS = etree.XPath("descendant::a/@href", smart_strings=False)
_UNLINKED_TEXT = etree.XPath("descendant::text()[not(ancestor::a)]", smart_strings=False)
_CLASSES = etree.XPath("descendant::*/@class", smart_strings=False)
_TO_THIS_PAGE = frozenset({"", "#"})
_MOST_REMEMBERED = 32
_MOST_NOTES = 4

_remembered: dict[Hashable, tuple[Block, str] | None] = {}


def cut_long_lists(lists: list[Element], resolve: Resolver) -> dict[Element, Block]:
    """`lists` are the page's `ul` and `ol` elements, in its order. Those that are returned keep only their notes."""
    cut = {}
    for element in filter(_may_be_long, _outermost(lists)):
        hrefs: list[str] = _HREFS(element)
        # The target of a fragment or a query depends on the page, so a list with many of them is no template's.
        joined = "\n" + "\n".join(hrefs)
        is_long = len(hrefs) > LONG_LIST and joined.count("#") + joined.count("\n?") < len(hrefs) / 4
        if is_long and (found := _recall(element, hrefs, "\n?" in joined, resolve)):
            for href in hrefs if CAMPAIGN_MARK in joined else ():
                resolve.note_tags(href)
            del element[:]
            cut[element], element.text = found
    return cut


def _outermost(lists: list[Element]) -> Iterator[Element]:
    waiting = iter(lists)
    for element in waiting:
        inner = len(list(element.iterdescendants("ul", "ol")))
        next(islice(waiting, inner, inner), None)
        yield element


def _may_be_long(element: Element) -> bool:
    """Counting links is quicker than reading them."""
    return next(islice(element.iter("a"), LONG_LIST, None), None) is not None


def _recall(element: Element, hrefs: list[str], has_queries: bool, resolve: Resolver) -> tuple[Block, str] | None:
    targets: list[str | None] = resolve.all(hrefs)
    if has_queries:
        targets = [resolve(href) if href[:1] == "?" else target for href, target in zip(hrefs, targets, strict=True)]
    if not _TO_THIS_PAGE.isdisjoint(hrefs):
        anchors = list(element.iter("a"))
        if len(anchors) > len(hrefs):
            anchors = [anchor for anchor in anchors if anchor.get("href") is not None]
        for position in compress(count(), map(_TO_THIS_PAGE.__contains__, hrefs)):
            is_own = not hrefs[position] or resolve.is_own_name(label_of(anchors[position]))
            targets[position] = resolve.url if is_own else None
    # A menu that lists the page says where it is. Only on other pages does it matter which item is highlighted.
    lists_page = resolve.url in targets
    text = etree.tostring(element, method="text", encoding="utf-8", with_tail=False)
    shows_page = not lists_page and resolve.is_named_in(text)  # perhaps as plain text, in place of its link
    key = text, tuple(targets), None if lists_page else tuple(_CLASSES(element)), shows_page and resolve.url
    if key not in _remembered:
        if len(_remembered) >= _MOST_REMEMBERED:
            _remembered.clear()
        _remembered[key] = _read(element, resolve, shows_page, with_classes=not lists_page)
    return _remembered[key]


def _read(element: Element, resolve: Resolver, shows_page: bool, with_classes: bool) -> tuple[Block, str] | None:
    groups = find_groups(element, find_anchors(list(element.iter(*LINK_TAGS)), resolve, {}))
    if len(groups) != 1 or (notes := _notes(element, groups[0].entries)) is None:
        return None
    group = groups[0]
    own = [entry for entry in group.entries if shows_page and not entry.url and resolve.is_own_name(entry.label)]
    if len(own) == 1:
        own[0].url = resolve.url
    if not with_classes:
        as_block(group)  # takes levels from classes while they are still there
        group.path = tags_only(group.path)
        for entry in group.entries:
            entry.path = tags_only(entry.path)
    return replace(as_block(group), in_text=False), notes


def _notes(element: Element, entries: list[Anchor]) -> str | None:
    """The text that is neither link nor heading, each wording once: a toggle's, or "you are here". None if much."""
    headings = " ".join(entry.label for entry in entries if not entry.url)
    texts = dict.fromkeys(" ".join(text.split()) for text in _UNLINKED_TEXT(element))
    notes = [text for text in texts if text not in headings]
    return " ".join(notes) if len(notes) <= _MOST_NOTES else None

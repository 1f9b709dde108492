"""From a page's bytes to a `Page`, with one parse."""

from collections import defaultdict

from lxml import etree
from lxml.etree import _Element as Element

from cala_core.extract.anchors import LINK_TAGS, Resolver, find_anchors
from cala_core.extract.blocks import as_block
from cala_core.extract.declared import declared_trail, read_head
from cala_core.extract.long_lists import cut_long_lists
from cala_core.extract.parsing import as_utf8, parse, without_highlighting
from cala_core.extract.selectors import ContentSelectors
from cala_core.extract.simplify import find_groups
from cala_core.extract.text import LANDMARK_TAGS, page_text, words_of
from cala_core.model.page import Page

_EVERYTHING = ContentSelectors()
_SHELL_LENGTH = 50  # characters of text; "Loading…" and a skip link fit
_KINDS = {
    **dict.fromkeys(("title", "meta", "link"), "head"),
    **dict.fromkeys(("ul", "ol"), "list"),
    **dict.fromkeys(LANDMARK_TAGS, "container"),
    **{tag: tag for tag in ("base", "h1", "script", "wbr")},
}


def extract(url: str, body: bytes, content_type: str = "", selectors: ContentSelectors = _EVERYTHING) -> Page:
    """Raises `PageRefused` for a page past the limits."""
    page = Page(url)
    source, encoding = as_utf8(body, content_type)
    if selectors == _EVERYTHING:  # the owner's may name a token, such as a prompt
        source = without_highlighting(source)
    if (root := parse(source)) is None:
        return page
    found = _by_kind(root)
    if found["wbr"]:
        etree.strip_tags(root, "wbr")  # libxml2 takes it for a container of whatever follows
    resolver = Resolver(page, next(filter(None, (base.get("href") for base in found["base"])), ""), encoding)
    read_head(page, root, found["head"], resolver)
    page.heading = next(filter(None, map(words_of, reversed(found["h1"]))), "")
    if b"BreadcrumbList" in source:
        page.declared_trail = declared_trail(root, resolver)

    long_lists = cut_long_lists(found["list"], resolver)
    links = list(root.iter(*LINK_TAGS, *(("ul", "ol") if long_lists else ())))
    groups = find_groups(root, find_anchors(links, resolver, long_lists))
    page.tagged = tuple(resolver.tagged)
    page.blocks = tuple(map(as_block, groups))
    page.text, page.boxes = page_text(root, groups, found["container"], selectors)
    page.needs_script = bool(found["script"]) and not groups and len(page.text) < _SHELL_LENGTH and not page.refresh
    return page


def _by_kind(root: Element) -> dict[str, list[Element]]:
    """One walk of the tree serves all who look for a few of its elements."""
    found: dict[str, list[Element]] = defaultdict(list)
    for element in root.iter(*_KINDS):
        found[_KINDS[str(element.tag)]].append(element)
    return found

"""From a page's bytes to a `Page`, with one parse."""

import re
from collections import defaultdict
from collections.abc import Iterable

from lxml import etree
from lxml.etree import _Element as Element
from msgspec.structs import replace

from cala_core.extract import markers
from cala_core.extract.anchors import LINK_TAGS, Resolver, find_anchors, text_of
from cala_core.extract.blocks import as_block
from cala_core.extract.corrections import groups_with_corrections
from cala_core.extract.declared import declared_trail, read_head
from cala_core.extract.long_lists import cut_long_lists
from cala_core.extract.metadata import read_metadata, stated_value
from cala_core.extract.parsing import as_utf8, parse, without_highlighting
from cala_core.extract.pictures import find_pictures
from cala_core.extract.selectors import ContentSelectors, compile_selectors
from cala_core.extract.text import LANDMARK_TAGS, page_text, words_of
from cala_core.model.page import Page

_EVERYTHING = ContentSelectors()
_SHELL_LENGTH = 50  # characters of text; "Loading…" and a skip link fit
_FEED = re.compile(rb"\s*(?:<\?[^>]*>\s*)+<(?:rss|feed)\b")  # a copied site may hold one as `feed/index.html`
_MOST_HEADINGS = 5
_MOST_TIMES = 20
_MOST_VALUES = 20  # of one of the owner's fields
_LONGEST_VALUE = 200
_KINDS = {
    **dict.fromkeys(("title", "meta", "link"), "head"),
    **dict.fromkeys(("ul", "ol"), "list"),
    **dict.fromkeys(LANDMARK_TAGS, "container"),
}


def extract(url: str, body: bytes, content_type: str = "", selectors: ContentSelectors = _EVERYTHING) -> Page:
    """Raises `PageRefused` for a page past the limits."""
    page = Page(url)
    source, encoding = as_utf8(body, content_type)
    if selectors == _EVERYTHING:  # the owner's may name a token, such as a prompt
        source = without_highlighting(source)
    source = markers.with_switches(source)
    if (root := parse(source)) is None:
        return page
    found = _by_kind(root.iter(*_KINDS, "base", "h1", "script", "wbr"))
    if found["wbr"]:
        etree.strip_tags(root, "wbr")  # libxml2 takes it for a container of whatever follows
    markers.drop_icon_words(root, source)
    resolver = Resolver(page, next(filter(None, (base.get("href") for base in found["base"])), ""), encoding)
    read_head(page, root, found["head"], resolver)
    headings = list(filter(None, map(words_of, found["h1"])))
    page.heading, page.top_headings = headings[-1] if headings else "", tuple(headings[:_MOST_HEADINGS])
    page.selected = {name: values for name, one in selectors.named.items() if (values := _values(root, one))}
    page.noindex |= bool(_FEED.match(source))
    if b"BreadcrumbList" in source:
        page.declared_trail = declared_trail(root, found["script"], resolver)

    given = {part: meaning for meaning, one in selectors.given.items() for part in _select(root, (one,))}
    around_given = {element for part in given for element in part.iterancestors("ul", "ol")}
    long_lists = cut_long_lists([one for one in found["list"] if one not in around_given], resolver)
    links = list(root.iter(*LINK_TAGS, *(("ul", "ol") if long_lists else ())))
    groups = groups_with_corrections(root, find_anchors(links, resolver, long_lists), given)
    page.tagged = tuple(resolver.tagged)
    page.blocks = tuple(map(as_block, groups))

    # Links count wherever they are. All that follows is read only from what a visitor may find.
    kept, ignored = _select(root, selectors.keep), _select(root, selectors.ignore)
    parts = markers.withhold(root, source, found["container"], kept=kept, ignored=ignored)
    metadata = read_metadata(root, found["head"], found["script"], has_items=b"itemtype" in source)
    page.metadata = replace(metadata, image=resolver(metadata.image) or "") if metadata.image else metadata
    shown = _by_kind(parts.iter("img", "time", "rt"))
    page.pictures = find_pictures(shown["img"], resolver)
    page.times = tuple((text_of(time), time.get("datetime", "")) for time in shown["time"][:_MOST_TIMES])
    page.readings = "".join(map(_reading, shown["rt"]))
    page.text, page.boxes = page_text(parts, groups, found["container"])
    page.needs_script = bool(found["script"]) and not groups and len(page.text) < _SHELL_LENGTH and not page.refresh
    return page


def _select(root: Element, selectors: tuple[str, ...]) -> list[Element]:
    return compile_selectors(selectors)(root) if selectors else []


def _values(root: Element, selector: str) -> list[str]:
    values = (" ".join(stated_value(element).split())[:_LONGEST_VALUE] for element in _select(root, (selector,)))
    return list(dict.fromkeys(filter(None, values)))[:_MOST_VALUES]


def _reading(annotation: Element) -> str:
    """The annotations of one `ruby` spell one word."""
    return text_of(annotation) + (" " if next(annotation.itersiblings("rt"), None) is None else "")


def _by_kind(elements: Iterable[Element]) -> dict[str, list[Element]]:
    """One walk of the tree serves all who look for a few of its elements. A tag that has no kind is its own."""
    found: dict[str, list[Element]] = defaultdict(list)
    for element in elements:
        found[_KINDS.get(tag := str(element.tag), tag)].append(element)
    return found

"""From a page's bytes to a `Page`, with one parse."""

from lxml import etree
from w3lib.encoding import html_to_unicode

from cala_core.extract.anchors import Resolver, find_anchors
from cala_core.extract.blocks import find_blocks
from cala_core.extract.declared import declared_trail, read_head
from cala_core.extract.limits import MAX_LINKS, MAX_NESTING, TOO_DEEP, PageRefused
from cala_core.extract.text import MARKS, page_text, words_of
from cala_core.page import Page
from cala_core.selectors import ContentSelectors

__all__ = ["MAX_LINKS", "MAX_NESTING", "ContentSelectors", "PageRefused", "extract"]

_EVERYTHING = ContentSelectors()
_SHELL_LENGTH = 50  # characters of text; "Loading…" and a skip link fit


def extract(url: str, body: bytes, content_type: str = "", selectors: ContentSelectors = _EVERYTHING) -> Page:
    """Raises `PageRefused` for a page past the limits."""
    root, source = _parse(body, content_type)
    page = Page(url)
    if root is None:
        return page
    base = next((href for element in root.iter("base") if (href := element.get("href"))), "")
    resolver = Resolver(url, base)
    read_head(page, root, resolver)
    if "BreadcrumbList" in source:
        page.declared_trail = declared_trail(root, resolver)
    page.heading = next((text for h1 in reversed(list(root.iter("h1"))) if (text := words_of(h1))), "")
    has_script = next(root.iter("script"), None) is not None

    anchors = find_anchors(root, resolver, own_names=(page.heading, page.title))
    blocks = find_blocks(root, anchors)
    page.blocks = tuple(found.block for found in blocks)
    page.text = page_text(root, blocks, selectors)
    page.needs_script = has_script and not anchors and len(page.text) < _SHELL_LENGTH and not page.refresh
    return page


def _parse(body: bytes, content_type: str) -> tuple[etree._Element | None, str]:
    source = html_to_unicode(content_type, body)[1]
    for mark in MARKS:
        source = source.replace(mark, "")
    parser = etree.HTMLParser(
        encoding="utf-8", remove_comments=True, remove_pis=True, collect_ids=False, huge_tree=True
    )
    root: etree._Element | None = etree.fromstring(source.encode(errors="replace"), parser)
    if any("depth" in error.message for error in parser.error_log.filter_from_fatals()):
        raise PageRefused(TOO_DEEP)
    if root is not None and "<wbr" in source:
        etree.strip_tags(root, "wbr")  # libxml2 takes it for a container of whatever follows
    return root, source

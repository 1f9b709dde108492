"""From a page's bytes to its tree."""

import re

from lxml import etree
from lxml.etree import _Element as Element
from w3lib.encoding import html_to_unicode

from cala_core.extract.limits import TOO_DEEP, PageRefused
from cala_core.extract.text import MARKS

# A highlighter wraps each token of code in a span, and those are half the elements of a manual. Only a token among its
# kind is matched: beside a link, or with the class "on", a span may be a menu's entry for the page itself.
_CODE_TOKEN = re.compile(
    rb'<span class="(?<![<&]<span class=")(?:pre|[a-z][a-z12]?+(?<!on)|(?:hljs-|token )[a-z_ -]++)">'
    rb"([^<]*+)(?<!&)</span>(?=[^<]*+<(?:span|/span|/code|/em|/pre))"
)


def as_utf8(body: bytes, content_type: str) -> bytes:
    source = html_to_unicode(content_type, body)[1].encode(errors="replace")
    for mark in map(str.encode, MARKS):
        if mark[-1] in source:  # looking for one byte is many times faster
            source = source.replace(mark, b"")
    return source


def without_highlighting(source: bytes) -> bytes:
    """The same text and links in fewer elements. Unwrapping a token costs a fifth of parsing and walking it."""
    return b"".join(_CODE_TOKEN.split(source))


def parse(source: bytes) -> Element | None:
    parser = etree.HTMLParser(
        encoding="utf-8", remove_comments=True, remove_pis=True, collect_ids=False, huge_tree=True
    )
    root: Element | None = etree.fromstring(source, parser)
    if any("depth" in error.message for error in parser.error_log.filter_from_fatals()):
        raise PageRefused(TOO_DEEP)
    return root

"""From a page's bytes to its tree."""

import re

from lxml import etree
from lxml.etree import _Element as Element
from w3lib.encoding import html_to_unicode

from cala_core.extract.limits import TOO_DEEP, PageRefused
from cala_core.extract.text import MARKS

_LISTING_START, _LISTING_END = re.compile(rb"<pre[ >]"), re.compile(rb"</pre>")
# Unwrapped text must not join a bare `<` into a tag, nor a bare `&` into an entity.
_TOKEN = re.compile(rb'<span class="(?<!<<span class=")[^"]*+">([^<]*+)</span>')
_BARE_AMPERSAND = re.compile(rb"&(?![#\w]++;)")


def as_utf8(body: bytes, content_type: str) -> tuple[bytes, str]:
    """Also returns the encoding that it was in."""
    encoding, text = html_to_unicode(content_type, body)
    source = text.encode(errors="replace")
    for mark in map(str.encode, MARKS):
        if mark[-1] in source:  # looking for one byte is many times faster
            source = source.replace(mark, b"")
    return source, encoding


def without_highlighting(source: bytes) -> bytes:
    """The same text and links without the spans around the tokens of listings: up to a third of all elements."""
    pieces, done = [], 0
    while (start := _LISTING_START.search(source, done)) and (end := _LISTING_END.search(source, start.end())):
        pieces.append(source[done : start.end()])
        listing, done = source[start.end() : end.start()], end.start()
        # Beside a link, a span decides how that is read.
        pieces += [listing] if b"href=" in listing or _BARE_AMPERSAND.search(listing) else _TOKEN.split(listing)
    return b"".join([*pieces, source[done:]])


def parse(source: bytes) -> Element | None:
    parser = etree.HTMLParser(
        encoding="utf-8", remove_comments=True, remove_pis=True, collect_ids=False, huge_tree=True
    )
    root: Element | None = etree.fromstring(source, parser)
    if any("depth" in error.message for error in parser.error_log.filter_from_fatals()):
        raise PageRefused(TOO_DEEP)
    return root

"""A page's visible text as lines, with headings, terms and lines of links marked.

libxslt walks the tree, since a Python loop over every element would cost more than the parse.
"""

import re
from collections.abc import Iterable, Iterator
from copy import deepcopy
from functools import cache
from typing import NamedTuple

from lxml import etree

from cala_core.extract.anchors import text_of
from cala_core.extract.grouping import AnchorGroup
from cala_core.extract.limits import TOO_DEEP, PageRefused
from cala_core.model.boxes import Box, Kind, kind_of
from cala_core.model.page import CODE_BREAK, DETAIL_END, HEADING_LINE, LINK_LINE, PROSE, TERM_LINE, pack

_BREAK = "\x87"
_BOX = "\x88"  # begins a line that is no text: an element's names where it opens, or one of the next two
_BOX_END, _NAVIGATION = _BOX, _BOX + "-"
_CODE = _BOX + "`"  # before and after a `pre`
MARKS = (HEADING_LINE, TERM_LINE, LINK_LINE, DETAIL_END, _BREAK, _BOX)

_BOX_TAGS = "article|aside|button|cala-unquoted|dialog|div|footer|form|header|label|main|section|td"
_BLOCK_TAGS = (
    "address|blockquote|br|caption|center|dd|details|dl|fieldset|figcaption|figure|hr|legend|li|ol|p|summary"
    "|table|th|ul"
)
_ANCHORS = "descendant-or-self::*/@id|descendant::a/@name"  # `.//` would visit every text node too
_STYLESHEET = f"""
<stylesheet version="1.0" xmlns="http://www.w3.org/1999/XSL/Transform">
  <output method="text" encoding="utf-8"/>
  <template match="cala-nav">{_BREAK}{_NAVIGATION}{_BREAK}</template>
  <template match="link[@cala]">{_BREAK}</template>
  <template name="box" match="{_BOX_TAGS}">{_BREAK}{_BOX}<value-of
    select="concat(name(), '/', @role, '/', @class, ' ', @id)"
    />{_BREAK}<apply-templates/>{_BREAK}{_BOX_END}{_BREAK}</template>
  <template match="title|script|style|noscript|template|svg|select|textarea|iframe|rt|rp"/>
  <template match="{_BLOCK_TAGS}">{_BREAK}<apply-templates/>{_BREAK}</template>
  <template match="pre">{_BREAK}{_CODE}<apply-templates/>{_CODE}{_BREAK}</template>
  <template match="pre//pre">{_BREAK}<apply-templates/>{_BREAK}</template>
  <template match="h1|h2|h3|h4|h5|h6">{_BREAK}{HEADING_LINE}<variable name="own" select="{_ANCHORS}"/>
    <choose>
      <when test="$own"><value-of select="$own"/></when>
      <otherwise>
        <variable name="before" select="preceding-sibling::*[1]"/>
        <choose>
          <when test="$before[not(node())][@id|@name]"><value-of select="$before/@id|$before/@name"/></when>
          <when test="not($before[node()])"><value-of select="../@id"/></when>
        </choose>
      </otherwise>
    </choose>{DETAIL_END}<apply-templates mode="heading"/>{_BREAK}</template>
  <template mode="heading" match="cala-nav|script|style|svg|rt|rp"/>
  <template mode="heading" match="br|div|p"><text> </text><apply-templates mode="heading"/></template>
  <template match="dt"><if test="@id or not(descendant::cala-link)">{_BREAK}{TERM_LINE}<value-of
    select="@id"/><if test="not(@id)"><value-of select="{_ANCHORS}"/></if>{DETAIL_END}<value-of
    select="."/></if>{_BREAK}<apply-templates/>{_BREAK}</template>
  <template match="tr"><if test="td[2] and not(*[1]/descendant::cala-link)">{_BREAK}{TERM_LINE}<value-of
    select="@id|*[1]/descendant-or-self::*/@id"/>{DETAIL_END}<value-of
    select="*[1]"/></if>{_BREAK}<apply-templates/></template>
  <template match="cala-link[div|p|h2|h3|h4]"><call-template name="box"/></template>
  <template match="cala-link">{LINK_LINE}<value-of select="@cala"/>{DETAIL_END}<apply-templates/></template>
</stylesheet>
"""
LANDMARK_TAGS = ("nav", "div", "header", "footer", "aside", "form")
_LANDMARKS = frozenset({"navigation", "banner", "contentinfo", "search"})
_LINK_MARK = re.compile(f"{LINK_LINE}(\\d+) (\\d+){DETAIL_END}")
_PERMALINK = " ¶#§🔗\u200b\uf0c1"
_UNSEEN = ("svg", "script", "style", "rt", "rp")
_LONGEST_TERM = 200
_WORDS_BESIDE_LINKS = 30  # characters; room for "You are here:" or "Next:", not for a sentence


class Parts(NamedTuple):
    """What is read of a page."""

    root: etree._Element
    kept: list[etree._Element]  # if there are any, nothing else is read
    unquoted: list[etree._Element]

    def iter(self, *tags: str) -> Iterator[etree._Element]:
        for part in self.kept or [self.root]:
            yield from part.iter(*tags)


@cache
def _transform() -> etree.XSLT:
    return etree.XSLT(etree.XML(_STYLESHEET), access_control=etree.XSLTAccessControl.DENY_ALL)


def words_of(element: etree._Element) -> str:
    """Without the title of an icon or the readings of a ruby."""
    if next(element.iter(*_UNSEEN), None) is not None:
        element = deepcopy(element)
        etree.strip_elements(element, *_UNSEEN, with_tail=False)
    return text_of(element).strip(_PERMALINK)[:_LONGEST_TERM]


def page_text(parts: Parts, groups: list[AnchorGroup], containers: list[etree._Element]) -> tuple[str, bytes]:
    """`Page.text` and `Page.boxes`. Uses the tree up: elements are renamed to tell the stylesheet what they are."""
    landmarks = _landmarks(containers)
    for element in parts.unquoted:
        element.tag = "cala-unquoted"
    for element in landmarks:
        element.tag = "cala-nav"
    for number, group in enumerate(groups):
        for entry in group.entries:
            if entry.url and entry.lead != PROSE and entry.element.tag == "a":
                entry.element.tag = "cala-link"
                entry.element.set(b"cala", f"{number} {len(entry.label) + len(entry.lead) + 3}")
    try:
        text = _BREAK.encode().join(map(_transform(), parts.kept or [parts.root]))  # type: ignore[arg-type]  # buffers
    except etree.XSLTApplyError as error:
        raise PageRefused(TOO_DEEP) from error
    text = _on_one_line(text).replace(f"¶{_BREAK}".encode(), _BREAK.encode())
    lines = filter(None, map(str.strip, text.decode().split(_BREAK)))
    return _text_and_boxes(lines, Kind.MAIN if parts.kept else Kind.PLAIN)


def _on_one_line(text: bytes) -> bytes:
    parts = text.split(_CODE.encode())
    parts[1::2] = (code.replace(b"\n", CODE_BREAK.encode()) for code in parts[1::2])
    return b"".join(parts).replace(b"\n", b" ")


def _text_and_boxes(marked: Iterable[str], kind_of_all: Kind) -> tuple[str, bytes]:
    lines: list[str] = []
    boxes: list[Box] = []
    opened = [(0, _BOX, Kind.PLAIN)]  # each with its first line, its names, and its kind if they say nothing
    for line in marked:
        if line[0] != _BOX:
            if line := _tidy(line) if DETAIL_END in line else line:
                lines.append(line)
        elif line == _BOX_END:
            start, names, kind = opened.pop()
            # Many hold no text, and a plain element with one line divides nothing.
            if start < len(lines) and ((kind := kind_of(names[1:]) or kind) or len(lines) - start > 1):
                boxes.append(Box(start, len(lines), kind))
        elif line == _NAVIGATION:
            opened[-1] = *opened[-1][:2], Kind.BESIDE  # what shares a box with a menu is mostly a sidebar
        else:
            opened.append((len(lines), line, Kind.PLAIN))
    return "\n".join(lines), pack([*boxes, Box(0, len(lines), kind_of_all)])


def _landmarks(candidates: list[etree._Element]) -> list[etree._Element]:
    """What the page itself calls navigation, unless a missing end tag has put the content inside it."""
    marked = [element for element in candidates if element.tag == "nav" or element.get("role") in _LANDMARKS]
    return [element for element in marked if next(element.iter("main", "article", "h1"), None) is None]


def _tidy(line: str) -> str:
    """Finish a marked line. Links keep a mark only where the line is little else."""
    pieces = _LINK_MARK.split(line) if LINK_LINE in line else None  # text, then each link's block, length and text
    if pieces:
        line = "".join(pieces[::3])
    if line.startswith((HEADING_LINE, TERM_LINE)):
        mark, _, text = line.partition(DETAIL_END)
        text = " ".join(text.split()).strip(_PERMALINK)
        if not text or (line[0] == TERM_LINE and len(text) > _LONGEST_TERM):
            return ""
        return f"{mark}{DETAIL_END}{text}"
    words = " ".join(line.split())
    if words and pieces and len(words) <= sum(map(int, pieces[2::3])) + _WORDS_BESIDE_LINKS:
        return f"{LINK_LINE}{pieces[1]}{DETAIL_END}{words}"
    return line.strip() if CODE_BREAK in line else words

"""The `Page` of a PDF or an office document, from its paragraphs."""

import re
from collections.abc import Iterable
from typing import NamedTuple
from urllib.parse import unquote

from cala_core.extract.limits import PageRefused
from cala_core.model.page import DETAIL_END, HEADING_LINE, Page
from cala_core.urls import split
from indexer.sources.limits import MAX_BYTES

_NOT_TEXT = re.compile(r"[\s\x00-\x1f\x7f-\x9f\ud800-\udfff]+")
_LONGEST_TITLE = 500


class Paragraph(NamedTuple):
    text: str
    is_heading: bool = False
    anchor: str = ""  # of a heading: the fragment that opens the document there


def as_page(url: str, title: str, heading: str, paragraphs: Iterable[Paragraph]) -> Page:
    """Without a `heading`, the first paragraph stands for one."""
    lines, length = [], 0
    for paragraph in paragraphs:
        if (text := _plain(paragraph.text)) or paragraph.anchor:
            lines.append(f"{HEADING_LINE}{paragraph.anchor}{DETAIL_END}{text}" if paragraph.is_heading else text)
            heading = heading or text
        if (length := length + len(text)) > MAX_BYTES:
            raise PageRefused(f"it has more than {MAX_BYTES // 2**20} MB of text")
    title = _plain(title)[:_LONGEST_TITLE] or unquote(split(url)[1].rpartition("/")[2])
    return Page(url, title=title, heading=_plain(heading)[:_LONGEST_TITLE], text="\n".join(lines), is_file=True)


def _plain(text: str) -> str:
    return _NOT_TEXT.sub(" ", text).strip()

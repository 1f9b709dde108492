"""Word and PowerPoint, whose paragraphs are both made of runs of text."""

import re
from collections.abc import Container, Iterator
from zipfile import ZipFile

from lxml import etree
from lxml.etree import _Element as Element

from indexer.extraction.documents import Paragraph
from indexer.extraction.office.parts import FALSE, attribute, elements, numbered, text_of_runs

_SLIDE = re.compile(r"ppt/slides/slide(\d+)\.xml")
_HEADING_STYLE = re.compile(r"heading|title|titel|titre|t[ií]?tulo|titolo|berschrift|kop\d|rubrik", re.IGNORECASE)


def of_word(archive: ZipFile) -> Iterator[Paragraph]:
    hidden = {attribute(style, "styleId") for style in elements(archive, "word/styles.xml", "style") if _hides(style)}
    for part in ("word/document.xml", "word/footnotes.xml", "word/endnotes.xml"):
        for paragraph in elements(archive, part, "p"):
            style = _style(paragraph, "{*}pPr/{*}pStyle")
            if style not in hidden:
                yield Paragraph(_visible_text(paragraph, hidden), is_heading=bool(_HEADING_STYLE.search(style or "")))


def of_powerpoint(archive: ZipFile) -> Iterator[Paragraph]:
    for part in numbered(archive, _SLIDE):
        for paragraph in elements(archive, part, "p"):
            if paragraph.getroottree().getroot().get("show") not in FALSE:
                yield Paragraph(text_of_runs(paragraph))


def _visible_text(paragraph: Element, hidden_styles: Container[str | None]) -> str:
    etree.strip_elements(paragraph, "{*}moveFrom", with_tail=False)
    for run in list(paragraph.iter("{*}r")):
        if _hides(run) or _style(run, "{*}rPr/{*}rStyle") in hidden_styles:
            run.clear()
    return text_of_runs(paragraph)


def _style(element: Element, path: str) -> str | None:
    return next((attribute(style, "val") for style in element.iterfind(path)), None)


def _hides(run_or_style: Element) -> bool:
    return any(attribute(mark, "val") not in FALSE for mark in run_or_style.iterfind("{*}rPr/{*}vanish"))

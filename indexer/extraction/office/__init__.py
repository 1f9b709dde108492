"""The text of Word, Excel, PowerPoint and OpenDocument files. Each is a ZIP archive of XML parts, read as a stream.

Comments, speaker's notes, deleted text and what Word, Excel and PowerPoint hide, other than columns, are left out:
their authors seldom know that they have published them.
"""

import io
import re
import zlib
from collections.abc import Iterator
from zipfile import BadZipFile, ZipFile

from lxml import etree
from lxml.etree import _Element as Element

from cala_core.extract.limits import PageRefused
from cala_core.extract.selectors import ContentSelectors
from cala_core.model.page import Page
from indexer.extraction.documents import Paragraph, as_page
from indexer.sources.limits import MAX_UNPACKED_BYTES

_SLIDE = re.compile(r"ppt/slides/slide(\d+)\.xml")
_SHEET = re.compile(r"xl/worksheets/sheet(\d+)\.xml")
_SPACES = ("{*}tab", "{*}br", "{*}cr", "{*}s", "{*}line-break")
_UNPUBLISHED = ("{*}annotation", "{*}tracked-changes", "{*}notes", "{*}Fallback")  # the last repeats a text box
_NO = ("0", "false", "off")
_HEADING_STYLE = re.compile(r"heading|title|titel|titre|t[ií]?tulo|titolo|berschrift|kop\d|rubrik", re.IGNORECASE)


def extract(url: str, body: bytes, content_type: str, selectors: ContentSelectors) -> Page:
    try:
        with ZipFile(io.BytesIO(body)) as archive:
            if (
                sum(part.file_size for part in archive.infolist() if part.filename.endswith(".xml"))
                > MAX_UNPACKED_BYTES
            ):
                raise PageRefused(f"it unpacks to more than {MAX_UNPACKED_BYTES // 2**20} MB")
            titles = (
                title.text for part in ("docProps/core.xml", "meta.xml") for title in _each(archive, part, "title")
            )
            return as_page(url, next(titles, "") or "", "", _paragraphs(archive))
    except (BadZipFile, etree.XMLSyntaxError, zlib.error, EOFError, LookupError, RuntimeError, ValueError) as error:
        raise PageRefused("damaged or locked document") from error


def _paragraphs(archive: ZipFile) -> Iterator[Paragraph]:
    parts = archive.namelist()
    if "content.xml" in parts:
        return _open_document(archive)
    if "word/document.xml" in parts:
        return _runs(archive, ["word/document.xml", "word/footnotes.xml", "word/endnotes.xml"])
    if "ppt/presentation.xml" in parts:
        return _runs(archive, _numbered(archive, _SLIDE))
    if "xl/workbook.xml" in parts:
        return _rows(archive)
    raise BadZipFile("it has no main part")


def _each(archive: ZipFile, part: str, *names: str) -> Iterator[Element]:
    """The elements of these names in any namespace. Each is emptied after its turn."""
    if part in archive.namelist():
        with archive.open(part) as stream:
            tags = [f"{{*}}{name}" for name in names]
            for _, element in etree.iterparse(stream, tag=tags, resolve_entities=False):
                if next(element.iterancestors(*_UNPUBLISHED), None) is None:
                    yield element
                element.clear(keep_tail=True)


def _numbered(archive: ZipFile, pattern: re.Pattern[str]) -> list[str]:
    matches = filter(None, map(pattern.fullmatch, archive.namelist()))
    return [match[0] for match in sorted(matches, key=lambda match: int(match[1]))]


def _text_of_runs(element: Element) -> str:
    return "".join(each.text or " " for each in element.iter("{*}t", *_SPACES))


def _runs(archive: ZipFile, parts: list[str]) -> Iterator[Paragraph]:
    hidden_styles = {_value(style, "styleId") for style in _each(archive, "word/styles.xml", "style") if _hides(style)}
    for part in parts:
        for paragraph in _each(archive, part, "p"):
            if paragraph.getroottree().getroot().get("show") in _NO:  # a hidden slide
                continue
            etree.strip_elements(paragraph, "{*}moveFrom", with_tail=False)
            for run in list(paragraph.iter("{*}r")):
                if _hides(run) or any(_value(style) in hidden_styles for style in run.iterfind("{*}rPr/{*}rStyle")):
                    run.clear()
            styles = (value for style in paragraph.iter("{*}pStyle") for value in style.values())
            yield Paragraph(_text_of_runs(paragraph), is_heading=any(map(_HEADING_STYLE.search, styles)))


def _hides(run_or_style: Element) -> bool:
    return any(_value(mark) not in _NO for mark in run_or_style.iterfind("{*}rPr/{*}vanish"))


def _value(element: Element, name: str = "val") -> str:
    """Of an attribute in any namespace."""
    return next((value for key, value in element.items() if key.rpartition("}")[2] == name), "")


def _rows(archive: ZipFile) -> Iterator[Paragraph]:
    strings = list(map(_text_of_runs, _each(archive, "xl/sharedStrings.xml", "si")))

    def shown(cell: Element) -> str:
        value = cell.findtext("{*}v")
        return strings[int(value)] if value and cell.get("t") == "s" else value or _text_of_runs(cell)

    hidden = _hidden_sheets(archive)
    for sheet in _numbered(archive, _SHEET):
        for row in _each(archive, sheet, "row") if sheet.rpartition("/")[2] not in hidden else ():
            yield from (Paragraph(shown(cell)) for cell in row if row.get("hidden", "0") in _NO)


def _hidden_sheets(archive: ZipFile) -> set[str]:
    """The names of their parts."""
    sheets = (
        sheet for sheet in _each(archive, "xl/workbook.xml", "sheet") if sheet.get("state", "visible") != "visible"
    )
    ids = {value for sheet in sheets for name, value in sheet.items() if name.endswith("}id")}
    relationships = _each(archive, "xl/_rels/workbook.xml.rels", "Relationship")
    return {each.get("Target", "").rpartition("/")[2] for each in relationships if each.get("Id") in ids}


def _open_document(archive: ZipFile) -> Iterator[Paragraph]:
    for paragraph in _each(archive, "content.xml", "p", "h"):
        etree.strip_elements(paragraph, *_UNPUBLISHED, with_tail=False)
        for space in paragraph.iter(*_SPACES):
            space.text = " "
        text = etree.tostring(paragraph, method="text", encoding=str, with_tail=False)
        yield Paragraph(text, is_heading=etree.QName(paragraph).localname == "h")

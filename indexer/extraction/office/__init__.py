"""The text of Word, Excel, PowerPoint and OpenDocument files. Each is a ZIP archive of XML parts, read as a stream.

Comments, speaker's notes, deleted text and whatever is hidden are left out: their authors seldom know that they have
published them.
"""

import io
import zlib
from collections.abc import Iterator
from zipfile import BadZipFile, ZipFile

from lxml import etree

from cala_core.extract.limits import PageRefused
from cala_core.extract.selectors import ContentSelectors
from cala_core.model.page import Page
from indexer.extraction.documents import Paragraph, as_page
from indexer.extraction.office import excel, open_document, runs
from indexer.extraction.office.parts import elements
from indexer.sources.limits import MAX_UNPACKED_BYTES

_READERS = {  # by the main part of each format
    "content.xml": open_document.paragraphs,
    "word/document.xml": runs.of_word,
    "ppt/presentation.xml": runs.of_powerpoint,
    "xl/workbook.xml": excel.cells,
}


def extract(url: str, body: bytes, content_type: str, selectors: ContentSelectors) -> Page:
    try:
        with ZipFile(io.BytesIO(body)) as archive:
            unpacked = sum(part.file_size for part in archive.infolist() if part.filename.endswith(".xml"))
            if unpacked > MAX_UNPACKED_BYTES:
                raise PageRefused(f"it unpacks to more than {MAX_UNPACKED_BYTES // 2**20} MB")
            return as_page(url, _title(archive), "", _paragraphs(archive))
    except (BadZipFile, etree.XMLSyntaxError, zlib.error, EOFError, LookupError, RuntimeError, ValueError) as error:
        raise PageRefused("damaged or locked document") from error


def _title(archive: ZipFile) -> str:
    titles = (title.text for part in ("docProps/core.xml", "meta.xml") for title in elements(archive, part, "title"))
    return next(titles, "") or ""


def _paragraphs(archive: ZipFile) -> Iterator[Paragraph]:
    for main_part, read in _READERS.items():
        if main_part in archive.namelist():
            return read(archive)
    raise BadZipFile("it has no main part")

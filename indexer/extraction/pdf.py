"""The text of a PDF, page by page."""

import io
import logging
import re
from collections.abc import Iterator
from itertools import groupby
from math import hypot
from typing import Any

from pypdf import PageObject, PdfReader

from cala_core.extract.limits import PageRefused
from cala_core.extract.selectors import ContentSelectors
from cala_core.model.page import Page
from indexer.extraction.documents import Paragraph, as_page
from indexer.sources.limits import MAX_PDF_PAGES

_FULL_LINE = 0.6  # of the longest on its page; a shorter one ends a paragraph
_BROKEN_WORD = re.compile(r"(?<=[^\W\d_])[-\xad]\n(?=[a-zà-ÿа-я])")

logging.getLogger("pypdf").setLevel(logging.CRITICAL)  # a damaged file is reported once, in the summary


def extract(url: str, body: bytes, content_type: str, selectors: ContentSelectors) -> Page:
    try:
        document = PdfReader(io.BytesIO(body))
        if len(document.pages) > MAX_PDF_PAGES:
            raise PageRefused(f"it has more than {MAX_PDF_PAGES:,} pages")
        title = str(document.metadata.title or "") if document.metadata else ""
        heading = _largest_text(document.pages[0]) if len(document.pages) else ""
        texts = [page.extract_text() for page in document.pages]
    except PageRefused:
        raise
    except Exception as error:  # damage surfaces as nearly any exception
        raise PageRefused("damaged or locked PDF") from error
    return as_page(url, title, heading, (each for at, text in enumerate(texts, 1) for each in _paragraphs(at, text)))


def _paragraphs(number: int, text: str) -> Iterator[Paragraph]:
    """A PDF knows only lines, so those that fill the column are joined to the next."""
    if number > 1:
        yield Paragraph("", is_heading=True, anchor=f"page={number}")
    full = _FULL_LINE * max(map(len, text.split("\n")))
    lines = _BROKEN_WORD.sub("", text).split("\n")
    joined = "".join(line + (" " if len(line) >= full else "\n") for line in lines)
    yield from map(Paragraph, joined.split("\n"))


def _largest_text(page: PageObject) -> str:
    """The first run of words in the page's largest type. Where all is in one size, its first line."""
    runs: list[tuple[int, str]] = []

    def note(text: str, page_matrix: list[float], text_matrix: list[float], _: Any, size: float) -> None:
        if text.strip():
            runs.append((round(size * hypot(*page_matrix[2:4]) * hypot(*text_matrix[2:4])), text))

    first_line = page.extract_text(visitor_text=note).strip().partition("\n")[0]
    by_size = [(size, " ".join(text for _, text in run)) for size, run in groupby(runs, key=lambda run: run[0])]
    worded = [(size, text) for size, text in by_size if sum(map(str.isalpha, text)) > 1]  # not an initial
    return max(worded, key=lambda run: run[0])[1] if len(worded) > 1 else first_line

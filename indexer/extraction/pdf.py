"""The text of a PDF."""

import io
import logging
import re
from urllib.parse import unquote

from pypdf import PdfReader

from cala_core.extract.limits import PageRefused
from cala_core.extract.selectors import ContentSelectors
from cala_core.model.page import Page
from cala_core.urls import split

_NOT_TEXT = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\ud800-\udfff]")

logging.getLogger("pypdf").setLevel(logging.CRITICAL)  # a damaged file is reported once, in the summary


def extract(url: str, body: bytes, content_type: str, selectors: ContentSelectors) -> Page:
    try:
        document = PdfReader(io.BytesIO(body))
        title = str(document.metadata.title or "") if document.metadata else ""
        text = "\n".join(page.extract_text() for page in document.pages)
    except Exception as error:  # damage surfaces as nearly any exception
        raise PageRefused("damaged or locked PDF") from error
    title = _NOT_TEXT.sub(" ", title).strip() or unquote(split(url)[1].rpartition("/")[2])
    return Page(url, title=title, text=_NOT_TEXT.sub(" ", text), is_file=True)

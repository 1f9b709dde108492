"""The title of a PDF or an office document. The one that it declares is seldom usable."""

import re
from collections.abc import Iterable
from urllib.parse import unquote

from cala_core.model.page import Page
from cala_core.urls import split

_TYPES = r"pdf|docx?|xlsx?|pptx?|od[tsp]|word|excel|powerpoint"
_SIZE = r"\d[\d.,]*\s?(?:[kmg]i?[bo]|bytes)"
_TYPE_AND_SIZE = re.compile(  # "Fees (PDF, 2 MB)", "Fees - PDF"
    rf"\s*[(\[][^()\[\]]*\b(?:{_TYPES}|{_SIZE}|new (?:tab|window))\b[^()\[\]]*[)\]]|(?:[\s,|–-]+(?:pdf|{_SIZE}))+$",
    re.IGNORECASE,
)
_SAYS_NOTHING = re.compile(
    rf"(?:(?:{_TYPES}|click|here|this|the|an?|as|in|to|link|file|download|view|open|read|more|full|print|version|format"
    r"|untitled|form|document|presentation|slide|sheet|book|title|page|microsoft|hier|herunterladen|dokument|mehr|ici"
    r"|télécharger|aqu[ií]|descargar|baixar|qui|scarica|här|ladda|ner|скачать|下载|こちら|ダウンロード)\b|[\W\d_])*+",
    re.IGNORECASE,
)
_FILE_NAME = re.compile(r".*\.[a-z]{2,4}\d?|\S*[_\\/]\S*|[a-z]*\d{3,}[a-z\d]*|microsoft \w+ - .*", re.IGNORECASE)
_LONGEST_TITLE = 160


def file_title(page: Page, labels: Iterable[str], with_title: int) -> str:
    """The label of a link to it, the title that it declares, its first heading or its name: the first that is usable.

    `with_title` files declare that title; those made from one template all have the template's.
    """
    labelled = sorted((_TYPE_AND_SIZE.sub("", label) for label in labels), key=len, reverse=True)
    is_column_head = page.file_type == "Excel" and " " not in page.heading
    wordings = (*labelled, page.title if with_title == 1 else "", "" if is_column_head else page.heading)
    name = unquote(split(page.url)[1].rpartition("/")[2])
    title = next(filter(_is_usable, wordings), "")  # a label may be the middle of a sentence
    return title[:1].upper() + title[1:] or re.sub(r"[\s_+-]+", " ", name.rpartition(".")[0] or name).strip()


def _is_usable(title: str) -> bool:
    unnumbered = re.sub(r"\d+", " ", title)
    return len(title) <= _LONGEST_TITLE and not _SAYS_NOTHING.fullmatch(unnumbered) and not _FILE_NAME.fullmatch(title)

"""The kinds of file that are indexed. Sources and workers know of a kind through its entry here."""

import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from importlib import import_module
from typing import NamedTuple

from cala_core.extract.selectors import ContentSelectors
from cala_core.model.page import Page


class FileType(NamedTuple):
    media_types: tuple[str, ...]
    extensions: tuple[str, ...]
    module: str  # with the function `extract`; only a worker that meets such a file imports it
    name: str = ""  # as visitors know it
    magic: bytes = b""  # how its bytes begin

    def extract(self, url: str, body: bytes, content_type: str, selectors: ContentSelectors) -> Page:
        page: Page = import_module(self.module).extract(url, body, content_type, selectors)
        if page.is_file:
            page.file_type, page.file_size = self.name, len(body)
        return page


def _office(name: str, extension: str, subtype: str) -> FileType:
    return FileType((f"application/vnd.{subtype}",), (extension,), "indexer.extraction.office", name)


HTML = FileType(("text/html", "application/xhtml+xml", ""), ("html", "htm", "xhtml"), "cala_core.extract.html")
FILE_TYPES = (
    HTML,
    FileType(("application/pdf",), ("pdf",), "indexer.extraction.pdf", "PDF", b"%PDF-"),
    _office("Word", "docx", "openxmlformats-officedocument.wordprocessingml.document"),
    _office("Excel", "xlsx", "openxmlformats-officedocument.spreadsheetml.sheet"),
    _office("PowerPoint", "pptx", "openxmlformats-officedocument.presentationml.presentation"),
    _office("OpenDocument", "odt", "oasis.opendocument.text"),
    _office("OpenDocument", "ods", "oasis.opendocument.spreadsheet"),
    _office("OpenDocument", "odp", "oasis.opendocument.presentation"),
)

_BY_MEDIA_TYPE = {name: kind for kind in FILE_TYPES for name in kind.media_types}
_BY_EXTENSION = {name: kind for kind in FILE_TYPES for name in kind.extensions}
_VAGUE_TYPE = re.compile(r"octet-stream|download|/(?:x-)?zip|/msword|/vnd\.ms-")
_SAMPLE = 4096  # bytes
_BINARY_BYTES = bytes([*range(9), 11, *range(14, 27), *range(28, 32)])  # as the MIME Sniffing Standard has them
_STRAY_SHARE = 20  # HTML may have one such byte in so many; compressed data has one in ten
_TAG = re.compile(rb"<(?:!doctype|html|head|body|title|meta|script|div|h1|p|a)[\s>]", re.IGNORECASE)


def by_media_type(content_type: str) -> FileType | None:
    return _BY_MEDIA_TYPE.get(content_type.partition(";")[0].strip().lower())


def by_extension(url: str) -> FileType | None:
    return _BY_EXTENSION.get(url.partition("?")[0].rpartition(".")[2].lower())


def is_html(content_type: str) -> bool:
    return by_media_type(content_type) is HTML


def is_page(content_type: str) -> bool:
    return by_media_type(content_type) is not None


def content_type_of(url: str, declared: str) -> str:
    """Servers often offer a document as bytes to download, as an archive, or under the type of an older format."""
    kind = by_extension(url) if not declared or _VAGUE_TYPE.search(declared) else None
    return kind.media_types[0] if kind and kind is not HTML else declared


def sniff(body: bytes, declared: str = "") -> FileType | None:
    """What to read `body` as, since servers call all sorts of things HTML. None for an unknown binary file."""
    sample = body[:_SAMPLE]
    by_magic = (kind for kind in FILE_TYPES if kind.magic and sample.lstrip().startswith(kind.magic))
    if (kind := by_media_type(declared)) is not HTML or (kind := next(by_magic, HTML)) is not HTML:
        return kind
    is_utf_16 = sample.startswith((BOM_UTF16_BE, BOM_UTF16_LE)) or "utf-16" in declared.lower()
    binary = 0 if is_utf_16 else len(sample) - len(sample.translate(None, _BINARY_BYTES))
    return None if binary and (binary * _STRAY_SHARE > len(sample) or not _TAG.search(sample)) else HTML

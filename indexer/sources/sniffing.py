"""What a body is, judged by its first bytes, since servers declare wrong types or none."""

import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE

_SAMPLE = 4096  # bytes
_BINARY_BYTES = bytes([*range(9), 11, *range(14, 27), *range(28, 32)])  # as the MIME Sniffing Standard has them
_STRAY_SHARE = 20  # HTML may have one such byte in so many; compressed data has one in ten
_HTML = re.compile(rb"<(?:!doctype|html|head|body|title|meta|script|div|h1|p|a)[\s>]", re.IGNORECASE)
_DOCUMENT = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?:<[a-zA-Z!?]|%PDF-)")


def sniff(body: bytes, declared: str = "") -> str | None:
    """The type to read `body` as: a PDF's, or else the `declared` one. None for any other binary file."""
    sample = body[:_SAMPLE]
    if sample.lstrip().startswith(b"%PDF-"):
        return "application/pdf"
    if not (sample.startswith((BOM_UTF16_BE, BOM_UTF16_LE)) or "utf-16" in declared.lower()):
        binary = len(sample) - len(sample.translate(None, _BINARY_BYTES))
        if binary and (binary * _STRAY_SHARE > len(sample) or not _HTML.search(sample)):
            return None
    return declared or "text/html"


def begins_as_document(body: bytes) -> bool:
    return bool(_DOCUMENT.match(body))

"""What passes between the indexer and its reader processes."""

from msgspec import Struct

from cala_core.directives import Directives
from cala_core.selectors import ContentSelectors
from indexer.sources.limits import MAX_READING_TIME


class Recipe(Struct, frozen=True):
    """How a site's pages are read."""

    selectors: ContentSelectors
    move: tuple[str, str] | None = None  # the root of a staging site, and the public one that replaces it
    seconds: float = MAX_READING_TIME  # after which a reader gives up


class Task(Struct, array_like=True, gc=False):
    url: str
    content_type: str
    body: bytes = b""
    path: bytes = b""  # a file that the reader opens itself, in place of `body`
    directives: Directives = Directives()
    checksum: bytes = b""  # of the stored copy: an equal body is not parsed again


class Reading(Struct, array_like=True, gc=False):
    checksum: bytes = b""
    page: bytes = b""  # from a `Packer`; empty if the page was refused or has not changed
    shared: dict[bytes, bytes] = {}  # the page's long blocks, by digest
    digest: bytes = b""
    needs_script: bool = False
    refusal: str = ""
    directives: Directives = Directives()  # of the task


def content_type_of(url: str, declared: str) -> str:
    """Servers often offer a PDF as bytes to download."""
    is_download = "/octet-stream" in declared and url.partition("?")[0].lower().endswith(".pdf")
    return "application/pdf" if is_download else declared


def is_pdf(content_type: str) -> bool:
    return content_type.lower().startswith("application/pdf")


def is_html(content_type: str) -> bool:
    return content_type.partition(";")[0].strip().lower() in ("text/html", "application/xhtml+xml", "")


def is_page(content_type: str) -> bool:
    return is_html(content_type) or is_pdf(content_type)

"""How much of a page is too much."""

from cala_core.errors import CalaError

MAX_NESTING = 512  # where browsers stop nesting too
MAX_LINKS = 200_000

TOO_DEEP = f"its elements nest more than {MAX_NESTING} deep"
TOO_MANY_LINKS = f"it has more than {MAX_LINKS:,} links"


class PageRefused(CalaError):
    """The message is the reason, worded to follow the page's URL."""

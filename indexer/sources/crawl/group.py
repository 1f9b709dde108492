"""What the crawls of a site's hosts share."""

from collections import Counter
from collections.abc import Callable

from msgspec import Struct, field

from indexer.sources.fetch_log import FetchStep

WAITING = FetchStep([], 0, 0)  # a crawl yields this in place of blocking, while others have the same thread


class CrawlGroup(Struct):
    """As it is made by default, that of a crawl on its own."""

    hand_over: Callable[[str], bool] | None = None  # offers the others a URL, and tells whether one takes it
    asked: int = 0  # URLs
    linked: Counter[str] = field(default_factory=Counter)  # other origins, and how many pages link to each

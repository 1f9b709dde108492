"""A site's wishes for crawlers: robots.txt (RFC 9309)."""

from cala_core.directives import AGENT

_MAX_BYTES = 512 * 1024  # the RFC lets a crawler stop reading at 500 KiB


class Robots:
    """The rules of a robots.txt. Without one, everything is allowed."""

    def __init__(self, body: bytes = b"") -> None:
        self._rules = None
        self.crawl_delay = 0.0
        self.sitemaps: list[str] = []
        if body:
            from protego import Protego

            self._rules = Protego.parse(body[:_MAX_BYTES].decode("utf-8-sig", "replace"))
            self.crawl_delay = self._rules.crawl_delay(AGENT) or 0.0
            self.sitemaps = list(self._rules.sitemaps)

    def allows(self, url: str) -> bool:
        return self._rules is None or self._rules.can_fetch(url, AGENT)

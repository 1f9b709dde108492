"""A site's wishes for crawlers: robots.txt (RFC 9309) and the X-Robots-Tag header."""

import re

AGENT = "cala"
_MAX_BYTES = 512 * 1024  # the RFC lets a crawler stop reading at 500 KiB
_FOR_AGENT = re.compile(r"\s*(?!max-|unavailable_after)([a-z][\w-]*)\s*:(.*)", re.DOTALL)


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


def robots_tags(headers: list[str]) -> tuple[str, ...]:
    """Which of `noindex` and `nofollow` X-Robots-Tag headers tell us. A crawler's name holds until the next one."""
    tags = set()
    for header in headers:
        agent = AGENT
        for part in header.lower().split(","):
            if named := _FOR_AGENT.match(part):
                agent, part = named.groups()
            if agent == AGENT and ":" not in part:
                tags.update(part.split())
    return tuple(tag for tag in ("noindex", "nofollow") if tag in tags or "none" in tags)

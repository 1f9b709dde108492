"""A site's wishes for crawlers: robots.txt (RFC 9309)."""

import re

from protego import Protego

from cala_core.extract.directives import AGENT

_MAX_BYTES = 512 * 1024  # the RFC lets a crawler stop reading at 500 KiB
_USER_AGENT = re.compile(r"^\s*user[- ]?agent\b\s*:?\s*(\*(?![^\s#])|[\w-]*).*", re.IGNORECASE)


class Robots:
    """The rules of a robots.txt. Without one, everything is allowed."""

    def __init__(self, body: bytes = b"") -> None:
        lines = body[:_MAX_BYTES].decode("utf-8-sig", "replace").splitlines()
        self._rules = Protego.parse("\n".join(map(_with_exact_agent, lines)))
        self.crawl_delay = self._rules.crawl_delay(AGENT) or 0.0
        self.sitemaps = list(self._rules.sitemaps)

    def allows(self, url: str) -> bool:
        return self._rules.can_fetch(url, AGENT)


def _with_exact_agent(line: str) -> str:
    """The RFC matches a crawler's whole name. Protego would take the rules for `CA` to be ours too."""
    if not (named := _USER_AGENT.match(line)):
        return line
    return f"User-agent: {named[1] if named[1].lower() in (AGENT, '*') else 'other'}"

"""Which URLs belong to a source."""

import re
from collections.abc import Sequence
from urllib.parse import unquote

from cala_core.errors import CalaError
from cala_core.urls import host_key, normalize, origin, page_key, split, without_www
from indexer.sources.host_patterns import matching

OUTSIDE = "outside the site"
EXCLUDED = "excluded"
NOT_A_PAGE = "not a page"

_STEP_UP = re.compile(r"(?:/|%2f|%5c)(?:\.|%2e){2}(?:;|%2f|%5c|/|$)", re.IGNORECASE)  # as some servers read it


class Scope:
    """A host, with or without `www.` and under either scheme, and a folder on it."""

    def __init__(self, url: str, hosts: tuple[str, ...] = (), apart: tuple[str, ...] = ()) -> None:
        """Any further `hosts` are in it whole, but for the sites there whose keys are `apart`."""
        self.hosts, self._apart = hosts, apart
        host, path, _ = split(url)
        self.origin = origin(url)
        self._host = without_www(host)
        self._folder = path[: path.rfind("/") + 1]
        self.root = self.origin + self._folder
        self.key = self._host + unquote(self._folder)

    @classmethod
    def at(cls, base_url: str) -> "Scope":
        """The scope that `--base-url` names, whether or not that ends in a slash."""
        if not (url := normalize(base_url)) or split(url)[2]:
            raise CalaError("The base URL must be an http or https address without a query, as https://example.org/.")
        return cls(url.removesuffix("index.html").rstrip("/") + "/")

    def on_host(self, url: str) -> str | None:
        """`url` with the scope's own scheme and host, if it is on that host."""
        if url.startswith(self.root):
            return url
        same_host = without_www(split(url)[0]) == self._host
        return self.origin + url[len(origin(url)) :] if same_host else None

    def own(self, url: str) -> str | None:
        """As `on_host`, for a URL in the folder. One on a further host is returned as it is."""
        spelled = self.on_host(url)
        if spelled and (spelled.startswith(self.root) or spelled == self.root[:-1]):
            return None if _STEP_UP.search(spelled.partition("?")[0]) else spelled
        return url if self.is_further(url) else None

    def is_further(self, url: str) -> bool:
        """Whether `url` is in the scope by being on one of the further hosts."""
        if not self.hosts or host_key(url) == host_key(self.root) or not matching(self.hosts, url):
            return False
        return not f"{page_key(url).partition('?')[0]}/".startswith(self._apart)

    def names(self, url: str) -> bool:
        """Whether the owner has written this further host out, without a wildcard."""
        return any("*" not in pattern for pattern in matching(self.hosts, url))


class Filter:
    """Include and exclude patterns, written as in robots.txt. One without a leading `/` may match anywhere."""

    def __init__(self, include: Sequence[str], exclude: Sequence[str], *, by_host: bool = False) -> None:
        """With `by_host`, a pattern that is a whole URL holds for that host alone."""
        self._include = [_Pattern(pattern, by_host) for pattern in include]
        self._exclude = [_Pattern(pattern, by_host) for pattern in exclude]

    def admits(self, url: str) -> bool:
        if not (self._include or self._exclude):
            return True
        host, path = host_key(url), unquote(url[len(origin(url)) :])
        included = not self._include or any(pattern.matches(host, path) for pattern in self._include)
        return included and not any(pattern.matches(host, path) for pattern in self._exclude)

    def excludes_host(self, url: str) -> bool:
        """Whether a pattern names the URL's host, and leaves out all of it."""
        return any(pattern.whole_host == host_key(url) for pattern in self._exclude if pattern.whole_host)


class _Pattern:
    def __init__(self, text: str, by_host: bool) -> None:
        self._host = ""
        if text.startswith(("http://", "https://")):
            self._host = host_key(text) if by_host else ""
            text = text[len(origin(text)) :] or "/"
        self._to_end = text.endswith("$")
        self._pieces = unquote(("" if text.startswith("/") else "*") + text.removesuffix("$")).split("*")
        self.whole_host = self._host if text.rstrip("*") == "/" else ""

    def matches(self, host: str, path: str) -> bool:
        first, *others = self._pieces
        if self._host not in ("", host) or not path.startswith(first):
            return False
        position = len(first)
        for piece in others:
            if (position := path.find(piece, position)) < 0:
                return False
            position += len(piece)
        return not self._to_end or (path.endswith(others[-1]) if others else path == first)

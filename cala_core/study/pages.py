"""Which page of the site a logged URL names, if it names a page at all."""

import re
from collections import Counter
from collections.abc import Iterable
from unicodedata import normalize
from urllib.parse import unquote, unquote_plus

from cala_core.model.tree import Hierarchy
from cala_core.study.referrers import bare_host, host_of
from cala_core.urls import host_key, page_key, path_key, split

RESULTS_AS_TYPED = "/results"  # below wherever cala is served: what its script fetches while a visitor types
_COMMON_ASSETS = "css js mjs map json xml txt png jpg jpeg gif svg webp avif ico woff woff2 ttf eot otf mp4 pdf zip"
_ENDING = re.compile(r"\.([a-z][a-z0-9]{0,4}|7z|webmanifest)$", re.IGNORECASE)
_PAGE_ENDING = re.compile(r"[sxp]?html?|php\d?|aspx?|jsp|jsf|cfm|cgi|do", re.IGNORECASE)
_FOR_PROGRAMS = re.compile(
    r"[/?&=](?:feed|rss\d*|atom)(?:=\w*)?/?(?:$|[?&])|[/-]ajax[/.]|/(?:wp-json|graphql|cdn-cgi|\.well-known)\b"
    r"|[?&](?:_rsc|callback|jsonp)=|/(?:healthz?|server-status)$|/api/(?:search|suggest)\b"
)
_SEARCH_PARAMETERS = (
    r"q|s|query|search(?:_?(?:term|text|query|word|api_fulltext))?|keywords?|keys|\w+(?:\[|%5B)(?:q|sword)(?:\]|%5D)"
)
_OTHER_SEARCH_PARAMETER = re.compile(r"(?:k|terms?|text|words?|phrase)=", re.IGNORECASE)  # on a known page of results
_AS_TYPED = re.compile(
    rf"(?:{RESULTS_AS_TYPED}\?(?:.*&)?q=|/dialog\?(?:$|(?:site|section|subsite|language|kind|sort|locale)=))"
)
_SEARCH_PATH = re.compile(r"/search(?:\.\w+)?/?$", re.IGNORECASE)
_IDENTIFYING = re.compile(r"(?:p|page|title|cat|tag|(?:\w+_)?id)=", re.IGNORECASE)
_PERSONAL = re.compile(r"[\w-]*(?:token|secret|password|session|e-?mail|signature|_key)=|(?:key|ip|sid|auth)=|.*@")
_ESCAPED_BYTE = re.compile(r"\\x(?=[0-9A-Fa-f]{2})")


class PageFinder:
    """Takes the target of a request, or a referrer of the site's own. Their host counts only if the site has it."""

    def __init__(
        self, hierarchy: Hierarchy | None, site_search: Iterable[str] = (), search_parameter: str | None = None
    ) -> None:
        self._hierarchy = hierarchy
        own = f"{re.escape(search_parameter)}|" if search_parameter else ""
        self._is_search_parameter = re.compile(f"(?:{own}{_SEARCH_PARAMETERS})=[^/]*", re.IGNORECASE).fullmatch
        self.origins = hierarchy.origins() if hierarchy else [""]
        sharing = Counter(map(host_of, self.origins))
        self._by_host = {host_of(site): site for site in self.origins if sharing[host_of(site)] == 1}
        self._by_host |= {host_key(site): site for site in self.origins}
        self._site_search = tuple(path_key(url) if url.startswith("/") else page_key(url) for url in site_search)
        self._parameters: dict[str, set[str]] = {}  # for each path, those that tell its pages apart
        self._endings: set[str] = set()
        for node in hierarchy.nodes.values() if hierarchy else ():
            for url in (node.url, *node.aliases) if node.url else ():
                _, path, query = split(url)
                self._endings.add(path.rpartition(".")[2])
                if query:
                    names = self._parameters.setdefault(path_key(path), set())
                    names.update(part.partition("=")[0] for part in query.split("&"))

    @property
    def asset_endings(self) -> set[str]:
        """Common endings for which `find` would never give a page."""
        return set(_COMMON_ASSETS.split()) - self._endings

    def origin_at(self, host: str) -> str | None:
        """That of the site's host with this name. A port matters only where two of its hosts differ in nothing else."""
        return self._by_host.get(host_key(f"http://{host}")) or self._by_host.get(bare_host(host))

    def find(self, url: str) -> str | None:
        """The page's key in the hierarchy, or else its `path_key`; None for assets, feeds and calls by scripts."""
        path, query = _path_and_query(url)
        # IIS logs a space as a plus.
        if known := self._known(url, path, query) or (
            "+" in path and self._known(url, path.replace("+", "%20"), query)
        ):
            return known
        ending = _ENDING.search(path)
        if not path.startswith("/") or (ending and not _PAGE_ENDING.fullmatch(ending[1])):
            return None
        if _FOR_PROGRAMS.search(f"{path}?{query}" if query else path):
            return None
        parts = query.split("&")
        if self._hierarchy:
            names = self._parameters.get(path_key(path), ()) if query else ()
            parts = [part for part in parts if part.partition("=")[0] in names or _IDENTIFYING.match(part)]
            if query and (known := self._known(url, path, "&".join(parts))):
                return known
            if "/api/" in path:
                return None
        # A page of results may have its terms in the path, or repeat them under any name.
        if rest := self._named_search(url, own_host=True):
            return path_key(path).removesuffix(rest.partition("?")[0]) if rest.startswith("/") else path_key(path)
        if query and self.is_site_search(url, own_host=True):
            parts = [] if _SEARCH_PATH.search(path) else list(filter(_IDENTIFYING.match, parts))
        kept = (part for part in parts if not self._is_search_parameter(part) and not _PERSONAL.match(unquote(part)))
        return path_key(f"{path}?{'&'.join(kept)}")

    def is_site_search(self, url: str, own_host: bool) -> bool:
        """Whether `url` is a page of results of the site's own search."""
        if self._named_search(url, own_host):
            return True
        path, query = _path_and_query(url)
        if not own_host or not query or self._known(url, path, query):
            return False
        return bool(_SEARCH_PATH.search(path)) or any(map(self._is_search_parameter, query.split("&")))

    def is_typing(self, url: str) -> bool:
        """Whether cala's script has asked for `url`, to show results on the page that the visitor is on."""
        return bool(_AS_TYPED.search(url)) and not (
            self._known(url, _path_and_query(url)[0], "") or self._named_search(url, own_host=True)
        )

    def search_term(self, url: str, own_host: bool) -> str | None:
        """What a page of results was asked for, as it was typed."""
        if not (self._site_search or "?" in url) or not self.is_site_search(url, own_host):
            return None
        parts = _path_and_query(url)[1].split("&")
        named = [*filter(self._is_search_parameter, parts), *filter(_OTHER_SEARCH_PARAMETER.match, parts)]
        typed = [unquote_plus(part.partition("=")[2]) for part in sorted(named, key=lambda part: part[:2] == "s=")]
        if (rest := self._named_search(url, own_host)) and rest.startswith("/"):  # as in /search/barn+owl
            typed.append(rest[1:].partition("?")[0].partition("/")[0].replace("+", " "))
        return next((term for text in typed if (term := normalize("NFC", " ".join(text.split())))), None)

    def _named_search(self, url: str, own_host: bool) -> str | None:
        """If it begins as the settings say that results do: the rest of it, or else a question mark."""
        keys = (page_key(url), path_key(url) * own_host) if self._site_search else ()
        rests = (key.removeprefix(start) for key in keys for start in self._site_search if key.startswith(start))
        return next((rest or "?" for rest in rests), None)

    def _known(self, url: str, path: str, query: str) -> str | None:
        """The page with this path and query on the host of `url`."""
        site = (len(self.origins) > 1 and self.origin_at(split(url)[0])) or self.origins[0]
        node = self._hierarchy and self._hierarchy.find(site + path + (query and f"?{query}"))
        return node.key if node else None


def _path_and_query(url: str) -> tuple[str, str]:
    host, path, query = split(_ESCAPED_BYTE.sub("%", url))  # servers log raw bytes as \xC3
    return path or "/" * bool(host), query

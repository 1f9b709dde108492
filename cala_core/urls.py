"""URL identity: the one place that decides when two URLs name the same page.

`resolve` gives the URL to fetch and to show. `page_key` and `path_key` give forms that are only for comparing.
"""

import re
from functools import lru_cache
from urllib.parse import quote, unquote, unquote_plus

from ada_url import join_url

# Parameters that say who came and from where, never which page.
_TRACKING = re.compile(
    r"(?:utm_\w+|pk_(?:campaign|kwd|source|medium)|mtm_\w+|mc_[ce]id|_ga|_gl|_hs(?:enc|mi)|mkt_tok|igshid|srsltid"
    r"|(?:g|d|fb|ms|y|tw|tt)clid|msclkid|[gw]braid|gad_source|phpsessid|jsessionid|aspsessionid\w*|cfid|cftoken)(?:=|$)",
    re.IGNORECASE,
)
_SESSION_IN_PATH = re.compile(r";jsessionid=[^/?]*", re.IGNORECASE)
_INDEX_FILE = re.compile(r"/(?:index\.(?:x?html?|php)|default\.aspx?)$", re.IGNORECASE)
_SAFE_IN_FRAGMENT = "!$&'()*+,;=:@/?%"
_CREDENTIALS = re.compile(r"(?<=://)[^/]*@")
CURRENT_VERSIONS = ("stable", "current", "latest")
UNRELEASED_VERSIONS = ("next", "dev", "devel", "main", "master", "nightly", "beta", "unstable", "canary", "trunk")
VERSION = "|".join((r"(?:v|version-)?(?:\d\d?|\d+(?:\.(?:\d+|x))+)", *CURRENT_VERSIONS, *UNRELEASED_VERSIONS))
LANGUAGE = r"[a-z]{2}(?:[-_][a-z]{2,4})?"
_EDITION = re.compile(rf"/({VERSION}|{LANGUAGE})(?=/)|[?&](?:lang|language|locale|hl|version)=([\w.-]+)", re.IGNORECASE)
_DEFAULT_PORT = re.compile(r":(?:80|443)$")
_BEYOND_ASCII = re.compile(r"[^\x00-\x7f]+")
_ORIGIN = re.compile(r"[^/?#]*://[^/?#]*")
_PARTS = re.compile(r"(?:[a-z][a-z0-9+.-]*://([^/?#]*))?([^?#]*)(?:\?([^#]*))?", re.IGNORECASE)
_REMEMBERED = 1 << 14  # URLs; each step of a run asks about every page again


def resolve(base: str, href: str) -> str | None:
    """Return where `href` leads from the page at `base`, as a browser reads it; None unless that is a web page.

    The fragment, credentials, tracking parameters and session ids are dropped.
    """
    try:
        url: str = join_url(base, href).partition("#")[0]
    except ValueError:
        return None
    if not url.startswith(("http://", "https://")):
        return None
    if "@" in url:
        url = _CREDENTIALS.sub("", url, count=1) if "@" in split(url)[0] else url
    if ";" in url:
        url = _SESSION_IN_PATH.sub("", url)
    address, _, query = url.partition("?")
    query = query and "&".join(part for part in query.split("&") if part and not _TRACKING.match(part))
    return f"{address}?{query}" if query else address


def encode_query(href: str, encoding: str) -> str:
    """`href` with its query escaped as a browser does on a page in `encoding`: in windows-1252 `?t=ü` is `?t=%FC`."""
    if href.isascii():
        return href
    address, mark, query = href.partition("?")
    escaped = _BEYOND_ASCII.sub(lambda run: quote(run[0], "", encoding, "xmlcharrefreplace"), query)
    return address + mark + escaped


def normalize(url: str) -> str | None:
    """`resolve` for a URL that is already absolute."""
    return resolve(url, url)


def tagged(url: str, href: str) -> str | None:
    """`url`, which `href` resolves to, with the campaign tags that `href` has; None without any. It is an alias.

    Click and session ids stay out, since they tell of a person.
    """
    parts = href.partition("#")[0].partition("?")[2].split("&")
    tags = [part for part in parts if part.startswith(("utm_", "mtm_"))]
    kept = (part for part in parts if part in tags or (part and not _TRACKING.match(part)))
    return str(join_url(url, f"?{'&'.join(kept)}")) if tags else None


def split(url: str) -> tuple[str, str, str]:
    """Return host (with any port), path and query. A bare path has an empty host."""
    parts = _PARTS.match(url)
    assert parts  # every group is optional
    return parts[1] or "", parts[2], parts[3] or ""


def origin(url: str) -> str:
    """`https://example.org:8443/a` gives `https://example.org:8443`."""
    return found[0] if (found := _ORIGIN.match(url)) else ""


@lru_cache(maxsize=_REMEMBERED)
def path_key(url: str) -> str:
    """Identify a page within its site. Takes a URL or a bare path with its query, as a log has it.

    `/caf%C3%A9/index.html?b=2&a=1&utm_source=x` and `/café?a=1&b=2` are one page. Case matters, as on most servers.
    """
    _, path, query = split(url)
    # Older sites escape bytes that are not UTF-8. Replacing those would give different pages one key.
    path = unquote(_SESSION_IN_PATH.sub("", path), errors="backslashreplace")
    path = _INDEX_FILE.sub("", path).rstrip("/") or "/"
    parameters = sorted(
        unquote_plus(part, errors="backslashreplace") for part in query.split("&") if part and not _TRACKING.match(part)
    )
    return f"{path}?{'&'.join(parameters)}" if parameters else path


@lru_cache(maxsize=1 << 16)
def page_key(url: str) -> str:
    """Identify a page anywhere: its `path_key` on its host. The scheme and a leading `www.` make no difference."""
    return host_key(url) + path_key(url)


def folder_keys(url: str) -> list[str]:
    """`https://example.org/a/b` gives `example.org`, `example.org/a` and `example.org/a/b`."""
    parts = page_key(url).partition("?")[0].rstrip("/").split("/")
    return ["/".join(parts[:depth]) for depth in range(1, len(parts) + 1)]


def host_key(url: str) -> str:
    """How its `page_key` begins, and so alike for the URLs of one host."""
    return _plain_host(split(url)[0])


@lru_cache(maxsize=1 << 12)
def _plain_host(host: str) -> str:
    return _DEFAULT_PORT.sub("", without_www(host.lower()))


def without_www(host: str) -> str:
    return host.removeprefix("www.")


@lru_cache(maxsize=_REMEMBERED)
def split_edition(url: str) -> tuple[str, tuple[str, ...]]:
    """What the editions of a page have in common, and the parts that may name a version or a language.

    `/docs/v2/de/a` gives `/docs/a/`, with `v2` and `de`. A number that ends a URL is an id or a page of a list.
    """
    path, mark, query = path_key(url).partition("?")
    address = path + ("" if path.rpartition("/")[2].isdigit() or path == "/" else "/") + mark + query
    return _EDITION.sub("", address), tuple(folder or parameter for folder, parameter in _EDITION.findall(address))


def edition(url: str) -> tuple[str, ...]:
    """Without bare numbers: only a look at the whole site tells whether `/12/` is a version."""
    return tuple(part for part in split_edition(url)[1] if not part.isdigit())


def moved(url: str, move: tuple[str, str] | None) -> str:
    """`url` under the second root of `move`, if it is under the first."""
    if move and (url.startswith(move[0]) or url == move[0][:-1]):
        return move[1] + url[len(move[0]) :]
    return url


def with_fragment(url: str, anchor: str) -> str:
    return f"{url}#{quote(anchor, _SAFE_IN_FRAGMENT)}" if anchor else url

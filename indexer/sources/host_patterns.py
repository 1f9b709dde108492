"""`--hosts`: the further hosts that belong to a site, and the ones to suggest for it."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from functools import cache
from typing import TYPE_CHECKING

from cala_core.errors import CalaError
from cala_core.urls import normalize, split, without_www
from indexer.sources.http.hosts import is_loopback

if TYPE_CHECKING:
    from publicsuffixlist import PublicSuffixList

_WRITTEN = re.compile(r"(?:(?:https?|\*)://)?(?P<name>\[.*\]|[^/:@?#\\]+)(?::(?P<port>\d+|\*))?(?:/\*?)?", re.I)
_HOST = re.compile(r"(?P<name>[a-z0-9_*-]+(?:\.[a-z0-9_*-]+)*|\[[0-9a-f:]+\])(?::(?P<port>\d+))?")
_LOOPBACK_RANGE = re.compile(r"127(?:\.\d+){0,2}(?:\.\*)+")
_ADDRESS = re.compile(r"[\d.*]+|\[.*\]")
_LAST_PORT = 65535
_NAMED = 5  # related hosts in a summary


def parse_patterns(written: Iterable[str]) -> tuple[str, ...]:
    """Each as a name with wildcards and perhaps a port. One string may hold several, between commas or spaces."""
    return tuple(dict.fromkeys(_parse(word) for text in written for word in text.replace(",", " ").split()))


def matching(patterns: Iterable[str], url: str) -> list[str]:
    """Those that name the URL's host. One without a port stands for every port, and `www.` makes no difference."""
    if not (host := _HOST.fullmatch(split(url)[0])):
        return []
    name, port = without_www(host["name"]), host["port"] or ("443" if url.startswith("https:") else "80")
    spellings = [spelling + ending for spelling in (name, f"www.{name}") for ending in ("", f":{port}")]
    return [
        pattern
        for pattern in patterns
        if pattern in spellings or ("*" in pattern and any(_fits(spelling, pattern) for spelling in spellings))
    ]


def related_hosts(root: str, patterns: Sequence[str], linked: Counter[str]) -> list[str]:
    """A sentence, if any, on the origins in `linked` that share the domain of `root`. The most linked go first."""
    pages: Counter[str] = Counter()
    for url, count in sorted(linked.items()):
        if _is_related(url, root) and not matching(patterns, url):
            pages[split(url)[0]] += count
    if not pages:
        return []
    most = [host for host, _ in pages.most_common(_NAMED)]
    more = f" and {len(pages) - _NAMED:,} more" * (len(pages) > _NAMED)
    wanted = (f"*.{domain}" if len(pages) > 1 and (domain := _domain(_name(host))) else host for host in most)
    option = ",".join(dict.fromkeys([*patterns, *wanted]))
    return [f"Related hosts were left out: {', '.join(most)}{more}. To take them in, add --hosts '{option}'"]


def _parse(word: str) -> str:
    if not (parts := _WRITTEN.fullmatch(word)) or int((parts["port"] or "").strip("*") or 0) > _LAST_PORT:
        shown = word.rpartition("@")[2]
        raise CalaError(f"--hosts takes hosts without a path, such as '*.example.org' or a.example.org:81: {shown!r}.")
    name = re.sub(r"^\.", "*.", parts["name"].removesuffix("."))
    if not _LOOPBACK_RANGE.fullmatch(name):
        name = split(normalize(f"http://{name}/") or "")[0]
        if not _HOST.fullmatch(name):
            raise CalaError(f"--hosts {word!r} is no host's name.")
        if "*" in name and not _is_one_owners(name):
            raise CalaError(
                f"--hosts {word!r} would let the crawl into other people's sites. "
                "End it with a dot and a domain of your own, as in '*.example.org'."
            )
    return name if parts["port"] in (None, "*") else f"{name}:{int(parts['port'])}"


def _is_one_owners(pattern: str) -> bool:
    """Not `*example.org`, `example.*` or `*.co.uk`."""
    domain = pattern.rpartition("*")[2].partition(".")[2]
    return bool(domain) and not _ADDRESS.fullmatch(domain) and not _suffixes().is_public(domain)


def _fits(host: str, pattern: str) -> bool:
    """`127.0.0.*` stands for addresses, and not for `127.0.0.example.org`."""
    if _LOOPBACK_RANGE.match(pattern) and not _ADDRESS.fullmatch(_name(host)):
        return False
    return fnmatchcase(host, pattern)


def _is_related(url: str, root: str) -> bool:
    host, own = split(url)[0], split(root)[0]
    if not _HOST.fullmatch(host) or "*" in host or without_www(host) == without_www(own):
        return False
    if _name(host) == _name(own) or (is_loopback(url) and is_loopback(root)):
        return True
    may_share = _name(host).split(".")[-2:] == _name(own).split(".")[-2:]  # which spares most sites loading the list
    return may_share and _domain(_name(host)) == _domain(_name(own)) != ""


def _name(host: str) -> str:
    return re.sub(r":\d+$", "", host)


def _domain(name: str) -> str:
    """What its owner has registered: `example.ac.uk` for `physics.example.ac.uk`. An address has none."""
    if name.endswith(".localhost"):
        return "localhost"
    return "" if _ADDRESS.fullmatch(name) else _suffixes().privatesuffix(name, accept_unknown=True) or ""


@cache
def _suffixes() -> "PublicSuffixList":
    from publicsuffixlist import PublicSuffixList

    return PublicSuffixList(accept_unknown=False)  # so that `*.internal` is a private domain

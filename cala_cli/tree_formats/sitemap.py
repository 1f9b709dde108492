"""sitemap.xml, split under an index where the protocol's limits require it."""

from collections.abc import Iterator
from html import escape
from urllib.parse import quote

from cala_cli.tree_formats.forest import Forest
from cala_core.urls import origin

MAX_URLS = 50_000
MAX_BYTES = 50 << 20
MAX_URL_LENGTH = 2047


def locations(forest: Forest, folder: str) -> tuple[list[str], int]:
    """The URLs that a sitemap in `folder` may list, and how many others the protocol bars."""
    urls = [quote(row.node.url, safe="%/:?@!$&'()*+,;=") for row in forest if row.node.url and row.node.indexed]
    allowed = [url for url in urls if origin(url) == origin(folder) and len(url) <= MAX_URL_LENGTH]
    return allowed, len(urls) - len(allowed)


def render(urls: list[str], folder: str, stem: str) -> list[str]:
    """One sitemap; or an index followed by its parts, which it expects at `part_name` in `folder`."""
    parts = [_document("urlset", entries) for entries in _batches(urls)]
    if len(parts) == 1:
        return parts
    names = (quote(part_name(stem, number)) for number in range(1, len(parts) + 1))
    return [_document("sitemapindex", [_entry("sitemap", folder + name) for name in names]), *parts]


def part_name(stem: str, number: int) -> str:
    return f"{stem}-{number}.xml"


def _batches(urls: list[str]) -> Iterator[list[str]]:
    room = MAX_BYTES - len(_document("urlset", []))
    entries: list[str] = []
    size = 0
    for url in urls:
        entry = _entry("url", url)
        if len(entries) == MAX_URLS or size + len(entry) > room:
            yield entries
            entries, size = [], 0
        entries.append(entry)
        size += len(entry)  # all ASCII
    yield entries


def _entry(tag: str, url: str) -> str:
    return f"<{tag}><loc>{escape(url)}</loc></{tag}>\n"


def _document(tag: str, entries: list[str]) -> str:
    opening = f'<?xml version="1.0" encoding="UTF-8"?>\n<{tag} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">\n'
    return f"{opening}{''.join(entries)}</{tag}>\n"

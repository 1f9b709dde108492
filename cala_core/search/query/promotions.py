"""The results that the owner has put first for a query: pages of the index, or any other address."""

from collections.abc import Sequence
from functools import lru_cache
from urllib.parse import urljoin

from cala_core.overrides.names import stands_in_for
from cala_core.search.catalog import Catalog, Ref
from cala_core.search.query.filters import Filters
from cala_core.search.settings import Promoted, SearchSettings
from cala_core.search.text import languages
from cala_core.search.text.analysis import Phrase, is_unspaced, words
from cala_core.urls import normalize, page_key


def promoted_words(settings: SearchSettings) -> list[list[str]]:
    """Each as its own only synonym, which keeps it from being corrected where the sites lack it."""
    return [[word] for query in settings.pinned for word in words(query) if not is_unspaced(word)]


def promotions(
    catalog: Catalog, filters: Filters, settings: SearchSettings, asked: Phrase
) -> dict[Ref | str, Promoted]:
    """By page, or by address where the index has no such page. Those for more words come first, then the later."""
    spoken = catalog.lexicon(filters.keys).spoken
    queries = [query for query in reversed(settings.pinned) if _is_asked(query, asked, spoken)]
    found: dict[Ref | str, Promoted] = {}
    for query in sorted(queries, key=lambda query: -len(words(query))):
        for result in map(Promoted.of, settings.pinned[query]):
            for target in _targets(catalog, filters, result):
                found.setdefault(target, result)
    return found


def _is_asked(query: str, asked: Phrase, spoken: Sequence[str]) -> bool:
    """Whether the visitor has typed all its words, with any endings. One in quotes must be the whole query."""
    wanted = words(query)
    if not wanted or query.startswith('"'):
        return bool(asked) and wanted == asked
    return any(_stems(language, wanted) <= _stems(language, asked) for language in spoken)


@lru_cache(maxsize=4096)
def _stems(language: str, phrase: Phrase) -> frozenset[str]:
    return frozenset(languages.stems(language, phrase))


def _targets(catalog: Catalog, filters: Filters, result: Promoted) -> list[Ref | str]:
    urls = list(dict.fromkeys(urljoin(site.home, result.url) for site in filters.sites))
    # All sites are asked, so that a page of a private one is not taken for an outside address.
    if pages := catalog.find(urls, dict.fromkeys([*filters.keys, *catalog.sites])):
        visible = {url: ref for url, ref in pages.items() if ref[0] in filters.keys}
        return [ref for url, ref in visible.items() if not (result.while_indexed and _has_gone(catalog, url, ref))]
    if result.while_indexed or not urls or not (url := normalize(urls[0])):
        return []
    return [] if not result.title and page_key(url).startswith(tuple(catalog.sites)) else [urls[0]]


def _has_gone(catalog: Catalog, url: str, found: Ref) -> bool:
    return stands_in_for(url, catalog.nodes([found])[0].node.key, catalog.sites[found[0]].home)

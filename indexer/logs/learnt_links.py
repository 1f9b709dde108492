"""Which links a site's visitors see under search results, in words for its owner."""

from collections.abc import Iterable

from cala_core.search.query.request import LinkMode
from indexer.backends import Backend


def pages_with_learnt_links(backend: Backend, site: str, urls: Iterable[str]) -> int:
    return len(backend.snapshot().learnt_links(site, list(urls)))


def what_visitors_see(learnt_pages: int, mode: LinkMode) -> str:
    """`mode` is the setting `links` of `[search]`."""
    usual = {"top": "the site's top pages", "both": "child links and the site's top pages", "none": "no links"}
    otherwise = usual.get(mode, "child links")
    if not learnt_pages:
        return f"Search results now show {otherwise}."
    pages = f"{learnt_pages:,} page{'s' * (learnt_pages > 1)}"
    if mode in ("children", "none"):
        return (
            f"Search results now show {otherwise}. Learnt links are stored for {pages}, "
            f'but links = "{mode}" under [search] in cala.toml keeps them hidden.'
        )
    return f"Search results now show learnt links under {pages}, and {otherwise} under the others."

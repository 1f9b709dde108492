"""Sites and sections under any natural spelling: with or without the scheme, the host or a final slash."""

from collections.abc import Sequence
from urllib.parse import urljoin

from cala_core.search.catalog import Catalog, Ref
from cala_core.urls import host_key, normalize, page_key


def site_named(catalog: Catalog, name: str, keys: Sequence[str]) -> str | None:
    """By its key, or by the address of its folder, of its home page or of any of its pages."""
    if name in keys:
        return name
    wanted = _loosely(name)
    named = (key for key in keys if wanted in (_loosely(key), _loosely(catalog.sites[key].home)))
    return next(named, None) or (ref[0] if (ref := node_named(catalog, name, keys)) else None)


def further_host_named(catalog: Catalog, name: str, site: str) -> str | None:
    """The key of its home page, if `name` is the address of one of the site's further hosts."""
    info = catalog.sites[site]
    homes = (home for home in info.subsites if host_key(home) == _loosely(name) != host_key(info.home))
    return min(homes, key=len, default=None)


def node_named(catalog: Catalog, name: str, keys: Sequence[str]) -> Ref | None:
    """By its key or its URL, or by a path from the root of its host or from its site's home page."""
    if found := catalog.find([name], keys):
        return found[name]
    if "://" in name:
        return None
    homes = [catalog.sites[key].home for key in keys]
    path = name.strip().lstrip("/")
    try:
        urls = [*(urljoin(home, f"/{path}") for home in homes), *(urljoin(home, f"./{path}") for home in homes)]
    except ValueError:
        return None
    found = catalog.find(spellings := [f"https://{path}", *urls], keys)
    return next((found[url] for url in spellings if url in found), None)


def _loosely(address: str) -> str:
    url = normalize(address.strip() if "://" in address else f"https://{address.strip().lstrip('/')}")
    return page_key(url).rstrip("/") if url else address

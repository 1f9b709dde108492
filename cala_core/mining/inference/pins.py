"""The owner's word on parents, which overrules every other witness."""

from collections.abc import Mapping

from cala_core.mining.navigation import Navigation
from cala_core.urls import resolve


def resolve_pins(navigation: Navigation, pins: Mapping[str, str | None]) -> dict[int, int | None]:
    """Pins name pages by URL or by path. One file serves many sites, so those of other sites are passed over."""
    site, first_page = navigation.site, navigation.first_page

    def number(name: str) -> int | None:
        url = resolve(site.pages[0].url, name)
        return site.number(url) if url else None

    resolved: dict[int, int | None] = {}
    for name, parent_name in pins.items():
        page, parent = number(name), number(parent_name) if parent_name else None
        # The later pages of a list have no place of their own, and an export gives them no parent.
        if page is not None and first_page[page] == page and (parent is not None or not parent_name):
            resolved[page] = None if parent is None else first_page[parent]
    return resolved

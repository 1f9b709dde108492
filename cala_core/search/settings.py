"""The table `[search]` of `cala.toml`."""

from typing import Annotated

from msgspec import Meta, Struct

from cala_core.search.query.request import LinkMode


class SearchSettings(Struct, frozen=True, forbid_unknown_fields=True):
    synonyms: list[list[str]] = []  # each list means one thing
    pinned: dict[str, list[str]] = {}  # a query, and the URLs or paths to put first
    editions: list[str] = []  # the versions or languages to show among copies, best first
    filters: list[str] = []  # the `fields` whose values are counted and offered
    links: LinkMode = "auto"
    links_shown: Annotated[int, Meta(ge=1, le=10)] = 6

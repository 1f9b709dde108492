"""Visits, counted by page. A page is named by its key in the hierarchy, or else by its path."""

from collections import Counter

from msgspec import Struct, field

Clicks = Counter[tuple[str, str]]  # by source and target


class Period(Struct):
    views: Counter[str] = field(default_factory=Counter)
    clicks: Clicks = field(default_factory=Counter)
    first_clicks: Clicks = field(default_factory=Counter)  # from the landing page, after a search engine
    votes: Clicks = field(default_factory=Counter)  # the clicks, where one visitor's count once for each link


class Traffic(Struct):
    whole: Period
    earlier: Period  # to learn from
    later: Period  # to judge on
    search_landings: Counter[str] | None  # None without referrers


def by_source(clicks: Clicks) -> dict[str, dict[str, int]]:
    sources: dict[str, dict[str, int]] = {}
    for (source, target), count in clicks.items():
        sources.setdefault(source, {})[target] = count
    return sources

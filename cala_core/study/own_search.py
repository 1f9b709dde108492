"""How the product's own search is used, where the owner lets it count."""

from msgspec import Struct

from cala_core.study.estimates import Share, share

# `top` is whatever replaces the child links under a result: the site's top pages, or the links learnt from logs.
LINK_KINDS = ("result", "ancestor", "child", "top")


class QueryCount(Struct, frozen=True):
    query: str
    searches: int


class LinkUse(Struct, frozen=True):
    kind: str
    shown: int
    clicked: int
    rate: Share | None

    @classmethod
    def of(cls, kind: str, shown: int, clicked: int) -> "LinkUse":
        return cls(kind, shown, clicked, share(min(clicked, shown), shown))  # one link can be clicked twice


class OwnSearch(Struct, frozen=True):
    searches: int
    without_results: int
    top_queries: list[QueryCount]
    queries_without_results: list[QueryCount]
    links: list[LinkUse]

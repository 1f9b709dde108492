"""The query tree that back ends translate. Its words are already analysed: an engine compares them as they are."""

from typing import Literal

from msgspec import Struct

# Words separated by ASCII white space, scored by BM25, with positions. "text" holds every word of the page.
# "symbols" and "names" are only asked for single words, unscored.
TextField = Literal["text", "title", "headings", "terms", "labels", "symbols", "names"]
# One exact value a page, to filter and count by.
Keyword = Literal["site", "subsite", "language", "url_class"]
# One integer a page. Pages are numbered in tree order, so a section is a range of numbers.
Numeric = Literal["number", "parent"]


class Words(Struct, frozen=True, gc=False):
    """One word, or several in a row. Scores BM25 times `weight`."""

    field: TextField
    words: tuple[str, ...]
    weight: float = 1.0


class Best(Struct, frozen=True):
    """Any of `options`. Scores the best of them plus `others` times the rest (a disjunction-max query)."""

    options: tuple["Query", ...]
    others: float = 0.0


class Bool(Struct, frozen=True):
    """All of `must` and none of `must_not`; without a `must`, at least one of `should`. Scores their sum."""

    must: tuple["Query", ...] = ()
    should: tuple["Query", ...] = ()
    must_not: tuple["Query", ...] = ()


class Fixed(Struct, frozen=True):
    """Matches as `query` does, and scores `score`."""

    query: "Query"
    score: float = 0.0


class Is(Struct, frozen=True, gc=False):
    """Scores nothing."""

    field: Keyword
    value: str


class Within(Struct, frozen=True, gc=False):
    """From `start` up to, but without, `stop`. Scores nothing."""

    field: Numeric
    start: int
    stop: int


# A `Best` without options and a `Bool` with neither `must` nor `should` match nothing.
Query = Words | Best | Bool | Fixed | Is | Within

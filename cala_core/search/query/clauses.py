"""The query tree that back ends translate. Its words are already analysed: an engine compares them as they are."""

from msgspec import Struct

from cala_core.model.fields import IdField, TextField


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

    field: str  # one of `KEYWORDS`
    value: str


class Within(Struct, frozen=True, gc=False):
    """From `start` up to, but without, `stop`. Scores nothing."""

    field: IdField
    start: int
    stop: int


# A `Best` without options and a `Bool` with neither `must` nor `should` match nothing.
Query = Words | Best | Bool | Fixed | Is | Within

"""One score from a page's words and its meaning.

The weights of the word score are those of a softmax regression on the queries of docs/accuracy.md, rounded.
"""

from collections.abc import Mapping
from math import log
from typing import NamedTuple

from cala_core.search.catalog import Ref


class Candidate(NamedTuple):
    by_words: float
    by_meaning: float | None  # None where that is not known; it is then estimated from the words
    coverage: float  # the share of the query that it holds
    recency: float  # a factor, as is the next
    owners_weight: float


class _WordWeights(NamedTuple):
    relative: float  # times a page's word score as a share of the best
    absolute: float  # times its word score over the query's rarity, which is high where it defines or names the words


# By whether the model is the English one. The multilingual one is right less often.
_WORD_WEIGHTS = {True: _WordWeights(0.09, 0.013), False: _WordWeights(0.22, 0.035)}
_FOR_OBSCURITY = 0.1  # times the query's obscurity, added to the absolute weight
_ABOUT_THE_WORDS = 3  # the absolute score of a page that has them in its title
_GREATEST_ABSOLUTE = 10
_RECENCY, _OWNERS_WEIGHT = 0.05, 0.12  # times their logarithms


def fused(pages: Mapping[Ref, Candidate], rarity: float, obscurity: float, *, is_english: bool) -> dict[Ref, float]:
    weights = _WORD_WEIGHTS[is_english]
    absolute_weight = weights.absolute + _FOR_OBSCURITY * obscurity
    best_by_words = max((page.by_words for page in pages.values()), default=0) or 1
    best_by_meaning = max([0, *(page.by_meaning or 0 for page in pages.values())])

    def score(page: Candidate) -> float:
        relative, absolute = page.by_words / best_by_words, page.by_words / rarity
        estimate = best_by_meaning * relative * page.coverage * min(1, absolute / _ABOUT_THE_WORDS)
        return (
            (estimate if page.by_meaning is None else page.by_meaning)
            + weights.relative * relative
            + absolute_weight * min(absolute, _GREATEST_ABSOLUTE)
            + _RECENCY * log(page.recency)
            + _OWNERS_WEIGHT * log(page.owners_weight)
        )

    return {ref: score(page) for ref, page in pages.items()}

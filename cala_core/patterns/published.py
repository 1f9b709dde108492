"""The pattern builder as the thesis has it (chapter 7 and appendix A).

`significant` is its criterion, on which `paths` builds. `build_patterns` is the whole algorithm without our
refinements, kept as the yardstick.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from cala_core.patterns.outliers import cantelli_bounds

WILDCARD = "*"
BETA = 0.05  # a p-estimator this close to 1 counts as 1

_SEPARATOR = re.compile(r"(://|[/?&=#])")
_END = "\n"

Tokens = tuple[str, ...]


def tokenise(url: str) -> Tokens:
    """Tokens and the separators between them."""
    return tuple(filter(None, _SEPARATOR.split(url)))


def significant(p_estimators: Mapping[str, float]) -> set[str]:
    """Of sibling tokens, each with the share of hubs that link through it, those that must not become a wildcard."""
    _, upper = cantelli_bounds(p_estimators.values())
    return {token for token, estimator in p_estimators.items() if estimator > upper or estimator >= 1 - BETA}


def build_patterns(hubs: Sequence[Iterable[str]]) -> set[Tokens]:
    """Each hub is the URLs it links to."""
    linked: defaultdict[Tokens, set[int]] = defaultdict(set)
    for number, hub in enumerate(hubs):
        for url in hub:
            linked[(*tokenise(url), _END)].add(number)

    def grow(prefix: Tokens, urls: list[Tokens]) -> Iterator[Tokens]:
        siblings = defaultdict(list)
        for url in urls:
            siblings[url[len(prefix)]].append(url)
        if siblings.pop(_END, None):
            yield prefix
        estimators = {
            token: len(set[int]().union(*(linked[url] for url in below))) / len(hubs)
            for token, below in siblings.items()
            if not _SEPARATOR.fullmatch(token)
        }
        for token in estimators.keys() - significant(estimators) - {WILDCARD} if estimators else ():
            siblings[WILDCARD] += siblings.pop(token)
        for token, below in siblings.items():
            yield from grow((*prefix, token), below)

    return set(grow((), list(linked)))


def match(patterns: Iterable[Tokens], url: str) -> Tokens | None:
    """The pattern that fits `url`; of several, the one whose literals come first."""
    tokens = tokenise(url)
    fitting = (
        pattern
        for pattern in patterns
        if len(pattern) == len(tokens)
        and all(
            wanted == token or (wanted == WILDCARD and not _SEPARATOR.fullmatch(token))
            for wanted, token in zip(pattern, tokens, strict=True)
        )
    )
    return min(fitting, key=lambda pattern: [token == WILDCARD for token in pattern], default=None)

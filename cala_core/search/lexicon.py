"""The words that sites really use. Stems, prefixes and typos are all resolved here, into words of the index."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache, partial
from heapq import nlargest
from itertools import takewhile
from math import log
from operator import eq
from string import ascii_lowercase

from cala_core.search import languages
from cala_core.search.snapshot import Snapshot

_LookUp = Callable[[str], Mapping[str, int]]

_MOST_VARIANTS = 24
_MOST_COMPLETIONS = 12


def rarity(pages_with_word: int, pages: int) -> float:
    """BM25's inverse document frequency."""
    return log(1 + (pages - pages_with_word + 0.5) / (pages_with_word + 0.5))


class Lexicon:
    """Of some sites only, so that no correction gives away a word of a private one."""

    def __init__(self, snapshot: Snapshot, keys: Sequence[str]) -> None:
        sites = sorted((snapshot.sites[key] for key in keys), key=lambda site: -site.pages)
        spoken = list(dict.fromkeys(language for site in sites for language in site.written_in or ("en",)))
        self._pages = sum(site.pages for site in sites)
        self._beginning = lru_cache(maxsize=1024)(partial(_beginning, snapshot, keys))
        self.function_words = languages.FUNCTION_WORDS.get(next(iter(spoken), ""), frozenset())
        self.variants = lru_cache(maxsize=4096)(partial(_variants, self._beginning, spoken))
        self.completions = lru_cache(maxsize=4096)(partial(_completions, self._beginning))

    def pages_with(self, word: str) -> int:
        return self._beginning(word[:3]).get(word, 0)

    def rarity(self, word: str) -> float:
        return rarity(self.pages_with(word), self._pages)

    def correction(self, word: str) -> str | None:
        """The commonest of the nearest words: one slip away, or two in a long word."""
        if len(word) < 4 or not word.isalpha():
            return None
        from rapidfuzz import distance, process  # few queries need it

        # A slip either spares the first letter, or is the only one.
        starts = {word[1:], word[1] + word[0] + word[2:]}
        starts.update(letter + rest for letter in {*ascii_lowercase, *word} for rest in (word, word[1:]))
        known = [*self._beginning(word[0]), *filter(self.pages_with, starts)]
        most = 1 if len(word) < 8 else 2
        near = process.extract(word, known, scorer=distance.OSA.distance, score_cutoff=most, limit=None)
        ranked = sorted((slips, -self.pages_with(other), other) for other, slips, _ in near if other.isalpha())
        return ranked[0][-1] if ranked else None


def _beginning(snapshot: Snapshot, sites: Sequence[str], prefix: str) -> Mapping[str, int]:
    if len(sites) == 1:
        return snapshot.words(sites[0], prefix)
    merged: Counter[str] = Counter()
    for site in sites:
        merged.update(snapshot.words(site, prefix))
    return merged


def _variants(beginning: _LookUp, spoken: Sequence[str], word: str) -> list[str]:
    """Other words with the same stem in one of the languages, the commonest first."""
    found: dict[str, int] = {}
    for language in spoken if len(word) > 2 else ():
        [stem] = languages.stems(language, [word])
        shared = len(list(takewhile(bool, map(eq, word, stem))))
        known = beginning(word[: max(shared - 1, 3 if shared > 2 else 2)])  # copy, copies; make, making
        stemmed = zip(known.items(), languages.stems(language, list(known)), strict=True)
        found.update(entry for entry, other in stemmed if other == stem)
    found.pop(word, None)
    return nlargest(_MOST_VARIANTS, found, key=found.__getitem__)


def _completions(beginning: _LookUp, prefix: str) -> list[str]:
    known = beginning(prefix)
    # A name with underscores is in the index word by word too, so only a part of one needs it whole.
    longer = (word for word in known if word != prefix and ("_" in prefix or "_" not in word))
    return nlargest(_MOST_COMPLETIONS, longer, key=known.__getitem__)

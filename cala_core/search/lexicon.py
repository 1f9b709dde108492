"""The words that sites really use. Stems, prefixes and typos are all resolved here, into words of the index."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache
from heapq import nlargest
from itertools import takewhile
from math import log
from string import ascii_lowercase

from cala_core.search import languages
from cala_core.search.snapshot import SiteInfo, Snapshot

_MOST_VARIANTS = 24
_MOST_COMPLETIONS = 12


def rarity(pages_with_word: int, pages: int) -> float:
    """BM25's inverse document frequency."""
    return log(1 + (pages - pages_with_word + 0.5) / (pages_with_word + 0.5))


class Lexicon:
    """Of some sites only, so that no correction gives away a word of a private one."""

    def __init__(self, snapshot: Snapshot, sites: Sequence[SiteInfo]) -> None:
        self._snapshot = snapshot
        self._sites = sorted(sites, key=lambda site: -site.pages)
        self._pages = sum(site.pages for site in sites)
        self._languages = list(dict.fromkeys(tag for site in self._sites for tag in site.written_in or ("en",)))
        self.function_words = languages.FUNCTION_WORDS.get(next(iter(self._languages), ""), frozenset())
        self._beginning = lru_cache(maxsize=1024)(self._look_up)
        self.variants = lru_cache(maxsize=4096)(self._variants)
        self.completions = lru_cache(maxsize=4096)(self._completions)

    def pages_with(self, word: str) -> int:
        return self._beginning(word[:3]).get(word, 0) if len(word) > 1 else self._beginning(word).get(word, 0)

    def rarity(self, word: str) -> float:
        return rarity(self.pages_with(word), self._pages)

    def correction(self, word: str) -> str | None:
        """The commonest of the nearest words: one slip away, or two in a long word."""
        if len(word) < 4 or not word.isalpha():
            return None
        from rapidfuzz import distance, process  # few queries need it

        # A slip either spares the first letter, or is the only one.
        known = dict(self._beginning(word[0]))
        starts = {word[1:], word[1] + word[0] + word[2:]}
        starts.update(letter + rest for letter in {*ascii_lowercase, *word} for rest in (word, word[1:]))
        known |= {start: pages for start in starts if (pages := self.pages_with(start))}
        slips = 1 if len(word) < 8 else 2
        near = process.extract(word, list(known), scorer=distance.OSA.distance, score_cutoff=slips, limit=None)
        return min(((slips, -known[other], other) for other, slips, _ in near), default=(None,))[-1]

    def _look_up(self, prefix: str) -> Mapping[str, int]:
        if len(self._sites) == 1:
            return self._snapshot.words(self._sites[0].key, prefix)
        merged: Counter[str] = Counter()
        for site in self._sites:
            merged.update(self._snapshot.words(site.key, prefix))
        return merged

    def _variants(self, word: str) -> list[str]:
        """Other words with the same stem in one of the sites' languages."""
        found: dict[str, int] = {}
        for language in self._languages if len(word) > 2 else ():
            [stem] = languages.stems(language, [word])
            shared = len(list(takewhile(lambda pair: pair[0] == pair[1], zip(word, stem, strict=False))))
            known = self._beginning(word[: max(shared - 1, 3 if shared > 2 else 2)])  # copy, copies; make, making
            stemmed = zip(known.items(), languages.stems(language, list(known)), strict=True)
            found.update(entry for entry, other in stemmed if other == stem)
        found.pop(word, None)
        return nlargest(_MOST_VARIANTS, found, key=found.__getitem__)

    def _completions(self, prefix: str) -> list[str]:
        known = self._beginning(prefix)
        # A name with underscores is in the index word by word too, so only a part of one needs it whole.
        longer = (word for word in known if word != prefix and ("_" in prefix or "_" not in word))
        return nlargest(_MOST_COMPLETIONS, longer, key=known.__getitem__)

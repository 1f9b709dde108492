"""The words that sites really use. Stems, prefixes and typos are all resolved here, into words of the index."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import cache, cached_property, lru_cache, partial
from heapq import nlargest
from itertools import chain, takewhile
from math import log
from operator import eq
from string import ascii_lowercase

from cala_core.search.query.clauses import Bool, Is, Words
from cala_core.search.snapshot import Snapshot
from cala_core.search.text import languages, names

_LookUp = Callable[[str], Mapping[str, int]]

_MOST_VARIANTS = 24
_MOST_COMPLETIONS = 12
_MOST_CORRECTIONS = 12
_MOST_CONTAINING = 200
_WIDELY = 0.05  # of the pages
_SHORTEST_COMPOUND = 6


def rarity(pages_with_word: int, pages: int) -> float:
    """BM25's inverse document frequency."""
    return log(1 + (pages - pages_with_word + 0.5) / (pages_with_word + 0.5))


class Lexicon:
    """Of some sites only, so that no correction gives away a word of a private one."""

    def __init__(self, snapshot: Snapshot, keys: Sequence[str]) -> None:
        sites = sorted((snapshot.sites[key] for key in keys), key=lambda site: -site.pages)
        self.spoken = list(dict.fromkeys(language for site in sites for language in site.written_in or ("en",))) or [
            "en"
        ]
        self._snapshot, self._keys = snapshot, keys
        self._pages = sum(site.pages for site in sites)
        self._beginning = lru_cache(maxsize=1024)(partial(_beginning, snapshot, keys))
        self.containing = lru_cache(maxsize=4096)(partial(_containing, cache(partial(_everything, snapshot, keys))))
        self.variants = lru_cache(maxsize=4096)(partial(_variants, self._beginning, self.spoken))
        self.completions = lru_cache(maxsize=4096)(partial(_completions, self._beginning))

    @cached_property
    def widely_spoken(self) -> list[str]:
        """Without the languages of a few pages, which may only have been taken for them."""
        sites = Bool(should=tuple(Is("site", key) for key in self._keys))
        marks = {language: Words("names", (names.written_in(language),)) for language in self.spoken[1:]}
        counts = {language: self._snapshot.count(Bool((sites, mark))).pages for language, mark in marks.items()}
        return [self.spoken[0], *(language for language in counts if counts[language] >= _WIDELY * self._pages)]

    def pages_with(self, word: str) -> int:
        return self._beginning(word[:3]).get(word, 0)

    def rarity(self, word: str) -> float:
        return rarity(self.pages_with(word), self._pages)

    def corrections(self, word: str) -> list[str]:
        """The nearest words, the commonest first: one slip away, or two in a long word."""
        if len(word) < 4 or not word.isalpha():
            return []
        from rapidfuzz import distance, process  # few queries need it

        # A slip either spares the first letter, or is the only one.
        starts = {word[1:], word[1] + word[0] + word[2:]}
        starts.update(letter + rest for letter in {*ascii_lowercase, *word} for rest in (word, word[1:]))
        known = [*self._beginning(word[0]), *filter(self.pages_with, starts)]
        most = 1 if len(word) < 8 else 2
        near = process.extract(word, known, scorer=distance.OSA.distance, score_cutoff=most, limit=None)
        ranked = sorted({(slips, -self.pages_with(other), other) for other, slips, _ in near if other.isalpha()})
        return [other for slips, _, other in ranked[:_MOST_CORRECTIONS] if slips == ranked[0][0]]


def _containing(everything: Callable[[], tuple[Mapping[str, int], str]], part: str) -> list[str]:
    """The words that have `part` anywhere within them, the commonest first."""
    pages, text = everything()
    ends = (found.end() for found in re.finditer(rf"{re.escape(part)}\S*", text))
    found = (text[text.rfind(" ", 0, end) + 1 : end] for end in ends)
    return nlargest(_MOST_CONTAINING, (word for word in found if word != part), key=pages.__getitem__)


def _everything(snapshot: Snapshot, sites: Sequence[str]) -> tuple[Mapping[str, int], str]:
    """The words in the Latin alphabet that are long enough to be compounds; also as one text, to search in."""
    listed = (_beginning(snapshot, sites, initial).items() for initial in ascii_lowercase)
    pages = {word: count for word, count in chain(*listed) if len(word) >= _SHORTEST_COMPOUND and word.isalpha()}
    return pages, " ".join(pages)


def _beginning(snapshot: Snapshot, sites: Sequence[str], prefix: str) -> Mapping[str, int]:
    if len(sites) == 1:
        return snapshot.words(sites[0], prefix)
    merged: Counter[str] = Counter()
    for site in sites:
        merged.update(snapshot.words(site, prefix))
    return merged


def _variants(beginning: _LookUp, spoken: Sequence[str], word: str) -> dict[str, tuple[str, ...]]:
    """Other words with the same stem, the commonest first, each with the languages in which it has that stem."""
    pages: dict[str, int] = {}
    found: dict[str, tuple[str, ...]] = {}
    for language in spoken if len(word) > 2 else ():
        [stem] = languages.stems(language, [word])
        shared = len(list(takewhile(bool, map(eq, word, stem))))
        known = beginning(word[: max(shared - 1, 3 if shared > 2 else 2)])  # copy, copies; make, making
        stemmed = zip(known, languages.stems(language, list(known)), strict=True)
        alike = {other: known[other] for other, its_stem in stemmed if its_stem == stem}
        for other in sorted(languages.with_other_particles(language, word)):
            if count := beginning(other[:3]).get(other):
                alike[other] = count
        alike.pop(word, None)
        for other in nlargest(_MOST_VARIANTS, alike, key=alike.__getitem__):
            pages[other], found[other] = alike[other], (*found.get(other, ()), language)
    return {other: found[other] for other in sorted(found, key=pages.__getitem__, reverse=True)}


def _completions(beginning: _LookUp, prefix: str) -> list[str]:
    known = beginning(prefix)
    # A name with underscores is in the index word by word too, so only a part of one needs it whole.
    longer = (word for word in known if word != prefix and ("_" in prefix or "_" not in word))
    return nlargest(_MOST_COMPLETIONS, longer, key=known.__getitem__)

"""Which words of a query are typos, and what was meant."""

import re
from collections.abc import Callable, Iterable, Sequence

from cala_core.search.text.analysis import split_identifier, words
from cala_core.search.text.lexicon import Lexicon

# Whether some page has all these phrases, and the literal text unless it is empty.
Holds = Callable[[Sequence[tuple[str, ...]], str], bool]

_WORD = re.compile(r"[^\W_]+")
_FAR_COMMONER = 30


class Speller:
    def __init__(self, lexicon: Lexicon, holds: Holds) -> None:
        self._lexicon = lexicon
        self._holds = holds

    def corrected(self, query: str, start: int, end: int, unfinished: bool) -> str:
        """That part of the query, with each word that the sites lack replaced by the likeliest that they have."""
        text = query[start:end]
        if all(map(self._lexicon.pages_with, words(text))):
            return text

        def correct(match: re.Match[str]) -> str:
            if self._is_known(match[0], unfinished and match.end() == len(text)):
                return match[0]
            before, after = words(query[: start + match.start()]), words(query[start + match.end() : end + 50])
            return self._meant(words(match[0])[0], before[-1:], after[:1]) or match[0]

        return _WORD.sub(correct, text)

    def _is_known(self, text: str, unfinished: bool) -> bool:
        folded, parts = words(text), split_identifier(text)
        if len(folded) != 1 or self._lexicon.pages_with(folded[0]):
            return True
        return bool(unfinished and self._lexicon.completions(folded[0])) or (
            len(parts) > 1 and self._holds([parts], "")
        )

    def _meant(self, word: str, before: tuple[str, ...], after: tuple[str, ...]) -> str | None:
        lexicon = self._lexicon
        corrections, variants = lexicon.corrections(word), lexicon.variants(word)
        if not corrections:
            pairs = (" ".join(pair) for pair in lexicon.halves(word) if self._holds([pair], ""))
            return None if variants else next(pairs, None)
        fitting = (other for other in corrections if self._stands_beside(other, before, after))
        correction = next(fitting, corrections[0]) if len(corrections) > 1 else corrections[0]
        # A typo can share its stem with some rare word by chance.
        rival = max(map(lexicon.pages_with, variants), default=0)
        return correction if lexicon.pages_with(correction) > _FAR_COMMONER * rival else None

    def _stands_beside(self, word: str, before: tuple[str, ...], after: tuple[str, ...]) -> bool:
        return any(len(pair) == 2 and self._holds([pair], "") for pair in ((*before, word), (word, *after)))


def as_written(corrected: str, typed: str, spellings: Iterable[str]) -> str:
    """Corrections come from the index, without accents. Give them back those that `spellings` show."""
    known = {words(word): word.lower() for spelling in spellings for word in _WORD.findall(spelling)}
    kept = set(_WORD.findall(typed))
    return _WORD.sub(lambda match: match[0] if match[0] in kept else known.get(words(match[0]), match[0]), corrected)

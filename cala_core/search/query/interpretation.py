"""What a query means on these sites: its terms, with typos corrected."""

import re
from collections.abc import Iterator, Sequence

from msgspec import Struct

from cala_core.search.query.concordance import Concordance
from cala_core.search.query.syntax import MAX_LENGTH, MAX_PIECES, QueryPart, pieces, subdivided
from cala_core.search.query.terms import Term, TermBuilder
from cala_core.search.text import frequencies, languages
from cala_core.search.text.analysis import Phrase, encode, symbols, whole_identifier, words
from cala_core.search.text.lexicon import Lexicon
from cala_core.search.text.spelling import Correction, Speller

__all__ = ["Interpreter", "Meaning", "Term"]

_WORD = re.compile(r"(?<![^\W_])[^\W_]++(?!['’]t\b)")  # "wasn" is no word
_RAREST_WORD, _COMMON_WORD, _EVERYDAY_WORD = 2.0, 3.0, 4.0  # Zipf frequencies
_PUNCTUATION = "?!.,;:¿¡"


class Meaning(Struct):
    text: str  # as corrected
    terms: list[Term]
    excluded: list[Term]
    symbols: list[str]
    spoken: Sequence[str] = ("en",)  # the sites' languages, the commonest first
    suggestion: str | None = None  # with the corrections that are in doubt too

    @property
    def required(self) -> list[Term]:
        return [term for term in self.terms if not term.optional]

    @property
    def rarity(self) -> float:
        return sum(term.rarity for term in self.required)

    @property
    def is_a_sentence(self) -> bool:
        """`terms and conditions` is none."""
        return sum(term.optional for term in self.terms) > 1

    @property
    def wanted(self) -> str:
        """Its text without what it excludes."""
        return " ".join(term.text for term in self.terms) if self.excluded else self.text[:MAX_LENGTH]

    @property
    def words(self) -> Phrase:
        return tuple(word for term in self.terms for word in term.words)


class Interpreter:
    """Of one query."""

    def __init__(
        self, query: str, lexicon: Lexicon, concordance: Concordance, synonyms: Sequence[Sequence[str]]
    ) -> None:
        self._query = query
        self._lexicon = lexicon
        self._concordance = concordance
        self._synonyms = _by_phrase(synonyms)
        self._function_words = languages.function_words(lexicon.spoken, words(query[:MAX_LENGTH]))
        self._builder = TermBuilder(lexicon, concordance, self._synonyms, self._function_words)
        self._speller = Speller(lexicon, concordance.pages_with, self._function_words)

    def interpret(self, *, correct: bool = True) -> Meaning:
        typed = pieces(self._query)
        worded = [piece for piece in typed if words(piece.text)]
        excluded = [piece for piece in worded if piece.negated and not self._is_an_option(piece, worded)]
        joined = self._join_synonyms([piece for piece in worded if piece not in excluded])
        wanted = [part for piece in joined for part in self._parts(piece)][:MAX_PIECES]
        is_minor = list(map(self._is_function_word, wanted))
        optional = [minor and not all(is_minor) for minor in is_minor]
        terms = [self._term(*each) for each in zip(wanted, (piece.text for piece in wanted), optional, strict=True)]
        self._builder.join(terms)

        corrected = suggested = self._query
        for at in reversed(range(len(wanted) if correct else 0)):  # from the end, so that positions stay as they are
            piece = wanted[at]
            if corrections := self._corrections(piece, terms[at], corrected):
                start, end = piece.start, piece.start + len(piece.text)
                text = _replaced(piece.text, {word: to for word, to in corrections.items() if to.is_certain})
                corrected = corrected[:start] + text + corrected[end:]
                suggested = suggested[:start] + _replaced(piece.text, corrections) + suggested[end:]
                if text != piece.text:
                    terms[at] = self._term(piece, text, optional[at])

        operators = symbols(encode(" ".join(piece.text for piece in typed if piece not in excluded)))
        return Meaning(
            corrected,
            terms,
            [self._builder.exact(p.text) if p.quoted else self._builder.inflected(p.text) for p in excluded],
            [operator.decode() for operator in operators],
            self._lexicon.spoken,
            suggested if suggested != corrected else None,
        )

    def _is_an_option(self, piece: QueryPart, query: Sequence[QueryPart]) -> bool:
        """Whether `-name` is meant as written, as in `find -name`."""
        others = [words(other.text) for other in query if not other.negated]
        if not others or piece.quoted:
            return not others
        option = words(piece.text)
        before = [word for other in query if other.start < piece.start for word in words(other.text)][-1:]
        readings = [[*others, option], *([[(*before, *option)]] if before else [])]
        return any(self._concordance.writes(f"-{piece.text}", phrases, in_any_case=True) for phrases in readings)

    def _join_synonyms(self, wanted: list[QueryPart]) -> Iterator[QueryPart]:
        """Make one piece of neighbours that together have a synonym."""
        longest = max(map(len, self._synonyms), default=1)
        while wanted:
            first, size = wanted[0], 1
            for count, last in enumerate(wanted[1:longest], 2):
                text = self._query[wanted[0].start : last.start + len(last.text)]
                if words(text) in self._synonyms and not any(piece.quoted for piece in wanted[:count]):
                    first, size = QueryPart(text, first.start), count
            yield first
            wanted = wanted[size:]

    def _parts(self, piece: QueryPart) -> list[QueryPart]:
        if piece.quoted or piece.text.startswith("-") or words(piece.text) in self._synonyms:
            return [piece]
        return [part for part in subdivided(piece, self._lexicon.spoken) if words(part.text)]

    def _is_function_word(self, piece: QueryPart) -> bool:
        letters = re.sub("['’-]", "", piece.text.strip(_PUNCTUATION))
        is_plain = letters.isalpha() and not piece.quoted and not piece.text.startswith("-")
        return piece.is_minor or (is_plain and self._function_words.issuperset(words(piece.text)))

    def _term(self, piece: QueryPart, text: str, optional: bool) -> Term:
        """`text` is that of the piece, or its correction."""
        if piece.quoted or optional:
            term = self._builder.exact(text, quoted=piece.quoted)
            term.optional = optional
            return term
        unfinished = piece.start + len(piece.text) == len(self._query) and text[-1].isalnum()
        return self._builder.loose(text, unfinished=unfinished)

    def _corrections(self, piece: QueryPart, term: Term, query: str) -> dict[str, Correction]:
        """For each word of the piece that the sites lack in every form, as it is typed."""
        if term.quoted or term.optional or term.words in self._synonyms:
            return {}
        found = {}
        for match in _WORD.finditer(piece.text):
            folded, start, end = words(match[0]), piece.start + match.start(), piece.start + match.end()
            if len(folded) == 1 and not self._lexicon.pages_with(folded[0]):
                is_unfinished = end == len(self._query) and self._lexicon.completions(folded[0])
                before, after = words(query[:start])[-1:], words(query[end : end + 50])[:1]
                if not is_unfinished and (correction := self._correction(folded[0], term, before, after)):
                    found[match[0]] = correction
        return found

    def _correction(self, word: str, term: Term, before: Phrase, after: Phrase) -> Correction | None:
        inflections = self._lexicon.variants(word)
        others = [form for form in term.forms if form != term.words and form[-1] not in inflections]
        if not others:
            correction = self._speller.correction(word, before, after)
            # A compound that the site lacks is as much a word as its parts are.
            is_compound = (
                correction and term.fragments and len(term.words) == 1 and len(correction.word) < len(word) - 1
            )
            return None if is_compound else correction
        halves = (form for form in others if "".join(form) == word and min(map(len, form)) > 2)
        if (
            term.text.islower()
            and word.isalpha()
            and (pair := next(halves, None))
            and not self._speller.is_a_word(word)
        ):
            return Correction(" ".join(pair), is_certain=True)
        return None


def is_in_words(meaning: Meaning, lexicon: Lexicon, *, common: bool = False) -> bool:
    """Whether at least half of it is words of the sites or their languages. A model finds sense even in `asdfgh`.

    Of a language's words, only the `common` ones are sure to be more than noise: the others include `qwerty`.
    """
    least = _COMMON_WORD if common else _RAREST_WORD

    def is_a_word(word: str) -> bool:
        return lexicon.pages_with(word) > 0 or _zipf(word, lexicon.spoken, enough=least) >= least

    loose = [term for term in meaning.required if not term.quoted and not whole_identifier(term.text)]
    worded = [
        term
        for term in loose
        if not re.search(r"\d", term.text)
        and (all(map(is_a_word, term.words)) or (len(term.words) == 1 and term.fragments))
    ]
    return bool(worded) and 2 * len(worded) >= len(loose)


def obscurity(meaning: Meaning) -> float:
    """From 0 for everyday words to 1 for a query with a name such as `pg_dump`, of which a model knows nothing."""
    if any(whole_identifier(term.text) for term in meaning.required):
        return 1.0
    if not frequencies.is_listed(meaning.spoken[0]):
        return 0.0
    wanted = (word for term in meaning.required for word in term.words if not re.search(r"\d", word))
    rarest = min((_zipf(word, meaning.spoken, enough=_EVERYDAY_WORD) for word in wanted), default=_EVERYDAY_WORD)
    return 1 - rarest / _EVERYDAY_WORD


def _zipf(word: str, spoken: Sequence[str], enough: float) -> float:
    """In the sites' main languages or in English, whichever uses it most, up to what is `enough`."""
    greatest = 0.0
    for language in dict.fromkeys((*spoken[:2], "en")):
        if (greatest := max(greatest, frequencies.zipf_if_rare(language, word))) >= enough:
            return enough
    return greatest


def _by_phrase(synonyms: Sequence[Sequence[str]]) -> dict[Phrase, list[Phrase]]:
    found: dict[Phrase, list[Phrase]] = {}
    for group in synonyms:
        phrases = list(filter(None, map(words, group)))
        for phrase in phrases:
            found.setdefault(phrase, []).extend(other for other in phrases if other != phrase)
    return found


def _replaced(text: str, corrections: dict[str, Correction]) -> str:
    return _WORD.sub(lambda match: corrections[match[0]].word if match[0] in corrections else match[0], text)

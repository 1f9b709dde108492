"""What a query means on these sites: its terms, each with the forms in which a page may hold it."""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise

from msgspec import Struct, structs

from cala_core.search.query.syntax import MAX_LENGTH, MAX_PIECES, QueryPart, pieces
from cala_core.search.text import languages
from cala_core.search.text.analysis import encode, is_unspaced, split_identifier, symbols, whole_identifier, words
from cala_core.search.text.lexicon import Lexicon
from cala_core.search.text.spelling import Holds, Speller

Phrase = tuple[str, ...]

# What a form is worth beside the word as typed.
_VARIANT = 0.8
_SYNONYM = 0.8
_RESPELLED = 0.6
_SCATTERED = 0.3
_COMPLETION = 0.35

_JOINT = re.compile(r"(?<=\w{3})[./-](?=[^\W\d]\w\w)")


class Term(Struct):
    text: str  # as typed
    words: Phrase
    forms: dict[Phrase, float]  # any will do; each with its weight
    rarity: float
    quoted: bool = False
    optional: bool = False  # a function word among others
    fragments: list[Phrase] = []  # what a partial match may hold instead
    only_in: dict[Phrase, tuple[str, ...]] = {}  # for a form that shares its stem in just some of the sites' languages

    def on_page(self, written_in: Collection[str]) -> "Term":
        foreign = {form for form, spoken in self.only_in.items() if written_in and set(spoken).isdisjoint(written_in)}
        return structs.replace(self, forms={form: worth for form, worth in self.forms.items() if form not in foreign})


class Meaning(Struct):
    text: str  # as corrected
    terms: list[Term]
    excluded: list[Term]
    symbols: list[str]

    @property
    def required(self) -> list[Term]:
        return [term for term in self.terms if not term.optional]

    @property
    def rarity(self) -> float:
        return sum(term.rarity for term in self.required)

    @property
    def words(self) -> Phrase:
        return tuple(word for term in self.terms for word in term.words)


class Interpreter:
    def __init__(self, lexicon: Lexicon, synonyms: Sequence[Sequence[str]], holds: Holds) -> None:
        self._lexicon = lexicon
        self._holds = holds
        self._synonyms: dict[Phrase, list[Phrase]] = {}
        for group in synonyms:
            phrases = list(filter(None, map(words, group)))
            for phrase in phrases:
                self._synonyms.setdefault(phrase, []).extend(other for other in phrases if other != phrase)

    def interpret(self, query: str) -> Meaning:
        typed = pieces(query)
        worded = [piece for piece in typed if words(piece.text)]
        excluded = [piece for piece in worded if piece.negated and not self._is_an_option(piece, worded)]
        joined = self._join_synonyms([piece for piece in worded if piece not in excluded], query)
        wanted = [part for piece in joined for part in self._parts(piece)][:MAX_PIECES]
        function_words = languages.function_words(self._lexicon.spoken, words(query[:MAX_LENGTH]))
        speller, terms, corrected = Speller(self._lexicon, self._holds), [], query
        for piece in reversed(wanted):  # from the end, so that corrections leave earlier positions as they are
            end = piece.start + len(piece.text)
            unfinished = end == len(query) and piece.text[-1].isalnum()
            is_meant = piece.quoted or words(piece.text) in self._synonyms
            text = piece.text if is_meant else speller.corrected(corrected, piece.start, end, unfinished)
            corrected = corrected[: piece.start] + text + corrected[end:]
            terms.append(self._term(text, piece.quoted, unfinished, function_words))
        if all(term.optional for term in terms):
            for term in terms:
                term.optional = False
        operators = symbols(encode(" ".join(piece.text for piece in typed if piece not in excluded)))
        exclusions = [self._term(piece.text, piece.quoted, False) for piece in excluded]
        return Meaning(corrected, terms[::-1], exclusions, [operator.decode() for operator in operators])

    def _is_an_option(self, piece: QueryPart, query: Sequence[QueryPart]) -> bool:
        """Whether `-name` is meant as written, as in `find -name`."""
        others = [words(other.text) for other in query if not other.negated]
        if not others or piece.quoted:
            return not others
        option, literal = words(piece.text), f"-{piece.text}"
        before = [word for other in query if other.start < piece.start for word in words(other.text)][-1:]
        return self._holds([*others, option], literal) or (bool(before) and self._holds([(*before, *option)], literal))

    def _join_synonyms(self, wanted: list[QueryPart], query: str) -> Iterator[QueryPart]:
        """Make one piece of neighbours that together have a synonym."""
        longest = max(map(len, self._synonyms), default=1)
        while wanted:
            first, size = wanted[0], 1
            for count, last in enumerate(wanted[1:longest], 2):
                text = query[wanted[0].start : last.start + len(last.text)]
                if words(text) in self._synonyms and not any(piece.quoted for piece in wanted[:count]):
                    first, size = QueryPart(text, first.start, quoted=False, negated=False), count
            yield first
            wanted = wanted[size:]

    def _parts(self, piece: QueryPart) -> Iterator[QueryPart]:
        """`str.split` and `user-defined` are two terms, which score more side by side. `e-mail` and `3.11` are one."""
        if piece.quoted or piece.text.startswith("-") or words(piece.text) in self._synonyms:
            yield piece
            return
        start = piece.start
        for text in _JOINT.split(piece.text):
            if words(text):
                yield QueryPart(text, start, quoted=False, negated=False)
            start += len(text) + 1

    def _term(self, text: str, quoted: bool, unfinished: bool, function_words: Collection[str] = ()) -> Term:
        lexicon, phrase = self._lexicon, words(text)
        *head, last = phrase
        term = Term(text, phrase, {phrase: 1.0}, sum(map(lexicon.rarity, phrase)), quoted)
        if quoted:
            return term
        whole = whole_identifier(text)
        if whole and lexicon.pages_with(whole):
            term.forms, term.rarity = {(whole,): 1.0, phrase: _SCATTERED}, lexicon.rarity(whole)
            return term
        if whole and unfinished and (completions := lexicon.completions(whole)):
            term.forms |= {(completion,): _COMPLETION for completion in completions}
            return term
        term.optional = not head and last in function_words and text.isalpha()
        endings: dict[str, float] = {}
        # Each ending of a phrase is a costly query, so a phrase gets them only if it is not there as it is.
        if not is_unspaced(last) and not (head and self._holds([phrase], "")):
            if unfinished and not (term.optional and lexicon.pages_with(last)):
                endings = dict.fromkeys(lexicon.completions(last), _COMPLETION)
            for variant, spoken in lexicon.variants(last).items():
                if variant not in endings and len(spoken) < len(lexicon.spoken):
                    term.only_in[(*head, variant)] = spoken
                endings[variant] = _VARIANT
        if endings:
            # An engine would score a rare form above the common word that it stands for.
            commonest = min(map(lexicon.rarity, [last, *endings]))
            own = lexicon.rarity(last) if lexicon.pages_with(last) else commonest
            term.rarity = term.rarity if head else own
            for ending, weight in sorted(endings.items(), key=lambda item: -item[1]):
                term.forms[(*head, ending)] = weight * min(1, own / lexicon.rarity(ending))
        for synonym in self._synonyms.get(phrase, ()):
            term.forms[synonym] = _SYNONYM
            term.only_in.pop(synonym, None)
            for variant, spoken in lexicon.variants(synonym[-1]).items():
                if (form := (*synonym[:-1], variant)) not in term.forms:
                    term.forms[form], term.only_in[form] = _SYNONYM * _VARIANT, spoken
        if any(map(is_unspaced, phrase)):
            # Never single characters, and no pair out of a word of three: they are in too many other words.
            term.fragments = list(pairwise(phrase[:MAX_PIECES])) if len(phrase) > 3 else []
        elif head:
            term.fragments = [(word,) for word in phrase[:MAX_PIECES]]
            if lexicon.pages_with(joined := "".join(phrase)):  # e-mail, email
                term.forms.setdefault((joined,), _RESPELLED)
        elif text.isascii() and len(parts := split_identifier(text)) > 1:  # MultiStop, multi_stop
            term.forms.setdefault(parts, _RESPELLED)
        return term

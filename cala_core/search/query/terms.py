"""A term of a query, and the forms in which a page may hold it."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import groupby, pairwise

from msgspec import Struct, structs

from cala_core.search.query.concordance import Concordance
from cala_core.search.query.syntax import MAX_PIECES
from cala_core.search.text import acronyms, compounds, frequencies, respelling, segmentation
from cala_core.search.text.analysis import Phrase, is_unspaced, split_identifier, whole_identifier, words
from cala_core.search.text.lexicon import Lexicon

# What a form is worth beside the word as typed.
_VARIANT = 0.95
_SYNONYM = 0.8
_REGROUPED = 0.8
_ACRONYM = 0.7
_RESPELLED = 0.6
_COMPOUND = 0.7
_COMPLETION = 0.35
_SCATTERED = 0.3

_HYPHENATED = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)+")
_PLURAL = re.compile(r"[a-z]{2,}[a-rt-z]s")
_ORDINARY_WORD = 3.5  # Zipf frequency, above which a word in small letters is not taken for an acronym
_FEW_TERMS = 8  # a longer query is not searched for words to join


class Term(Struct):
    text: str  # as typed
    words: Phrase
    forms: dict[Phrase, float]  # any will do; each with its weight
    rarity: float
    quoted: bool = False
    optional: bool = False  # a function word among others
    fragments: list["Term"] = []  # a partial match may hold one of these instead
    needs_all_fragments: bool = False
    only_in: dict[Phrase, tuple[str, ...]] = {}  # for a form that shares its stem in just some of the sites' languages

    def on_page(self, written_in: Collection[str]) -> "Term":
        foreign = {form for form, spoken in self.only_in.items() if written_in and set(spoken).isdisjoint(written_in)}
        return structs.replace(self, forms={form: worth for form, worth in self.forms.items() if form not in foreign})


class TermBuilder:
    def __init__(
        self,
        lexicon: Lexicon,
        concordance: Concordance,
        synonyms: Mapping[Phrase, Sequence[Phrase]],
        function_words: Collection[str],
    ) -> None:
        self._lexicon = lexicon
        self._concordance = concordance
        self._synonyms = synonyms
        self._function_words = function_words

    def exact(self, text: str, *, quoted: bool = False) -> Term:
        """As it is written, in whichever letters."""
        phrase = words(text)
        spellings = respelling.spellings(text, self._lexicon.spoken)
        forms = dict.fromkeys((phrase, *(other for other in spellings if self._is_in_use(other, phrase))), 1.0)
        return Term(text, phrase, forms, min(map(self._rarity, forms)), quoted)

    def inflected(self, text: str, *, unfinished: bool = False) -> Term:
        """Also with other endings, and by its synonyms."""
        lexicon, term = self._lexicon, self.exact(text)
        whole = whole_identifier(text)
        if whole and lexicon.pages_with(whole):
            term.forms, term.rarity = {(whole,): 1.0, term.words: _SCATTERED}, lexicon.rarity(whole)
        elif whole and unfinished and (completions := lexicon.completions(whole)):
            term.forms |= {(completion,): _COMPLETION for completion in completions}
        else:
            if len(term.words) == 1 and "en" in lexicon.spoken:
                spellings = ((other,) for other in respelling.across_the_atlantic(*term.words))
                term.forms |= {other: _VARIANT for other in spellings if self._is_in_use(other, term.words)}
            for spelling in list(term.forms):
                self._add_endings(term, spelling, unfinished)
            self._add_synonyms(term)
        return term

    def loose(self, text: str, *, unfinished: bool = False) -> Term:
        """Also joined or split, within compounds, and spelled out."""
        term = self.inflected(text, unfinished=unfinished)
        phrase, lexicon = term.words, self._lexicon
        if any(map(is_unspaced, phrase)):
            if not any(map(self._concordance.holds, term.forms)):
                term.fragments = list(map(self.exact, segmentation.fragments("".join(phrase))[:MAX_PIECES]))
        elif len(phrase) == 1:
            self._add_forms_of_a_word(term)
        elif not (whole_identifier(text) and any("_" in form[0] or "-" in form[0] for form in term.forms)):
            term.fragments, term.needs_all_fragments = list(map(self.exact, phrase[:MAX_PIECES])), True
            if _HYPHENATED.fullmatch(text) and not self._concordance.holds(phrase):
                term.fragments = [self._part_of_a_compound(word) for word in phrase[:MAX_PIECES] if len(word) > 2]
            self._add(term, self._regrouped(phrase), _REGROUPED)
        if not any(all(map(lexicon.pages_with, form)) for form in term.forms) and len(phrase) == 1:
            parts = compounds.parts(phrase[0], lexicon)
            term.fragments = [self._part_of_a_compound(part) for part in parts]
        return term

    def join(self, terms: Sequence[Term]) -> None:
        """Give neighbours the forms that stand for them together: `childcare`, `0800123456`, `FOI`."""
        if len(terms) > _FEW_TERMS:
            return
        numbers = [list(run) for is_number, run in groupby(terms, _is_number) if is_number]
        pairs = [list(pair) for pair in pairwise(terms) if not pair[0].optional]
        for run in (*pairs, *(run for run in numbers if len(run) > 2)):
            self._share(run, self._regrouped(_words_of(run)), _REGROUPED)
        for start in range(len(terms)):
            for end in range(start + 2, min(start + acronyms.LENGTHS.stop, len(terms) + 1)):
                if end - start > 2 or len(terms) == 2:
                    self._share(terms[start:end], self._acronyms(terms[start:end]), _ACRONYM)

    def _is_in_use(self, spelling: Phrase, typed: Phrase) -> bool:
        if len(spelling) > 1 or len(typed) > 1:
            return self._concordance.holds(spelling)
        lexicon = self._lexicon
        return bool(
            lexicon.pages_with(*spelling) or lexicon.variants(*spelling).keys() - {*typed, *lexicon.variants(*typed)}
        )

    def _add_endings(self, term: Term, spelling: Phrase, unfinished: bool) -> None:
        lexicon, (*head, last) = self._lexicon, spelling
        # Each ending of a phrase is a costly query, so a phrase gets them only if it is not there as it is.
        if is_unspaced(last) or (head and self._concordance.holds(spelling)):
            return
        endings = dict.fromkeys(lexicon.completions(last) if unfinished else (), _COMPLETION)
        for variant, spoken in lexicon.variants(last).items():
            if variant not in endings and len(spoken) < len(lexicon.spoken):
                term.only_in[(*head, variant)] = spoken
            endings[variant] = _VARIANT
        if endings:
            # An engine would score a rare form above the common word that it stands for.
            own = lexicon.rarity(last) if lexicon.pages_with(last) else min(map(lexicon.rarity, endings))
            term.rarity = term.rarity if head else min(term.rarity, own)
            for ending, weight in sorted(endings.items(), key=lambda item: -item[1]):
                term.forms.setdefault((*head, ending), weight * min(1, own / lexicon.rarity(ending)))

    def _add_synonyms(self, term: Term) -> None:
        for synonym in self._synonyms.get(term.words, ()):
            term.forms[synonym] = _SYNONYM
            term.only_in.pop(synonym, None)
            for variant, spoken in self._lexicon.variants(synonym[-1]).items():
                if (form := (*synonym[:-1], variant)) not in term.forms:
                    term.forms[form], term.only_in[form] = _SYNONYM * _VARIANT, spoken

    def _add_forms_of_a_word(self, term: Term) -> None:
        [word], lexicon = term.words, self._lexicon
        self._add(term, self._regrouped(term.words), _REGROUPED)
        parts = split_identifier(term.text) if term.text.isascii() else ()
        if len(parts) > 1 and self._concordance.holds(parts):  # MultiStop, multi_stop
            self._add(term, [parts], _RESPELLED)
        self._add_compounds(term)
        self._add(term, self._spelled_out(word, term.text), _ACRONYM)
        if "en" in lexicon.spoken and not lexicon.pages_with(word) and _PLURAL.fullmatch(word):  # websites, FAQs
            self._add(term, self._regrouped((word[:-1],)), _REGROUPED)
            self._add(term, self._spelled_out(word[:-1], term.text.rstrip("sS")), _ACRONYM)

    def _spelled_out(self, word: str, typed: str) -> Sequence[Phrase]:
        """What a word stands for, if it is meant as an acronym."""
        if len(word) not in acronyms.LENGTHS or not (phrases := self._concordance.spelled_out(word)):
            return ()
        is_rare = len(word) > 2 and frequencies.zipf(self._lexicon.spoken[0], word) < _ORDINARY_WORD
        return phrases if typed.isupper() or is_rare or self._is_written_in_capitals(word) else ()

    def _part_of_a_compound(self, part: str) -> Term:
        term = self.inflected(part)
        self._add_compounds(term)
        return term

    def _add_compounds(self, term: Term) -> None:
        spellings = (term.words, *respelling.spellings(term.text, self._lexicon.spoken))
        found = ((other,) for one in spellings for other in compounds.containing("".join(one), self._lexicon))
        forms, spoken = [form for form in found if form not in term.forms], compounds.written_in(self._lexicon)
        self._add(term, forms, _COMPOUND)
        if len(spoken) < len(self._lexicon.spoken):
            term.only_in |= dict.fromkeys(forms, spoken)

    def _regrouped(self, phrase: Phrase) -> list[Phrase]:
        """The same letters or digits, with the spaces where the sites have them."""
        lexicon, joined = self._lexicon, "".join(phrase)
        found: list[Phrase] = []
        if len(phrase) > 1 and not any(map(is_unspaced, phrase)):
            variants = (other for other, spoken in lexicon.variants(joined).items() if lexicon.spoken[0] in spoken)
            found += ((word,) for word in (joined, *variants) if lexicon.pages_with(word) and word not in phrase)
        if len(phrase) == 1 or joined.isdigit():
            found += respelling.splits(joined, lexicon, self._is_a_split, self._function_words)
        return [form for form in found if form != phrase]

    def _is_a_split(self, parts: Phrase) -> bool:
        """The `t` of "t-shirt" is a part of a word, and that of "don't read" is not."""
        if parts[0] in respelling.CLITICS and parts[1].isalpha():
            return self._concordance.writes("-".join(parts), [parts], in_any_case=True)
        return self._concordance.holds(parts)

    def _acronyms(self, run: Sequence[Term]) -> list[Phrase]:
        if run[0].optional or run[-1].optional:
            return []
        known = filter(self._lexicon.pages_with, acronyms.of_phrase(_words_of(run)))
        # Initials match by chance, so the site must use the words side by side too, or have three of them in capitals.
        likely = (acronym for acronym in known if len(acronym) > 2 or self._concordance.holds(_words_of(run)))
        return [(acronym,) for acronym in likely if self._is_written_in_capitals(acronym)]

    def _is_written_in_capitals(self, word: str) -> bool:
        is_known = self._lexicon.pages_with(word) > 0
        return is_known and self._concordance.writes(word.upper(), [(word,)], in_any_case=False)

    def _share(self, run: Sequence[Term], forms: Sequence[Phrase], worth: float) -> None:
        for term in run if not any(term.quoted for term in run) else ():
            self._add(term, forms, worth)

    def _add(self, term: Term, forms: Iterable[Phrase], worth: float) -> None:
        for form in forms:
            term.forms.setdefault(form, worth * min(1, term.rarity / self._rarity(form)))

    def _rarity(self, phrase: Phrase) -> float:
        return sum(map(self._lexicon.rarity, phrase))


def _is_number(term: Term) -> bool:
    return "".join(term.words).isdigit()


def _words_of(terms: Sequence[Term]) -> Phrase:
    return tuple(word for term in terms for word in term.words)

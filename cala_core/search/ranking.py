"""Which pages match a query, and what each kind of evidence is worth."""

from collections.abc import Iterator
from itertools import islice, pairwise

from cala_core.search import names
from cala_core.search.interpretation import Meaning, Phrase, Term
from cala_core.search.query import Best, Bool, Fixed, Query, TextField, Words

FIELDS: dict[TextField, float] = {"text": 1.0, "title": 0.6, "headings": 0.3, "terms": 0.3, "labels": 0.3}
ADJACENT: dict[TextField, float] = {"text": 0.6, "title": 0.3, "headings": 0.3}
# For a query that equals one of a page's names, times the rarity of its terms.
NAMES: dict[names.Kind, float] = {"heading": 1.0, "term": 1.0, "label": 0.5}
IN_A_ROW = 1.5
OTHER_FORMS = 0.3
NEARLY_TITLE = 1.5
SYMBOL = 1.0
FRAGMENT = 0.5
# Far above any sum of the others.
EXACT_TITLE = 1000.0
PINNED = 100_000.0

_FORMS_IN_SMALL_FIELDS = 6
_LONGEST_PAIRED = 6  # a longer query is a quotation, for which the whole phrase is enough


def complete(meaning: Meaning) -> Query:
    """Matches the pages that hold every required term."""
    held = [_held(term) for term in meaning.required] or [Words("symbols", (symbol,)) for symbol in meaning.symbols]
    return Bool(must=tuple(held), must_not=_excluded(meaning)) if held else Best(())


def partial(meaning: Meaning) -> Query | None:
    """Matches the pages that hold enough to be shown, complete ones too. None if those are all."""
    quoted = tuple(_held(term) for term in meaning.required if term.quoted)
    loose = [term for term in meaning.required if not term.quoted]
    if not loose or (len(meaning.required) == 1 and not loose[0].fragments):
        return None
    some = [_held(term) for term in loose]
    for term in loose:
        fragments = tuple(Words("text", fragment) for fragment in term.fragments)
        if fragments:  # all the words of an identifier, or any pair of characters
            some.append(Bool(must=fragments) if len(term.fragments[0]) == 1 else Bool(should=fragments))
    return Bool(must=quoted or (Bool(should=tuple(some)),), must_not=_excluded(meaning))


def evidence(meaning: Meaning) -> tuple[Query, ...]:
    """Clauses whose sum is the score of a page that matches."""
    found: list[Query] = [Fixed(Words("symbols", (symbol,)), SYMBOL) for symbol in meaning.symbols]
    for term in meaning.required:
        for field, weight in FIELDS.items():
            forms = islice(term.forms.items(), None if field == "text" else _FORMS_IN_SMALL_FIELDS)
            found.append(Best(tuple(Words(field, form, weight * worth) for form, worth in forms), OTHER_FORMS))
    for phrase, share in _phrases(meaning):
        found += (Words(field, phrase, weight * share) for field, weight in ADJACENT.items())
    if len(meaning.terms) > 1:  # BM25 alone would let a short page with the words scattered beat a long one
        found.append(Fixed(Words("text", meaning.words), IN_A_ROW * meaning.rarity))
    return (*found, *_names(meaning))


def consolation(meaning: Meaning) -> tuple[Query, ...]:
    """Further clauses for partial matches."""
    return tuple(Words("text", fragment, FRAGMENT) for term in meaning.required for fragment in term.fragments)


def _held(term: Term) -> Query:
    return Bool(should=tuple(Words("text", form) for form in term.forms))


def _excluded(meaning: Meaning) -> tuple[Query, ...]:
    return tuple(Words("text", phrase) for phrase in meaning.excluded)


def _phrases(meaning: Meaning) -> Iterator[tuple[Phrase, float]]:
    terms = meaning.terms
    if len(terms) > 1:
        yield meaning.words, 1.0
    if 2 < len(terms) <= _LONGEST_PAIRED:
        yield from ((a.words + b.words, 0.5) for a, b in pairwise(terms) if not (a.optional or b.optional))


def _names(meaning: Meaning) -> Iterator[Query]:
    yield Fixed(Words("names", (names.verbatim(meaning.text),)), EXACT_TITLE)
    if not meaning.terms:
        return
    yield Fixed(Words("names", (names.name("title", meaning.words),)), EXACT_TITLE)
    last = meaning.terms[-1]
    head = meaning.words[: -len(last.words)]
    forms = list(islice(last.forms.items(), _FORMS_IN_SMALL_FIELDS))
    for kind, weight in (NAMES | {"title": NEARLY_TITLE}).items():
        spellings = ((Words("names", (names.name(kind, head + form),)), worth) for form, worth in forms)
        yield Best(tuple(Fixed(spelling, weight * worth * meaning.rarity) for spelling, worth in spellings))

"""Queries to offer while one is being typed: the site's own titles, headings and terms that go on from it."""

import re
from collections import Counter
from collections.abc import Iterator

from cala_core.model.fields import TextField
from cala_core.search.catalog import Catalog, Ref
from cala_core.search.query.clauses import Best, Bool, Fixed, Words
from cala_core.search.query.filters import Filters
from cala_core.search.text import names, respelling
from cala_core.search.text.analysis import Phrase, encode, is_unspaced, words

MOST_SUGGESTIONS = 5

_FIELDS: dict[TextField, int] = {"title": 4, "headings": 1, "terms": 1}
_PAGES_READ = 10
_LINES_READ = 20  # of one page
_SHORTEST_QUERY = 2  # characters
_LONGEST = 48  # characters; of a longer line, only the word that is being typed is offered
_AT_THE_START = 3  # times the worth of a line that has the query further on
_WORD = re.compile(r"[^\W_]+")


def suggest(catalog: Catalog, filters: Filters, query: str) -> list[str]:
    """Best first. Each finds something within `filters`."""
    typed = words(query) if _SHORTEST_QUERY <= len(query) <= _LONGEST and not re.search(r'["“„«]|\s-', query) else ()
    if not typed or not filters.keys:
        return []
    spellings = typed, *respelling.spellings(query, catalog.lexicon(filters.keys).spoken)
    found = (wording for spelling in spellings for wording in _continuations(catalog, filters, query, spelling))
    return list(dict.fromkeys(found))[:MOST_SUGGESTIONS]


def _continuations(catalog: Catalog, filters: Filters, query: str, typed: Phrase) -> list[str]:
    """`typed` holds the query's words, in one of their spellings."""
    *head, last = typed
    is_unfinished = query[-1].isalnum() and not is_unspaced(last)
    endings = [last, *(catalog.lexicon(filters.keys).completions(last) if is_unfinished else ())]
    in_fields = (
        Fixed(Best(tuple(Words(field, (*head, ending)) for ending in endings)), worth)
        for field, worth in _FIELDS.items()
    )
    found = catalog.snapshot.top(Bool((Bool(should=tuple(in_fields)), *filters.clauses)), _PAGES_READ)

    sought = " " + " ".join(typed) + " " * (not is_unfinished)
    scores: Counter[Phrase] = Counter()
    wordings: dict[Phrase, str] = {}
    for line, worth in _lines(catalog, [(match.site, match.id) for match in found], typed):
        if (at := f" {' '.join(words(line))} ".find(sought)) >= 0:
            wording = line if len(line) <= _LONGEST else _with_last_word_finished(query, line)
            scores[words(wording)] += worth * (_AT_THE_START if at == 0 else 1)
            wordings.setdefault(words(wording), wording)
    scores.pop(typed, None)
    return [wordings[phrase] for phrase in sorted(scores, key=lambda phrase: (-scores[phrase], len(phrase), phrase))]


def _lines(catalog: Catalog, refs: list[Ref], typed: Phrase) -> Iterator[tuple[str, int]]:
    """Each page's title, and those of its headings and terms that may fit; with the worth of each."""
    longest = encode(max(typed, key=len))
    for record, text in zip(catalog.nodes(refs), catalog.texts(refs), strict=True):
        yield _short(encode(record.node.title)), _FIELDS["title"]
        lines = zip(text.landmarks.split(b"\n"), text.folded_landmarks.split(b"\n"), strict=True)
        fitting = [line for line, folded in lines if longest in folded and not text.nosnippet]
        yield from ((line, 1) for line in dict.fromkeys(map(_short, fitting[:_LINES_READ])))


def _short(line: bytes) -> str:
    return " ".join(names.short_forms(line).decode().split()).rstrip(":")


def _with_last_word_finished(query: str, line: str) -> str:
    begun = re.search(r"[^\W_]+$", query)
    start = words(begun[0]) if begun else ()
    if not begun or len(start) != 1 or is_unspaced(start[0]):
        return query
    finished = (word for word in _WORD.findall(line) if "".join(words(word)).startswith(start[0]))
    return query[: begun.start()] + next(finished, begun[0]).lower()

"""The parts of a page that are embedded, and the language that decides by which model."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from cala_core.model.document import Document
from cala_core.model.tree import Hierarchy
from cala_core.search.semantic import Passage
from cala_core.search.text import frequencies, languages
from cala_core.search.text.analysis import encode, fold

_LENGTH = 450  # bytes, which come to about a hundred tokens in any script
_LONGEST_LEAD = 600  # characters
_PART = 220  # characters
_FROM_THE_START = 3  # passages
_FROM_THE_REST = 3
_SENTENCE = re.compile(r"[^\n]{1,300}?(?:[.!?][ \v]|[。！？]|$)|[^\n]{1,300}", re.MULTILINE)

_MOSTLY = 0.75  # of a site's pages
_NO_ACCIDENT = 0.05  # of them detected in one language
_SAMPLE = 100  # pages
_WORD = re.compile(r"[^\W\d_]{3,}")
_FEWEST_WORDS = 30
_LEAST_ENGLISH = 0.5  # of their words; a catalogue of plants has 0.8, and a French shop 0.4


class PageTexts(NamedTuple):
    """What the model is given of a page."""

    trail: str  # ending in its title
    lead: str  # without its title, which would outweigh it
    passages: list[tuple[Passage, str]]

    @property
    def all(self) -> list[str]:
        return [self.trail, self.lead, *(text for _, text in self.passages)]


def texts_to_embed(document: Document, tree: Hierarchy) -> PageTexts:
    first, *others = _chosen(list(_passages(document)))
    trail = [step.name for step in tree.ancestors(tree.nodes[document.url])[1:]]
    lead = " ".join(f"{document.description} {first.heading} {first.text}".split())[:_LONGEST_LEAD]
    opening = _sentences(document.title, " > ".join(trail), lead)
    rest = ((other, _sentences(document.title, other.heading, other.text.replace("\n", " "))) for other in others)
    return PageTexts(" > ".join([*trail, document.title]) or opening, lead or opening, [(first, opening), *rest])


def parts(text: str) -> list[int]:
    """Where to cut a passage, between sentences, into parts that each fit in a snippet."""
    starts = [0]
    for sentence in _SENTENCE.finditer(text):
        if sentence.end() - starts[-1] > _PART and sentence.start() > starts[-1]:
            starts.append(sentence.start())
    return starts


def _passages(document: Document) -> Iterator[Passage]:
    """Whole sentences, in their lines. A section starts a new passage, unless the one before it is short."""
    heading = anchor = text = ""
    for section in document.sections:
        if len(encode(text)) > _LENGTH / 2:
            yield Passage(heading, anchor, text.strip())
            text = ""
        own = ("", "") if section.heading == document.title else (section.heading, section.anchor)
        if not text:
            heading, anchor = own
        elif own[0]:
            text += f"\n{own[0]}."
        for found in _SENTENCE.finditer(section.text):
            if (sentence := " ".join(found[0].split())) and sentence != document.title:
                if text and len(encode(text + sentence)) > _LENGTH * 1.2:
                    yield Passage(heading, anchor, text.strip())
                    (heading, anchor), text = own, ""
                is_within_a_line = found.start() and section.text[found.start() - 1] != "\n"
                text += (" " if is_within_a_line else "\n") + sentence
    if text or not any(section.text.strip() not in ("", document.title) for section in document.sections):
        yield Passage(heading, anchor, text.strip())


def _chosen(passages: list[Passage]) -> list[Passage]:
    """Of a long page its opening, and a few passages spread over the rest."""
    rest = passages[_FROM_THE_START:]
    count = min(len(rest), _FROM_THE_REST)
    spread = [rest[number * len(rest) // count] for number in range(count)]
    return passages[:_FROM_THE_START] + spread or [Passage("", "", "")]


def _sentences(*parts: str) -> str:
    return ". ".join(filter(None, parts))


def pages_not_in_english(documents: Iterable[Document]) -> frozenset[str] | None:
    """Their URLs, on a site that is mostly in English. None for any other site."""
    if _has_few_english_words(documents):
        return None
    spoken = {document.url: _languages(document) for document in documents}
    detected = Counter(language for _, language in spoken.values())

    def is_foreign(declared: str, found: str) -> bool:
        # A theme may declare English for every page, while a short English page may be detected as anything.
        is_believed = found and (found == "en" or not declared or detected[found] > _NO_ACCIDENT * len(spoken))
        return (found if is_believed else declared) not in ("en", "")

    foreign = frozenset(url for url, signs in spoken.items() if is_foreign(*signs))
    with_a_sign = sum(map(any, spoken.values()))
    return foreign if len(foreign) <= (1 - _MOSTLY) * with_a_sign else None


def _has_few_english_words(documents: Iterable[Document]) -> bool:
    """So it is with the languages that are not detected, or that share some short words with English."""
    english = frequencies.as_written("en")
    sample = [word for document in islice(documents, _SAMPLE) for word in _WORD.findall(_opening(document).lower())]
    return len(sample) >= _FEWEST_WORDS and sum(word in english for word in sample) < _LEAST_ENGLISH * len(sample)


def _languages(document: Document) -> tuple[str, str]:
    """As declared, and as detected."""
    return languages.primary(document.language), languages.detect(fold(encode(_opening(document))))


def _opening(document: Document) -> str:
    return " ".join(f"{section.heading} {section.text[:_LONGEST_LEAD]}" for section in document.sections[:20])

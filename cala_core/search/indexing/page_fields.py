"""A document's words, field by field, and the text that its snippets are cut from."""

from collections.abc import Iterable
from itertools import accumulate, pairwise

from msgspec import msgpack, structs

from cala_core.model.document import Document, Section
from cala_core.model.fields import TextField
from cala_core.search.indexing.records import PageText, pack
from cala_core.search.text import names
from cala_core.search.text.analysis import encode, fold, identifier_words, symbols

_OPENING = 300  # characters


def analyse(document: Document) -> tuple[dict[TextField, bytes], PageText]:
    sections = [encode(f"\n{section.heading}\n{section.text}\n") for section in document.sections]
    folded_sections = list(map(fold, sections))
    raw, folded = b"".join(sections), b"".join(folded_sections)
    title = _lines([document.title])
    headings = _lines(section.heading for section in document.sections)
    terms = _lines(term for term, _ in document.terms)
    labels = _lines(document.link_labels)
    about = b" ".join((title, encode(document.description), labels, b""))
    everything = about + raw
    elsewhere = fold(about) + identifier_words(everything)
    unquoted = b" %b " % fold(encode(document.unquoted))
    only_unquoted = _lacking(unquoted.split(), folded + elsewhere)
    elsewhere += unquoted if only_unquoted else b""
    fields: dict[TextField, bytes] = {
        "text": folded + elsewhere,
        "title": fold(title) + b" " + identifier_words(title),
        "opening": fold(_opening(document)),
        "headings": fold(headings, lines=True),
        "terms": fold(terms, lines=True),
        "labels": fold(labels),
        "symbols": b" ".join(symbols(everything)),
        "names": encode(names.verbatim(document.title))
        + b" "
        + names.of_page(title, headings, labels, document.terms, raw)
        + encode("".join(f" {names.unquoted(word.decode())}" for word in only_unquoted)),
    }
    return fields, PageText(
        raw,
        folded,
        list(accumulate(map(len, sections), initial=0)),
        list(accumulate(map(len, folded_sections), initial=0)),
        headings + b"\n" + terms,
        fields["headings"] + b"\n" + fields["terms"],
        ([section.anchor for section in document.sections] or [""]) + [anchor for _, anchor in document.terms],
        document.description,
        elsewhere,
        document.nosnippet,
        pack(structs.replace(document, sections=(), terms=())),
    )


def document_of(text: PageText) -> Document:
    """The one that `analyse` was given."""
    landmarks, sections = text.landmarks.split(b"\n"), []
    for (start, end), heading, anchor in zip(pairwise(text.starts), landmarks, text.anchors, strict=False):
        sections.append(Section(heading.decode(), anchor, text.raw[start + len(heading) + 2 : end - 1].decode()))
    first_term = max(1, len(sections))
    terms = zip(map(bytes.decode, landmarks[first_term:]), text.anchors[first_term:], strict=False)
    return structs.replace(msgpack.decode(text.rest, type=Document), sections=tuple(sections), terms=tuple(terms))


def _lacking(words: list[bytes], folded: bytes) -> list[bytes]:
    return [word for word in dict.fromkeys(words) if b" %b " % word not in folded]


def _opening(document: Document) -> bytes:
    """A page says what it is about in its description and its first lines."""
    first_lines = " ".join(section.text[:_OPENING] for section in document.sections[:3])
    return encode(f"{document.description} {first_lines[:_OPENING]}")


def _lines(texts: Iterable[str]) -> bytes:
    return encode("\n".join([text.replace("\n", " ") for text in texts]))

"""Whole titles, headings and terms as single words, so that a query that equals one can be told from a mention."""

import re
from collections.abc import Iterable, Sequence
from typing import Literal

from cala_core.search.text import acronyms
from cala_core.search.text.analysis import encode, fold

Kind = Literal["title", "heading", "label", "defined", "signature"]

_NUMBERING = re.compile(
    rb"\n(?:[A-Z][a-z]+%b(?:\d+|[A-Z]+)\.|(?:\d+|[A-Z](?=\.\d))(?:\.\d+)*\.?)%b+" % ((rb"(?: |\xc2\xa0)",) * 2)
)
# What follows a name: its parameters, or a dash or colon and then a description.
_SEQUEL = re.compile(rb"[( :](?<!\n.)(?:(?<=\()|(?<= )(?:\xe2\x80[\x93\x94]|--?) |(?<=:) )[^\n]*")
_SIGNATURE = re.compile(rb"\n([A-Za-z_][\w.]*+) ?\(")


def name(kind: Kind, words: Iterable[str]) -> str:
    """The order of the words makes no difference."""
    return f"{kind}:{'_'.join(sorted(words))}"


def verbatim(title: str) -> str:
    """Keeps the order, punctuation and accents, which tell `C++` from `C#`."""
    return "verbatim:" + "_".join(title.casefold().split())


def acronym(letters: str) -> str:
    """Marks a page whose title has these initials."""
    return f"acronym:{letters}"


def unquoted(word: str) -> str:
    """Marks a page that has this word only beside its text, as in an `alt` or its URL."""
    return f"unquoted:{word}"


def written_in(language: str) -> str:
    """Marks a page whose words are stemmed in this language; the empty one, a page that gives no sign of any."""
    return f"language:{'_'.join(language.split())}"


def short_forms(lines: bytes) -> bytes:
    """Each line without its numbering and sequel: `9.2. abs(x)` gives `abs`."""
    return _SEQUEL.sub(b"", _NUMBERING.sub(b"\n", b"\n" + lines))[1:]


def of_page(title: bytes, headings: bytes, labels: bytes, terms: Sequence[tuple[str, str]], text: bytes) -> bytes:
    """Every `name` of a page. `headings` and `labels` have one a line; each of `terms` comes with its anchor."""
    # A term that can be linked to is defined here. One that cannot may be a mere row of a table.
    defined = encode("\n".join([term for term, anchor in terms if anchor]))
    are_signatures_marked = _SIGNATURE.search(encode("".join([f"\n{term}" for term, _ in terms])))
    found: dict[Kind, bytes] = {
        "title": title + b"\n" + short_forms(title),
        "heading": short_forms(headings),
        "label": short_forms(labels),
        "defined": _subjects(defined),
        # Manuals also define functions on plain lines such as `abs(x)`. Beside marked ones, those are only examples.
        "signature": b"" if are_signatures_marked else b"\n".join(set(_SIGNATURE.findall(text))),
    }
    initials = map(encode, map(acronym, acronyms.of_title(title.decode())))
    return b" ".join((*(_names(kind, lines) for kind, lines in found.items() if lines), *initials))


def _subjects(terms: bytes) -> bytes:
    """Of terms such as `class os.Path(a)` and `--eval code`: all of it, either end, and the last dotted part."""
    found = set(short_forms(terms).split(b"\n"))
    for chunks in filter(None, map(bytes.split, list(found))):
        found.update((chunks[0], chunks[-1], chunks[-1].rpartition(b".")[2]))
    return b"\n".join(found)


def _names(kind: Kind, lines: bytes) -> bytes:
    prefix, words = encode(name(kind, ())), map(bytes.split, fold(lines, lines=True).split(b"\n"))
    return prefix + (b" " + prefix).join(map(b"_".join, map(sorted, words)))

"""What a person would quote of a page: its sentences, rather than its title, labels, prices or trail."""

import re
import unicodedata
from collections.abc import Callable, Container
from itertools import islice

from cala_core.search.indexing.records import PageText

LENGTH = 220  # characters
_SENTENCE_END = r"[.!?…。！？؟।][\"'”’)]?"
_PROSE = re.compile(rf"(?=.{{50}}).*?\w\w{_SENTENCE_END}(?:[ \v]|$)|(?=.{{20}}).*[。！？]|.{{160}}", re.MULTILINE)
_SHORT_SENTENCE = re.compile(r"\w\w\.$")  # not "4:27 p.m."
_AT_THE_END = re.compile(f"{_SENTENCE_END}$")
_UNPUNCTUATED_END = re.compile(r"\n(?<![.!?:;,…。！？：；，、؟।]\n)")
_ICONS = re.compile("[\ue000-\uf8ff]")  # private use; only the site's own font can draw them
_LINES_OF_AN_OPENING = 40
_HEADINGS_ABOVE_A_HEADLINE = 8
_ENOUGH = 60  # characters of sentences, which fragments would only spoil
_LONGEST_FRAGMENT = 40
_LINE_READ = 400  # bytes


def is_in_prose(page: PageText, at: int) -> bool:
    start = page.raw.rfind(b"\n", 0, at) + 1
    return bool(_PROSE.match(page.raw[start : start + _LINE_READ].decode(errors="ignore")))


def headline_section(page: PageText, title: str) -> int:
    """What stands above the headline is a trail or a sidebar."""
    headings = page.landmarks.split(b"\n", _HEADINGS_ABOVE_A_HEADLINE)[
        : min(_HEADINGS_ABOVE_A_HEADLINE, len(page.starts) - 1)
    ]
    return next((number for number, heading in enumerate(headings) if heading.decode() == title), 0)


def first_prose(page: PageText, title: str) -> int | None:
    """Where the first paragraph below the headline begins, if there is one near the top."""
    lines = re.compile(rb"[^\n]+").finditer(page.raw, page.starts[headline_section(page, title)])
    opening = ((line.start(), line[0].decode()) for line in islice(lines, _LINES_OF_AN_OPENING))
    return next(
        (at for at, text in opening if text != title and (_SHORT_SENTENCE.search(text) or _PROSE.match(text))), None
    )


def shorten(text: str, title: str, linked: Container[str], has_match: Callable[[str], object]) -> str:
    """One line, in which a dot parts the list items, cells and headings that would otherwise run together.

    It leaves out what the hit shows anyway, its title, and the `linked` names unless the text begins with one.
    """
    lines = list(dict.fromkeys(filter(None, map(str.strip, _ICONS.sub("", text).split("\n")))))
    lines = [line for line in lines if line != title]
    lines = [line for line in lines if line not in linked or lines[0] in linked]
    length = 0
    for at, line in enumerate(lines):
        is_fragment = len(line) <= _LONGEST_FRAGMENT and not _ends_a_sentence(line)
        if is_fragment and length >= _ENOUGH and _ends_a_sentence(lines[at - 1]) and not has_match(line):
            del lines[at:]
            break
        if (length := length + len(line)) > LENGTH:
            break
    text = unicodedata.normalize("NFC", " ".join(_UNPUNCTUATED_END.sub(" · ", "\n".join(lines)).split()))
    if len(text) <= LENGTH:
        return text
    space = text.rfind(" ", LENGTH - 30, LENGTH)
    text = text[: space if space > 0 else LENGTH].rstrip(" ·,;:")
    return text if _ends_a_sentence(text) else f"{text}…"


def _ends_a_sentence(text: str) -> bool:
    return bool(_AT_THE_END.search(text[-2:]))

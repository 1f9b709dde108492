"""The passage of a page to show for a query, and the places to highlight in it.

Only a few windows around occurrences are read word by word, so a long page costs little more than a short one.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Container, Iterator
from functools import lru_cache
from itertools import accumulate, islice

from msgspec import Struct

from cala_core.search.indexing.records import PageText
from cala_core.search.query.interpretation import Meaning, Term
from cala_core.search.results import Span
from cala_core.search.results.passages import LENGTH, first_prose, headline_section, is_in_prose, shorten
from cala_core.search.semantic import Passage
from cala_core.search.text import names
from cala_core.search.text.analysis import encode, fold, folded_length

_LEAD = 70  # characters before the match, at most
_WINDOW = 160  # folded bytes on each side of an occurrence
_TRIED = 12  # occurrences of a term
_MOST_LOOKED_AT = 1000  # words that begin like it
_LONGEST_ENDING = 60
_WORD = re.compile(rb"\S+")
_SENTENCE_START = re.compile(r"\n|[.!?][ \v]|[。！？]")
_IN_PROSE = 0.5  # beside the rarity of the words around an occurrence, and 1 for the words in a row


class Snippet(Struct):
    text: str
    highlights: list[Span]
    heading: str = ""
    anchor: str = ""


class _Sought:
    """A term's forms as they appear in folded text."""

    def __init__(self, term: Term) -> None:
        self.term = term
        self.phrases = [fold(encode(" ".join(form))).split() for form in term.forms]
        self.singles = {phrase[0] for phrase in self.phrases if len(phrase) == 1}
        self.runs = [b" %b " % b" ".join(phrase) for phrase in self.phrases if len(phrase) > 1]
        self._reach = 8 * max(map(len, self.runs), default=0)
        self._longest_words = [phrase.index(max(phrase, key=len)) for phrase in self.phrases]
        # Looking for `instal` also finds `installs`. A phrase is looked for by its longest word.
        longest = sorted({phrase[index] for phrase, index in zip(self.phrases, self._longest_words, strict=True)})
        self.needles = [word for word in longest if not any(word != b and word.startswith(b) for b in longest)]
        self.needles.sort(key=lambda needle: not max(self.phrases[0], key=len).startswith(needle))

    def may_be_in(self, folded: bytes) -> bool:
        """A test that needs no splitting into words."""
        return any(map(folded.__contains__, self.needles))

    def is_among(self, words: list[bytes]) -> bool:
        if not self.singles.isdisjoint(words):
            return True
        return bool(self.runs) and any(map((b" %b " % b" ".join(words)).__contains__, self.runs))

    def positions(self, folded: bytes, start: int = 0) -> Iterator[int]:
        """Where it occurs as whole words, in a text that has a space before each word."""
        for needle in self.needles:
            at = start
            for _ in range(_MOST_LOOKED_AT):
                at = folded.find(b" " + needle, at) + 1
                if not at:
                    break
                if folded[at : at + len(needle) + _LONGEST_ENDING].split(None, 1)[0] in self.singles:
                    yield at
                elif self.runs and (first := self._start_of_run(folded, at)) is not None:
                    yield first

    def _start_of_run(self, folded: bytes, at: int) -> int | None:
        after = folded[at : at + self._reach].split()
        for phrase, index in zip(self.phrases, self._longest_words, strict=True):
            if after[: len(phrase) - index] == phrase[index:]:
                before = folded[max(0, at - self._reach) : at].split()
                if before[len(before) - index :] == phrase[:index]:
                    for word in reversed(phrase[:index]):
                        at = folded.rfind(word, 0, at)
                    return at
        return None


class Highlighter:
    """For the pages that are written in these languages."""

    def __init__(self, meaning: Meaning, written_in: Collection[str]) -> None:
        self._required = [term.on_page(written_in) for term in meaning.required]
        self._sought = sorted(map(_Sought, self._required), key=lambda sought: -sought.term.rarity)
        self._words = [word.encode() for word in meaning.words]
        self._phrase = b" %b " % b" ".join(self._words)
        self._symbols = [] if meaning.terms else meaning.symbols
        self._singles = set[bytes]().union(*(sought.singles for sought in self._sought))
        self._phrases = [phrase for sought in self._sought for phrase in sought.phrases if len(phrase) > 1]
        if len(meaning.terms) > 1:
            self._phrases.append(self._words)
        self._most = sum(sought.term.rarity for sought in self._sought) + 1 + _IN_PROSE

    def missing(self, page: PageText) -> list[str]:
        """The terms that a page lacks, as typed but for the punctuation of a sentence."""
        lacking = [
            sought.term
            for sought in self._sought
            if next(sought.positions(page.folded), None) is None and not sought.is_among(page.elsewhere.split())
        ]
        return [term.text.strip("¿¡?!,;:.") for term in self._required if term in lacking]

    def snippet(
        self, page: PageText, title: str, linked: Container[str] = (), passage: Passage | None = None
    ) -> Snippet:
        """`linked` are the names of the links under the hit, which the passage need not list again."""
        if page.nosnippet:
            return Snippet("", [])
        if passage and passage.text:  # chosen by its meaning
            text = shorten(passage.text, title, linked, self.highlights)
            return Snippet(text, self.highlights(text), passage.heading, passage.anchor)
        about_the_page = self.is_about(title)
        landmark = None if about_the_page else self._landmark(page)
        if landmark:
            return self._cut(page, title, linked, *landmark)
        at = self._best_position(page, title)
        if at is None or (about_the_page and not is_in_prose(page, at)):  # the title shows the match already
            start = first_prose(page, title)
            if about_the_page and linked and start is None and not page.description:
                return Snippet("", [])  # a bare list, which the links below the hit show better
            if at is None or page.description or start is not None:
                start = _after_title(page, title) if start is None else start
                opening = page.description or page.raw[start : start + 5 * LENGTH].decode(errors="ignore")
                text = shorten(opening, title, linked, self.highlights)
                return Snippet(text, self.highlights(text))
        section = bisect_right(page.starts, at) - 1
        if (about_the_page or section == 0) and not page.anchors[section].startswith("page="):
            return self._cut(page, title, linked, at)
        heading = page.landmarks.split(b"\n", section + 1)[section].decode()
        return self._cut(page, title, linked, at, heading, page.anchors[section])

    def is_about(self, title: str) -> bool:
        return self._holds_all(fold(encode(title)).split())

    def highlights(self, text: str) -> list[Span]:
        if self._symbols:
            return [found.span() for found in re.finditer("|".join(map(re.escape, self._symbols)), text)]
        folded, characters = fold(text.encode("ascii", "replace")), None  # a byte for each character
        words = folded.split()
        if not text.isascii() and words != fold(encode(text)).split():  # more than dashes and curly quotes
            characters = list(map(_fold_character, text))
            folded = b"".join(characters)
            words = folded.split()
        runs = [(index, index) for index, word in enumerate(words) if word in self._singles]
        for phrase in self._phrases:
            if phrase[0] in words:
                starts = (index for index, word in enumerate(words) if word == phrase[0])
                runs += ((i, i + len(phrase) - 1) for i in starts if words[i : i + len(phrase)] == phrase)
        if runs:
            places = list(islice(_WORD.finditer(folded), max(last for _, last in runs) + 1))
            spans = _merged(sorted((places[first].start(), places[last].end()) for first, last in runs))
        else:  # a part of an identifier
            inside = ((folded.find(word), len(word)) for word in self._words if len(word) > 2)
            spans = _merged(sorted((at, at + size) for at, size in inside if at >= 0))
        if characters and spans:
            ends = list(accumulate(map(len, characters)))
            return _merged([(bisect_right(ends, start), bisect_left(ends, end) + 1) for start, end in spans])
        return spans

    def _holds_all(self, words: list[bytes]) -> bool:
        return bool(self._sought) and all(sought.is_among(words) for sought in self._sought)

    def _landmark(self, page: PageText) -> tuple[int, str, str] | None:
        """Position, wording and anchor of the heading or term that the query names most closely."""
        folded = page.folded_landmarks
        if not self._sought or not all(sought.may_be_in(folded) for sought in self._sought):
            return None
        found = self._sought[0].positions(b" " + folded.replace(b"\n", b" "))
        numbers = {folded.count(b"\n", 0, at) for at in islice(found, 2 * _TRIED)}
        if not numbers:
            return None
        lines, folded_lines = page.landmarks.split(b"\n"), folded.split(b"\n")
        fitting = [n for n in sorted(numbers) if page.anchors[n] and self._holds_all(folded_lines[n].split())]
        short = fold(names.short_forms(b"\n".join(lines[n] for n in fitting)), lines=True).split(b"\n")
        wordings = zip(map(bytes.split, short), fitting, strict=False)
        named = [(len(words), n) for words, n in wordings if self._holds_all(words)]
        if not named:
            return None
        number = min(named)[1]
        line, is_heading = lines[number], number < len(page.starts) - 1
        at = page.starts[number] if is_heading else page.raw.find(b"\n" + line)
        if at < 0:
            return None
        after = page.raw.find(b"\n", at + 1) + 1  # the hit shows that line already
        return min(after, len(page.raw) - 1), line.decode(), page.anchors[number]

    def _best_position(self, page: PageText, title: str) -> int | None:
        """In the raw text."""
        if not self._sought:
            return next((at for symbol in self._symbols if (at := page.raw.find(symbol.encode())) >= 0), None)
        # The headline is the title again, and the hit shows that already.
        section = headline_section(page, title)
        start = page.folded_starts[section] + len(page.folded_landmarks.split(b"\n", section + 1)[section]) + 1
        found = self._best_from(page, start)
        found = self._best_from(page, 0) if found is None and section else found
        return None if found is None else _raw_position(page, found)

    def _best_from(self, page: PageText, start: int) -> int | None:
        """In the folded text."""
        folded, best, best_score = page.folded, None, 0.0
        for sought in self._sought:
            for at in islice(sought.positions(folded, start), _TRIED * len(self._sought)):
                window = folded[max(0, at - _WINDOW) : at + _WINDOW]
                near = [other for other in self._sought if other is sought or other.may_be_in(window)]
                at_most = sum(other.term.rarity for other in near) + all(map(window.__contains__, self._words))
                if at_most + _IN_PROSE <= best_score:
                    continue
                words = window.split()
                score = sum(other.term.rarity for other in near if other is sought or other.is_among(words))
                score += self._phrase in b" %b " % b" ".join(words)
                if score + _IN_PROSE > best_score and is_in_prose(page, _raw_position(page, at)):
                    score += _IN_PROSE
                if score > best_score:
                    best, best_score = at, score
                if score >= self._most - 1e-9:
                    break
            if best is not None:
                return best
        inside = (folded.find(word, start) for word in self._words if len(word) > 2)
        return next((at for at in inside if at >= 0), None)

    def _cut(
        self, page: PageText, title: str, linked: Container[str], at: int, heading: str = "", anchor: str = ""
    ) -> Snippet:
        start = page.starts[bisect_right(page.starts, at) - 1]
        while page.raw[at] & 0xC0 == 0x80:  # inside a character
            at -= 1
        before = page.raw[max(start, at - 4 * _LEAD) : at].decode(errors="ignore")[-_LEAD:]
        sentences = _SENTENCE_START.split(before)
        lead = sentences[-1] if len(sentences) > 1 else "…" + re.split("[ \v]", before, maxsplit=1)[-1]
        text = shorten(lead + page.raw[at : at + 5 * LENGTH].decode(errors="ignore"), title, linked, self.highlights)
        return Snippet(text, self.highlights(text), heading, anchor)


@lru_cache(maxsize=8192)
def _fold_character(character: str) -> bytes:
    return fold(encode(character))


def _merged(spans: list[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, end in spans:
        if merged and start <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return merged


def _after_title(page: PageText, title: str) -> int:
    opening = b"\n%b\n" % encode(title)
    return len(opening) if page.raw.startswith(opening) and page.raw[len(opening) :].strip() else 0


def _raw_position(page: PageText, at: int) -> int:
    """Folding changes the length of accented letters, so halve the section until the place is found."""
    section = bisect_right(page.folded_starts, at) - 1
    low, high = page.starts[section : section + 2]
    folded_low, folded_high = page.folded_starts[section : section + 2]
    while high - low != folded_high - folded_low and high - low > 8:
        middle = (low + high) // 2
        while page.raw[middle] & 0xC0 == 0x80:
            middle -= 1
        folded_middle = folded_low + folded_length(page.raw[low:middle])
        if at < folded_middle:
            high, folded_high = middle, folded_middle
        else:
            low, folded_low = middle, folded_middle
    return min(low + at - folded_low, high - 1)

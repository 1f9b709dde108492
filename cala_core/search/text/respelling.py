"""Other ways to write the same word: in other letters, or with its spaces elsewhere."""

import re
from collections.abc import Callable, Collection, Iterator
from itertools import product

from cala_core.search.text.analysis import Phrase, words
from cala_core.search.text.lexicon import Lexicon


def _span(first: str, last: str) -> str:
    return "".join(map(chr, range(ord(first), ord(last) + 1)))


# In each row are alphabets whose letters readers take as the same, one by one. Pages are indexed as they are written.
_ALPHABETS = (
    (_span("ぁ", "ゖ"), _span("ァ", "ヶ")),
    ("ي", "ی"),  # the Arabic and the Persian keyboard
    ("ك", "ک"),
    ("ه", "ہ"),
    (_span("0", "9"), _span("٠", "٩"), _span("۰", "۹"), _span("०", "९"), _span("০", "৯"), _span("๐", "๙")),
)
# What people type whose keyboard lacks the letter.
_DIGRAPHS = {"ä": "ae", "ö": "oe", "ü": "ue", "å": "aa", "ø": "oe"}
_WITH_DIGRAPHS = frozenset(("de", "da", "no", "nb", "nn", "sv"))
_OWN_DIGITS = frozenset(("ar", "fa", "ur", "hi", "mr", "ne", "bn", "th"))
# The fewest letters before, the two spellings, and what may follow.
_BRITISH_AND_AMERICAN = (
    (3, "is", "iz", "(?:e|es|ed|er|ers|ing|ation|ations|ational)"),
    (3, "ys", "yz", "(?:e|es|ed|er|ers|ing)"),
    (3, "our", "or", "(?:|s|ed|ing|ful|ite|ites|able|al|hood|hoods)"),
    (2, "tre", "ter", "s?"),
    (3, "ence", "ense", "s?"),
    (4, "ll", "l", "(?:ed|ing|er|ers|or|ors)"),
    (4, "ogue", "og", "s?"),
    (4, "amme", "am", "s?"),
)

CLITICS = frozenset("stdlm")  # what an apostrophe cuts off

_LONGEST_JOINED = 30  # characters
_MOST_DIGIT_GROUPS = 6
_MOST_CODE_PARTS = 4  # of a code such as `cs101a`
_SHORTEST_GROUPED_NUMBER = 4


def spellings(text: str, spoken: Collection[str]) -> list[Phrase]:
    """The words of `text` in other letters: `ゴミ` for `ごみ`, `mueller` for `Müller`."""
    typed, lower = words(text), text.lower()
    found = list(_in_other_alphabets(typed)) if not text.isascii() or _OWN_DIGITS.intersection(spoken) else []
    if not text.isascii():
        found.append(words(lower.translate(str.maketrans(_DIGRAPHS))))
    if _WITH_DIGRAPHS.intersection(spoken):
        for letter, digraph in _DIGRAPHS.items():
            lower = lower.replace(digraph, letter)
        found.append(words(lower))
    return [other for other in dict.fromkeys(found) if other != typed]


def across_the_atlantic(word: str) -> list[str]:
    """How the word would be spelt in American English if it is British, and the other way round."""
    found = (
        re.sub(rf"(?<=\w{{{before}}}){one}(?={after}$)", other, word)
        for before, british, american, after in _BRITISH_AND_AMERICAN
        for one, other in ((british, american), (american, british))
        if one in word
    )
    return [other for other in found if other != word]


def _in_other_alphabets(phrase: Phrase) -> Iterator[Phrase]:
    text = " ".join(phrase)
    rows = [row for row in _ALPHABETS if not set("".join(row)).isdisjoint(text)]
    for chosen in product(*rows):
        table = str.maketrans("".join(map("".join, rows)), "".join(one * len(row) for one, row in zip(chosen, rows)))  # noqa: B905
        yield tuple(text.translate(table).split())


def splits(
    word: str, lexicon: Lexicon, is_held: Callable[[Phrase], bool], function_words: Collection[str]
) -> list[Phrase]:
    """The ways in which the sites write `word` in parts: `child care`, `e-commerce`, `BIO 110`, `0800 123 456`."""
    if len(word) > _LONGEST_JOINED or (word.isdigit() and len(word) < _SHORTEST_GROUPED_NUMBER):
        return []
    most = _MOST_DIGIT_GROUPS if word.isdigit() else 2 if word.isalpha() else _MOST_CODE_PARTS

    def continued(done: Phrase, rest: str) -> Iterator[Phrase]:
        for at in _cuts(rest):
            start, end = (*done, rest[:at]), rest[at:]
            is_whole = lexicon.pages_with(end) and lexicon.pages_with(start[-1])
            if is_whole and is_held((*start, end)):
                yield (*start, end)
            elif len(start) + 1 < most and lexicon.pages_with(start[-1]) and (not done or is_held(start)):
                yield from continued(start, end)

    # `therapist` is not "the rapist", though `online` may be all that a site lacks.
    unlikely = function_words if lexicon.pages_with(word) else ("a",)
    return [phrase for phrase in continued((), word) if phrase[0] not in unlikely or phrase[0] in CLITICS]


def _cuts(word: str) -> list[int]:
    if word.isdigit() and len(word) == _SHORTEST_GROUPED_NUMBER:
        return [1, 2] if not word.startswith(("19", "20")) else [1]  # a year is not two numbers
    if word.isalpha() or word.isdigit():
        return list(range(1, len(word) - 1))
    return [at for at in range(1, len(word)) if word[at - 1].isdigit() != word[at].isdigit()]

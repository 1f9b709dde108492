"""The words of a Chinese or Japanese query, which is typed without spaces."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from cala_core.search.text import frequencies

_HAN, _HIRAGANA, _KATAKANA = "々㐀-鿿\U00020000-\U000323af", "ぁ-ゟ", "ァ-ヺー-ヿｦ-ﾟ"
_IDEOGRAPHIC = re.compile(f"[{_HAN}{_HIRAGANA}{_KATAKANA}]")

# The others are compiled when they are first used: such wide classes would slow the start of every search.
# Katakana spell loan words and names, which end where the script does. So do hiragana with the long-vowel mark: ぷーる.
_RUN = (
    f"(?P<native>(?:[{_HAN}]|[{_HIRAGANA}]++(?!ー))+)|[{_HIRAGANA}]+ー[{_HIRAGANA}ー]*|[{_KATAKANA}]+"
    f"|[^{_HAN}{_HIRAGANA}{_KATAKANA}、。，？！・]+"
)
_KANA = f"[{_HIRAGANA}{_KATAKANA}]"
_ONLY_HIRAGANA = f"[{_HIRAGANA}]+"
_ONE_HAN = f"[{_HAN}]"
_INFLECTED = f"[おご]?([{_HAN}](?:.*[{_HAN}])?)[{_HIRAGANA}]+"

_LONGEST_WORD = 6
_UNLISTED = 1.0  # the Zipf frequency of a character that is no listed word
_PARTICLE = 5.0  # a word in hiragana that is commoner than this is grammar, like について
_CHINESE_FUNCTION_WORDS = frozenset(
    "的 了 是 在 和 与 或 吗 呢 吧 啊 我 你 您 我们 你们 有 要 想 能 可以 请 请问 这 那 这个"  # noqa: SIM905
    " 怎么 怎样 怎么样 怎么办 如何 什么 为什么 时候 哪 哪里 哪儿 哪些 多少 嗎 與 請 這 何 私".split()
)


def is_ideographic(text: str) -> bool:
    return bool(_IDEOGRAPHIC.search(text))


def is_han(character: str) -> bool:
    return not character.isascii() and bool(re.fullmatch(_ONE_HAN, character))


def segments(text: str, spoken: Sequence[str]) -> Iterator[tuple[int, str, bool]]:
    """The position of each word, the word, and whether it is a function word.

    `Windowsにインストール` gives Windows, に (a function word) and インストール.
    """
    is_japanese = re.search(_KANA, text) or next((name for name in spoken if name in ("ja", "zh")), "") == "ja"
    for run in re.finditer(_RUN, text):
        start, words = run.start(), list(_words(run[0], "ja" if is_japanese else "zh")) if run["native"] else [run[0]]
        if re.fullmatch(_ONLY_HIRAGANA, text) and all(map(_is_function_word, words)):
            words = [text]  # grammar alone is no query, so this is a word that the list lacks
        for word in words:
            yield start, word, _is_function_word(word)
            start += len(word)


def fragments(word: str) -> list[str]:
    """What to look for in place of a word that a site lacks: the stem of `運び`, or else each pair of characters."""
    if inflected := re.fullmatch(_INFLECTED, word):
        return [inflected[1]]
    return list(map("".join, pairwise(word))) if len(word) > 2 and not re.search(_KANA, word) else []


def _words(run: str, language: str) -> Iterator[str]:
    """Single characters side by side are mostly a word that the list lacks, so they stay together."""
    for is_stray, found in groupby(_likeliest_words(run, frequencies.as_written(language)), _is_stray):
        words = list(found)
        yield from ["".join(words)] if is_stray else words


def _likeliest_words(run: str, zipf: dict[str, float]) -> tuple[str, ...]:
    """The Viterbi algorithm over the words' frequencies."""
    best: list[tuple[float, tuple[str, ...]]] = [(0.0, ())]  # for each beginning of the run: log probability, words
    for end in range(1, len(run) + 1):
        last_words = ((best[start], run[start:end]) for start in range(max(0, end - _LONGEST_WORD), end))
        best.append(
            max(
                (score + zipf.get(word, _UNLISTED) - 9, (*before, word))
                for (score, before), word in last_words
                if word in zipf or len(word) == 1
            )
        )
    return best[-1][1]


def _is_stray(word: str) -> bool:
    return is_han(word) and word not in _CHINESE_FUNCTION_WORDS


def _is_function_word(word: str) -> bool:
    if re.fullmatch(_ONLY_HIRAGANA, word):
        return len(word) == 1 or frequencies.as_written("ja").get(word, 0) > _PARTICLE
    return word in _CHINESE_FUNCTION_WORDS

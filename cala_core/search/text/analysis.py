"""Text to words. One analysis serves pages, queries and highlighting, so an engine only splits on white space.

It works on UTF-8, where one `bytes.translate` folds a whole page, and leaves stems to query time (see `lexicon`):
each word is indexed once, as written.
"""

import re
import string
import unicodedata
from functools import lru_cache

Phrase = tuple[str, ...]  # folded words


def _table(kept: str, into: str) -> bytes:
    """A translation that turns `kept` into `into` and any other byte into a space."""
    mapping = dict(zip(kept.encode("latin-1"), into.encode("latin-1"), strict=True))
    return bytes(mapping.get(byte, 32) for byte in range(256))


_ALPHANUMERIC = string.ascii_letters + string.digits
_UPPER_HALF = "".join(map(chr, range(128, 256)))
_ASCII = bytes(range(128))
_OPERATORS = "!#$%&*+-/:<=>?@\\^|~"
_WORDS = _table(_ALPHANUMERIC + _UPPER_HALF, _ALPHANUMERIC.lower() + _UPPER_HALF)
_LINES = _WORDS[:10] + b"\n" + _WORDS[11:]
_ASCII_WORDS = _table(_ALPHANUMERIC, _ALPHANUMERIC.lower())
_WITHOUT_ASCII = _table(_UPPER_HALF, _UPPER_HALF)
_SHAPES = _table(string.ascii_uppercase + "_" + string.ascii_lowercase + string.digits, "X" * 27 + "a" * 36)
_SYMBOLS = _table(_OPERATORS, _OPERATORS)

_NOT_ASCII = re.compile(rb"([\x80-\xff][\x80-\xff]*)")  # `+` would lose the fast scan for the first byte
_INNER_CAPITAL = re.compile(rb"X(?<=[aX]X)[aX]*")  # in `_SHAPES`, where it is one byte to scan for
_LEADING_UNDERSCORE = re.compile(rb"_(?<!\w_)[a-z0-9]++(?!\w)")
_OPTION = re.compile(rb"--[A-Za-z][\w-]*")
_WHOLE = re.compile(r"(--[a-z][\w-]*|(?=[a-z_])[a-z0-9]*_\w*)(?:\(\)?)?", re.ASCII)
_PART = re.compile(rb"[A-Z]+(?![a-z]{2})[a-z]?|[A-Z]?[a-z]+|[0-9]+")
_SHORT = 200  # bytes, below which no short cut pays
_MOST_PARTS = 8  # more is a hash or base 64, not a name

# Thai, Lao, Myanmar, Khmer, kana, Han and Hangul. Each character is a word, so that any substring is a phrase.
_UNSPACED = (
    (0x0E00, 0x0EFF),
    (0x1000, 0x109F),
    (0x1780, 0x17FF),
    (0x3005, 0x30FF),
    (0x3400, 0x9FFF),
    (0xAC00, 0xD7AF),
    (0x20000, 0x323AF),
)
_PLAIN = dict(zip("øđðłħıæœþёٱىة", [*"oddlhi", "ae", "oe", "th", *"еايه"], strict=True))


def encode(text: str) -> bytes:
    return text.encode(errors="replace")  # a lone surrogate must not stop anything


def fold(data: bytes, *, lines: bool = False) -> bytes:
    """Lower the case, drop accents, and leave only spaces between words (with `lines`, line breaks too)."""
    if not data.isascii():
        if not lines and len(data) > _SHORT and _is_punctuation(data.translate(None, _ASCII)):
            return fold_ascii(data)
        pieces = _NOT_ASCII.split(data)
        pieces[1::2] = map(_fold_run, pieces[1::2])
        data = b"".join(pieces)
    return data.translate(_LINES if lines else _WORDS)


def fold_ascii(data: bytes) -> bytes:
    """What `fold` gives, far sooner, for a text that has only punctuation outside ASCII."""
    return data.translate(_ASCII_WORDS)


def folded_length(data: bytes) -> int:
    """That of `fold(data)`. Only what is outside ASCII can change it."""
    runs = [] if data.isascii() else data.translate(_WITHOUT_ASCII).split()
    return len(data) + sum(map(len, map(_fold_run, runs))) - sum(map(len, runs))


def words(text: str) -> Phrase:
    return tuple(fold(encode(text)).decode().split())


def is_unspaced(word: str) -> bool:
    """Whether this is a character of a script in which readers expect any substring to match."""
    return len(word) == 1 and any(first <= ord(word) <= last for first, last in _UNSPACED)


def symbols(data: bytes) -> list[bytes]:
    """The operators in a text (`->>`, the `++` of `C++`), each once."""
    return sorted(set(data.translate(_SYMBOLS).split()))


def identifier_words(data: bytes) -> bytes:
    """What `fold` loses of the names in a text: `user_id` and `--no-gui` whole, and the parts of `getUserId`."""
    shapes = data.translate(_SHAPES)
    spans = map(re.Match.span, _INNER_CAPITAL.finditer(shapes))
    identifiers = [data[shapes.rfind(32, 0, start) + 1 : end] for start, end in spans]
    whole = _LEADING_UNDERSCORE.findall(data) + _OPTION.findall(data)
    return b" ".join((*map(_further_words, identifiers), *whole)).lower()


def whole_identifier(text: str) -> str | None:
    """The word that `identifier_words` keeps for this part of a query, if it is such a name."""
    found = _WHOLE.fullmatch(text.lower())
    return found[1] if found else None


def split_identifier(name: str) -> tuple[str, ...]:
    """`HTTPServer` gives http and server."""
    return tuple(part.decode().lower() for part in _PART.findall(encode(name)))


@lru_cache(maxsize=1 << 15)
def _further_words(identifier: bytes) -> bytes:
    """For `getUserId`: get, user, id, getuser and userid. For `user_id`: itself."""
    if identifier[:1].isdigit():
        return b""
    whole = identifier if b"_" in identifier else b""
    if identifier.islower() or identifier.isupper():
        return whole
    found = [whole]
    for word in identifier.split(b"_"):
        parts = _PART.findall(word)
        count = len(parts) if len(parts) <= _MOST_PARTS else 0
        found += (b"".join(parts[at : at + size]) for size in range(1, count) for at in range(count - size + 1))
    return b" ".join(found)


def _is_punctuation(characters: bytes) -> bool:
    return len(characters) < _SHORT and _fold_run(characters) == b" " * len(characters)


@lru_cache(maxsize=1 << 16)
def _fold_run(run: bytes) -> bytes:
    text = unicodedata.normalize("NFKC", run.decode(errors="ignore").replace("™", "   ").replace("\xa0", "  "))
    return text.translate(_CHARACTERS).encode()


class _Characters(dict[int, str]):
    def __missing__(self, code: int) -> str:
        folded = self[code] = "".join(map(_fold_character, chr(code).casefold()))
        return folded


def _fold_character(character: str) -> str:
    code, category = ord(character), unicodedata.category(character)
    if character in _PLAIN:
        return _PLAIN[character]
    if category == "Cf" and character != "\u200b":  # soft hyphens and joiners stand inside words
        return ""
    if category in ("So", "Sm", "Sc") or (category[0] in "LMN" and is_unspaced(character)):
        return f" {character} "
    if category[0] == "M":
        return character if 0x0900 <= code <= 0x0DFF else ""  # in the scripts of India, marks are vowels
    if category[0] not in "LN":
        return " " * len(encode(character))  # positions stay as they were, which spares snippets a search
    is_cyrillic = 0x0400 <= code <= 0x052F  # й is a letter of its own
    base = character if is_cyrillic or 0x0900 <= code <= 0x11FF else unicodedata.normalize("NFD", character)[0]
    return _PLAIN.get(base, base)


_CHARACTERS = _Characters()

"""Keeping what identifies a person, or is a secret, out of the addresses and queries that a report shows."""

import re
from collections.abc import Callable
from urllib.parse import unquote
from zlib import crc32

MASK = "…"
_APART = "\x1f"  # between the parts of a stand-in

_YEAR, _MONTH, _DAY = r"(?:19|20)\d\d", r"(?:0[1-9]|1[0-2])", r"[0-3]\d"
# Also `ann@`, where typing has paused. Not `index.html@p=2`, which is how mirrors spell a query.
_EMAIL = re.compile(r"\S[@＠](?![\w:]+=)\S|\w[@＠](?!\S)|\w [@＠] ?[\w-]+\.[a-z]{2}|\w ?[(\[]at[)\]] ?\w")
# Hexadecimal, a UUID, or more characters in a row than words have.
_TOKEN = re.compile(r"[0-9a-f]{16,}|[0-9a-f]{8}(?:[-_][0-9a-f]{4}){3}|[a-z0-9]{32,}", re.IGNORECASE)
_BASE64 = re.compile(r"[A-Za-z0-9+_=-]{16,}")
_UNBROKEN = re.compile(r"[A-Za-z0-9]{16,}")
# Where letters meet digits, or the case changes. `getElementsByTagName` has few of these, and random text many.
_JOINT = re.compile(r"(?<=[a-z])(?=[A-Z0-9])|(?<=[A-Z])(?=[0-9]|[A-Z][a-z])|(?<=[0-9])(?=[A-Za-z])")
_JOINTS_IF_RANDOM = 0.25  # for each character
_DIGITS_AMID_LETTERS = re.compile(rf"\d[A-Za-z]+\d|[A-Za-z](?!{_YEAR}\D)\d+[A-Za-z]")
# Telephone, card and account numbers, and IP addresses.
_NUMBER = re.compile(r"\d(?:[ ./()+_-]{0,2}\d){6,}|\d(?:\.\d+){3}")
_DATE = re.compile(rf"{_YEAR}([._-]?){_MONTH}\1{_DAY}(?:-\d\d?)?|{_DAY}[.-]{_DAY}[.-]{_YEAR}|{_YEAR}-{_YEAR}")

# What follows these in a path is likely to be a key, however short.
_BEFORE_A_KEY = re.compile(r"(?:\w+[_-])?(?:reset|token|verify|confirm|activate|invite|unsubscribe)(?:[_-]\w+)?")
_BEFORE_TERMS = re.compile(r"(?:/[\w-]{2,5})?/search/(?=[^?])")  # /search/barn+owl, or /en/search/node/owl
_PRIVATE_PARAMETER = re.compile(
    r"(?:^|[\W_])(?:code|otp|pin|pass|pwd|nonce|sig|key|user|login|(?:user|first|last|full|sur)?name|address|tel)=$"
    r"|token|secret|passw|sess|mail|phone|apikey",
    re.IGNORECASE,
)
_PART = re.compile(r"(?P<name>(?<=[?&;])[^/?&;=]+=(?=[^&;=]))?(?P<value>(?(name)[^?&;]+|[^/?&;]+))")
_PLAIN = re.compile(r"[a-z]+(?:[._-][a-z]+)*|\d{1,4}")


def is_personal(text: str) -> bool:
    """Whether it has an e-mail address, a token or a long number in it."""
    return _is_secret(text) or bool(_NUMBER.search(_decoded(text)))


def masked_address(address: str) -> str:
    """A path and query to show: `/reset/…` for `/reset/9f86d081884c7d659a2feaa0c55ad015`."""
    if _APART in address:
        return address.partition(_APART)[0]
    if results := _BEFORE_TERMS.match(address):
        return results[0] + MASK
    path = address.partition("?")[0]
    # Slashes may cut a token into short pieces, so where the path has a secret only its plain words are shown.
    is_wary = _is_secret(path) or _is_random(path.replace("/", ""))

    def mask(part: re.Match[str]) -> str:
        nonlocal is_wary
        name, value = part["name"] or "", part["value"]
        if is_personal(name):
            return MASK
        if _is_secret(value) or _PRIVATE_PARAMETER.search(name) or (is_wary and not _PLAIN.fullmatch(value)):
            return name + MASK
        is_wary |= bool(_BEFORE_A_KEY.fullmatch(value))
        return name + _without_numbers(value)

    return _PART.sub(mask, address)


def stand_in(address: str, classify: Callable[[str], str | None]) -> str:
    """What a kept study may call an address: itself, or else its masked form with its class.

    Two bytes of a checksum tell most such pages apart, and are too few to tell what was masked.
    """
    address = address.replace(_APART, "")
    if (masked := masked_address(address)) == address:
        return address
    return _APART.join((masked, f"{crc32(address.encode()) & 0xFFFF:x}", classify(address) or ""))


def class_of(page: str, classify: Callable[[str], str | None]) -> str | None:
    """For a page that may be a `stand_in`."""
    return page.rpartition(_APART)[2] or None if _APART in page else classify(page)


def _without_numbers(text: str) -> str:
    decoded = _decoded(text)
    masked = _NUMBER.sub(lambda number: number[0] if _DATE.fullmatch(number[0]) else MASK, decoded)
    return text if masked == decoded else masked


def _decoded(text: str) -> str:
    """An address that has passed through redirects may be escaped several times over."""
    return unquote(unquote(unquote(text)))


def _is_secret(text: str) -> bool:
    text = _decoded(text)
    return bool(
        _EMAIL.search(text)
        or _TOKEN.search(text)
        or any(map(_DIGITS_AMID_LETTERS.search, _UNBROKEN.findall(text)))
        or _is_random(text)
    )


def _is_random(text: str) -> bool:
    return any(len(_JOINT.findall(run)) > len(run) * _JOINTS_IF_RANDOM for run in _BASE64.findall(text))

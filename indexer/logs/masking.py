"""Showing a line that did not parse without showing whose it is."""

import re

from cala_core.study.privacy import MASK, is_personal, masked_address

_LONGEST = 200
# Nothing says which field of a broken line is which, so all goes that could tell of a visitor.
_PARTS = re.compile(
    r"""
      (?P<kept> \[\d\d/\w{3}/\d{4}:[\d:]+[ ][+-]\d{4}\] | \d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d
      | "[\w()-]{1,40}": | "-" | [{,] )     # times, and the keys of JSON
    | (?P<method> "[A-Z]{3,7}[ ] ) (?P<path> /[^"\s?]* ) [^"]* "?
    | " (?:[^"\\]|\\.)* "?                  # other quoted text, closed or not
    | [^\s"]+ (?= [ ]\[\d\d/ )              # the user's name, before the time
    | [^\s"]* [(/);] .*                     # all that follows a piece of a user agent
    | [^\s",]* (?:\w[.:]\w|::) [^\s",]*     # addresses and host names
    | (?P<word> [^\s",{]+ )
    """,
    re.VERBOSE,
)
_PLAIN_PATH = re.compile(r"/[\w/~-]*(?:\.[a-z]{1,5}\b)?")


def masked(line: str) -> str:
    printable = "".join(
        character if character.isprintable() else " " for character in line[: 5 * _LONGEST].replace("\0", "")
    )
    return _PARTS.sub(_mask, printable.strip())[:_LONGEST]


def _mask(part: re.Match[str]) -> str:
    if part["kept"] or (part["word"] and "=" not in part[0] and not is_personal(part[0])):
        return part[0]
    if not part[0].startswith('"'):
        return MASK
    is_closed = len(part[0]) > 1 and part[0].endswith('"')
    path = part["path"] and _PLAIN_PATH.search(masked_address(part["path"]))
    return (part["method"] + path[0] if path else '"') + MASK + '"' * is_closed

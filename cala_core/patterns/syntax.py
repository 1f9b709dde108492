"""The language of patterns, such as `/shop/{slug}_{number}/reviews` or `/wiki/{path}?action=edit`.

A pattern names a whole path, and any query parameters that must be present. Their order, and other parameters, make no
difference; nor do a closing slash, `index.html` and percent-encoding.
"""

import re
from collections.abc import Iterable
from itertools import chain
from urllib.parse import quote, unquote

from cala_core.errors import CalaError

# From narrow to wide. `§` stands for the characters that end the part of the URL in which the wildcard stands.
_WILDCARDS = {
    "{date}": r"[0-9]{4}-[0-9]{2}(?:-[0-9]{2})?",
    "{number}": r"[0-9]+",
    "{hash}": r"[0-9a-fA-F][0-9a-fA-F-]{6,}",
    "{title}": r"(?:[^-/§]+-+){3}[^/§]+",
    "{slug}": r"[^/§]+",
    "{path}": r"[^/§][^§]*",
    "{text}": r"[^§]*",
}
KEEP_BYTES = "surrogateescape"  # not every site encodes its URLs in UTF-8
_PATH_ENDS = "?#"
_PIECES = re.compile(r"(\{[^{}]*\})")
_SYNTAX = re.compile(r"[{}*?#&;=%/\s\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\udc80-\udcff]")


def literal(text: str) -> str:
    """Spell a decoded token so that nothing in it reads as syntax."""
    return _SYNTAX.sub(lambda found: quote(found[0], safe="", errors=KEEP_BYTES), text)


def parts(pattern: str) -> tuple[list[str], list[str]]:
    """Return the path's segments and the query's conditions."""
    path, _, query = pattern.partition("?")
    return [segment for segment in path.split("/") if segment], [part for part in re.split("[&;]", query) if part]


def compose(segments: Iterable[str], conditions: Iterable[str] = ()) -> str:
    return f"/{'/'.join(segments)}?{'&'.join(conditions)}".removesuffix("?")


def check(pattern: str) -> None:
    """Raise `CalaError` unless `pattern` is well formed."""
    if not pattern.startswith("/"):
        raise CalaError(f"The pattern {pattern!r} must start with a slash: leave out the scheme and host.")
    for piece in _PIECES.split(pattern):
        if piece not in _WILDCARDS and re.search("[{}*]", piece):
            raise CalaError(f"The pattern {pattern!r} has an unknown wildcard; they are {', '.join(_WILDCARDS)}.")


def fixed_text(template: str) -> str:
    """What is left of a segment, or a whole pattern, without its wildcards."""
    return _PIECES.sub("", template)


def spans_segments(segment: str) -> bool:
    return "{path}" in segment or "{text}" in segment


def precedence(pattern: str) -> tuple[object, ...]:
    """Sorts patterns so that, of two that match a URL, the narrower comes first."""
    segments, conditions = parts(pattern)
    return (
        [*chain.from_iterable(map(_widths, segments)), (3,)],
        pattern.count("{path}"),
        -len(fixed_text("".join(segments))),
        segments,
        -sum("{" not in condition for condition in conditions),
        -len(conditions),
        conditions,
    )


def _widths(segment: str) -> list[tuple[int, ...]]:
    fixed = len(fixed_text(segment))
    if "{" not in segment:
        return [(0,)]
    if segment == "{slug}" or spans_segments(segment):
        # `{path}.html` reads as any segment, and then one that is narrower than just any.
        return [(2,), (1, len(_WILDCARDS), -fixed)] if fixed else [(2,)]
    widest = max(rank for rank, wildcard in enumerate(_WILDCARDS) if wildcard in segment)
    return [(1, widest, -fixed, -segment.count("{"))]


def ending_regex(paging: Iterable[str]) -> str:
    """What may follow any path without changing its class. `paging` holds endings such as `/page/{number}`."""
    pages = "|".join("".join(f"/{_regex(segment, _PATH_ENDS)}" for segment in parts(ending)[0]) for ending in paging)
    return (f"(?:{pages})?" if pages else "") + r"(?:/index\.html?|/)?(?![^?#])"


def segment_regex(segment: str, ending: str) -> str:
    # A wildcard must not take `index.html` or a page number for a value.
    before = f"(?!{ending})" if "{" in segment else ""
    after = r"(?<!/index\.html)(?<!/index\.htm)" if spans_segments(segment) else ""
    return f"{before}/{_regex(segment, _PATH_ENDS)}{after}"


def query_regex(conditions: Iterable[str]) -> str:
    """Follows the path's ending, and consumes nothing."""
    return "".join(map(_condition_regex, conditions))


def _condition_regex(condition: str) -> str:
    key, equals, value = condition.partition("=")
    tail = f"={_regex(value, '&;#')}(?![^&;#])" if equals else "(?![^=&;#])"
    return f"(?=[^#]*[?&;]{_regex(key, '=&;#')}{tail})"


def _regex(template: str, ends: str) -> str:
    return "".join(
        _WILDCARDS[piece].replace("§", ends)
        if piece in _WILDCARDS
        else "".join(_spellings(character, ends) for character in unquote(piece, errors=KEEP_BYTES))
        for piece in _PIECES.split(template)
    )


def _spellings(character: str, ends: str) -> str:
    """Matching every spelling spares the classifier from decoding URLs."""
    if character.isascii() and (character.isalnum() or character in "-_."):
        return character.replace(".", r"\.")
    encoded = "".join(f"%{byte:02X}" for byte in character.encode(errors=KEEP_BYTES))
    may_be_plain = character.isprintable() and character not in ends and (character, ends) != ("/", _PATH_ENDS)
    plain = ["[ +]" if character == " " else re.escape(character)] if may_be_plain else []
    return f"(?:{'|'.join(dict.fromkeys([*plain, encoded, encoded.lower()]))})"

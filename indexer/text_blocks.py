"""A stream of bytes as whole lines of text, a block at a time."""

from collections.abc import Iterable, Iterator

from webencodings import iter_decode

LONGEST_LINE = 256_000


def blocks_of_lines(chunks: Iterable[bytes], errors: str = "replace") -> Iterator[str]:
    """A line longer than `LONGEST_LINE` stays longer, but may lose its middle, so that no block outgrows its chunk."""
    rest = ""
    for decoded in iter_decode(chunks, "utf-8", errors)[0]:
        text = rest + decoded
        end = text.rfind("\n") + 1 or text.rfind("\r") + 1
        rest = text[end : end + LONGEST_LINE + 1]
        if end:
            yield text[:end]
    if rest:
        yield rest

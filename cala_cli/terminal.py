"""Text from a site, made safe to print."""

# Control characters, overrides of the writing direction, and the two code points that XML forbids.
UNSAFE = [*range(0x20), *range(0x7F, 0xA0), *range(0x202A, 0x202F), *range(0x2066, 0x206A), 0xFFFE, 0xFFFF]
_SPACES = dict.fromkeys(UNSAFE, " ")


def plain(text: str) -> str:
    """The same length, with nothing left that could drive a terminal."""
    return text.translate(_SPACES)

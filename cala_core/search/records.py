"""What is stored for each page beside the engine's index. A back end sees only their bytes."""

from msgspec import Struct, msgpack, structs

from cala_core.hierarchy import Node
from cala_core.search.analysis import fold_ascii

FORMAT = 1  # of the records, the analysis and the fields together; a back end stores it and refuses any other


class Card(Struct, array_like=True, gc=False):
    """A node of the hierarchy, with what a hit shows of its surroundings. In table "card" by its number."""

    number: int
    node: Node
    above: int | None  # the last step of its trail
    stop: int = 0  # its section is the numbers from its own up to this
    children: list[tuple[int, str, str]] = []  # number, URL and name of each child page
    sections: list[int] = []  # the children that have children
    standing: float = 1.0
    language: str = ""
    written_in: tuple[str, ...] = ()  # the languages that its words are stemmed in
    edition: str = ""
    copies: list[int] = []  # itself among them, if it has any


class PageText(Struct, array_like=True, gc=False):
    """What snippets are cut from. In table "text" by the page's number."""

    raw: bytes  # each section's heading and text, in UTF-8
    folded: bytes
    starts: list[int]  # of each section in `raw`, then the end
    folded_starts: list[int]
    landmarks: bytes  # a line for each section's heading, then for each term
    folded_landmarks: bytes
    anchors: list[str]  # of each landmark
    description: str
    elsewhere: bytes  # folded words that are indexed but not in `raw`


pack = msgpack.Encoder().encode
unpack_card = msgpack.Decoder(Card).decode
unpack_number = msgpack.Decoder(int).decode  # table "address" holds a number for each `page_key`
_decode_text = msgpack.Decoder(PageText).decode


def pack_text(text: PageText) -> bytes:
    """Leaves the folded text out where it can be had again for next to nothing."""
    return pack(structs.replace(text, folded=b"") if text.folded == fold_ascii(text.raw) else text)


def unpack_text(record: bytes) -> PageText:
    text = _decode_text(record)
    text.folded = text.folded or fold_ascii(text.raw)
    return text

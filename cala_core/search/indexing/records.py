"""What is stored for each page beside the engine's index. A back end sees only their bytes."""

from msgspec import Struct, msgpack, structs
from xxhash import xxh3_64_intdigest

from cala_core.model.tree import Node
from cala_core.search.snapshot import SiteInfo
from cala_core.search.text.analysis import fold_ascii
from cala_core.urls import page_key

FORMAT = 2  # of the records, the analysis and the fields together
FIRST_ID = 2**52  # ids run to twice that, which JSON and the engines' floating-point ranges still hold exactly


class NodeRecord(Struct, array_like=True, gc=False):
    """A node of the hierarchy, with what a hit shows of its surroundings. In table "node" by its id."""

    id: int
    node: Node
    above: int | None = None  # the last step of its trail
    position: int = 0  # sorts in tree order
    section_end: int = 0  # the pages of its section have one of `section_ids` from its id up to this
    children: list[tuple[int, str, str]] = []  # id, URL and name of each child page
    sections: list[int] = []  # the children that have children
    boost: float = 1.0
    written_in: tuple[str, ...] = ()  # the languages that its words are stemmed in
    edition: str = ""
    copies: list[int] = []  # its editions and itself, if it has any
    has_dated_children: bool = False  # then `children` are the newest first
    sequels: list[str] = []  # the keys of the later pages of its list
    pagerank: float = 0.3  # until the site is mined, a new page counts as one that few link to
    digest: int = 0  # of all that the engine was given for it; 0 if that is not known
    length: int = 0  # of its own content, in bytes

    @property
    def below(self) -> tuple[str, ...]:
        """The keys of the nodes that follow it in tree order, each with its own."""
        return *self.node.children, *self.sequels


def stable_id(site: str, key: str) -> int:
    """A node has the same id in every run, wherever it moves and whatever is added around it."""
    return FIRST_ID + xxh3_64_intdigest(f"{site} {key}".encode(errors="replace")) % FIRST_ID


def addresses_of(node: Node) -> set[str]:
    """The keys under which table "address" may hold its id."""
    return {node.key, *(page_key(url) for url in (node.url, *node.aliases) if url)}


def page_tables(site: SiteInfo) -> tuple[str, ...]:
    """Those that hold, by id, a record of each page that can be found."""
    if not site.model:
        return ("text",)
    from cala_core.search.semantic.vectors import PASSAGE_VECTORS, PASSAGES  # it needs NumPy

    return "text", PASSAGES, PASSAGE_VECTORS


class PageText(Struct, array_like=True, gc=False):
    """What snippets are cut from. In table "text" by the page's id."""

    raw: bytes  # each section's heading and text, in UTF-8
    folded: bytes
    starts: list[int]  # of each section in `raw`, then the end
    folded_starts: list[int]
    landmarks: bytes  # a line for each section's heading, then for each term
    folded_landmarks: bytes
    anchors: list[str]  # of each landmark
    description: str
    elsewhere: bytes  # folded words that are indexed but not in `raw`
    nosnippet: bool = False
    rest: bytes = b""  # its `Document` without sections and terms, so that it can be indexed again from this alone

    @property
    def searched(self) -> bytes:
        """The field "text"."""
        return self.folded + self.elsewhere


pack = msgpack.Encoder().encode
unpack_node = msgpack.Decoder(NodeRecord).decode
unpack_id = msgpack.Decoder(int).decode  # table "address" holds an id for each `page_key`
_decode_text = msgpack.Decoder(PageText).decode


def pack_text(text: PageText) -> bytes:
    """Leaves the folded text out where it can be had again for next to nothing."""
    return pack(structs.replace(text, folded=b"") if text.folded == fold_ascii(text.raw) else text)


def unpack_text(record: bytes) -> PageText:
    text = _decode_text(record)
    text.folded = text.folded or fold_ascii(text.raw)
    return text

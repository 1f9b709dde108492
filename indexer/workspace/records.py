"""The values that the workspace stores."""

from collections.abc import Mapping
from hashlib import sha256

from msgspec import Struct, msgpack
from msgspec.structs import replace

from cala_core.page import Block, Page

_SHARED_FROM = 256  # bytes of links from which a block is stored once for all the pages that show it


class Outline(Struct, frozen=True):
    """What mining found, in brief."""

    pages: int = 0
    depth: int = 0  # levels below the home page
    main_menu: tuple[str, ...] = ()
    subsites: tuple[str, ...] = ()
    unplaced: int = 0
    classes: tuple[str, ...] = ()


class SiteRecord(Struct, frozen=True, kw_only=True):
    key: str  # host and folder, such as "example.org/docs/"
    source: str  # the address or path that it was last indexed from
    start: str  # the home page, or a URL that leads to it
    private: bool = False  # some page was fetched with credentials
    outline: Outline = Outline()
    run: int = 0  # the last run that was published
    published: dict[str, bytes] = {}  # each back end's address, and a digest of all that went into what it holds
    focused: bool = False  # only some URL classes were fetched, so the classes are not learnt anew


class Copy(Struct, frozen=True, array_like=True, gc=False):
    """What is known of a stored page without loading it."""

    url: str
    etag: str = ""  # of a file: its size and times
    modified: str = ""
    checksum: bytes = b""  # of what was fetched
    recipe: bytes = b""  # names the extractor and its settings
    digest: bytes = b""  # of what was extracted
    private: bool = False
    fetched: float = 0.0
    needs_script: bool = False


class Contents(Struct):
    """What a site consists of."""

    copies: dict[str, Copy] = {}
    redirects: dict[str, str] = {}
    hidden: set[str] = set()  # pages that were only passed through: they are mined, but kept out of results


def digest(*parts: bytes) -> bytes:
    hasher = sha256()
    for part in parts:
        hasher.update(part)
    return hasher.digest()[:16]


def pack_page(page: Page, digests: dict[bytes, bytes]) -> tuple[bytes, dict[bytes, bytes]]:
    """Encode `page` with a digest in place of each long block's links.

    Also returns those blocks by digest: empty if `digests` held them already, and else added to it.
    """
    blocks = []
    shared: dict[bytes, bytes] = {}
    for block in page.blocks:
        if len(block.packed) >= _SHARED_FROM:
            if name := digests.get(block.packed):
                shared.setdefault(name, b"")
            else:
                name = digests[block.packed] = digest(block.packed)
                shared[name] = block.packed
            block = replace(block, packed=name)
        blocks.append(block)
    return msgpack.encode(replace(page, blocks=tuple(blocks))), shared


class Unpacker:
    """Undoes `pack_page`. Pages that show the same block hold the same object."""

    def __init__(self, shared: Mapping[bytes, bytes]) -> None:
        self.used: set[bytes] = set()  # the digests met so far
        self._shared = shared
        self._blocks: dict[Block, Block] = {}
        self._decode = msgpack.Decoder(Page).decode

    def __call__(self, data: bytes) -> Page:
        page = self._decode(data)
        known = self._blocks.get
        page.blocks = tuple([known(block) or self._restore(block) for block in page.blocks])
        return page

    def _restore(self, block: Block) -> Block:
        restored = block
        if packed := self._shared.get(block.packed):
            restored = replace(block, packed=packed)
            self.used.add(block.packed)
        self._blocks[block] = restored
        return restored

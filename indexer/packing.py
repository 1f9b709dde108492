"""Pages as they are stored and held: a block that many show is there once, and a large site's text stays on disk."""

from collections.abc import Callable, Mapping
from typing import Any

from msgspec import msgpack
from msgspec.structs import astuple, replace

from cala_core.page import Block, Page
from indexer.digests import digest

_SHARED_FROM = 256  # bytes of links from which a block is stored apart from its pages

_decode = msgpack.Decoder(Page).decode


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


def unpack_page(data: bytes, shared: Mapping[bytes, bytes]) -> Page:
    """Undoes `pack_page`."""
    page = _decode(data)
    page.blocks = tuple([_with_links(block, shared) for block in page.blocks])
    return page


def _with_links(block: Block, shared: Mapping[bytes, bytes]) -> Block:
    return replace(block, packed=packed) if (packed := shared.get(block.packed)) else block


class Unpacker:
    """`unpack_page` for pages that are kept: those that show the same block hold the same object."""

    def __init__(self, shared: Mapping[bytes, bytes]) -> None:
        self.used: set[bytes] = set()  # the digests met so far
        self._shared = shared
        self._blocks: dict[Block, Block] = {}
        self._names: dict[Any, Any] = {}

    def __call__(self, data: bytes) -> Page:
        page = _decode(data)
        known = self._blocks.get
        page.blocks = tuple([known(block) or self._restore(block) for block in page.blocks])
        return page

    def forget(self) -> None:
        self._blocks, self._names = {}, {}

    def _restore(self, block: Block) -> Block:
        once = self._names.setdefault
        block = replace(block, path=once(block.path, block.path), styles=once(block.styles, block.styles))
        restored = self._blocks[block] = _with_links(block, self._shared)
        if restored is not block:
            self.used.add(block.packed)
        return restored


class PageOnDisk(Page, gc=False):
    """Fetches its text whenever that is asked for."""

    number: int = 0
    load: Callable[[int], bytes] | None = None

    @classmethod
    def of(cls, page: Page, number: int, load: Callable[[int], bytes]) -> "PageOnDisk":
        """`load(number)` must give `page` in its packed form."""
        return cls(*astuple(replace(page, text="")), number, load)  # type: ignore[call-arg]

    def _text(self) -> str:
        assert self.load
        return _decode(self.load(self.number)).text


PageOnDisk.text = property(PageOnDisk._text)  # type: ignore[assignment]  # in the class it would be the field's default

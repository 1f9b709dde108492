"""Pages as they are stored and held: a block that many show is there once, and a large site's text stays on disk.

In a stored page, a block's `packed` is one of three things: its links; the digest of what is stored apart; or a delta,
which is the digest of a near-equal block followed by a Zstandard frame that has that block for its dictionary.
"""

from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any

from msgspec import Struct, msgpack
from msgspec.structs import astuple, replace

from cala_core.model.near_equal import NearEqualLists
from cala_core.model.page import Block, Link, Page, pack
from indexer.compression import zstd
from indexer.digests import digest

_SHARED_FROM = 256  # bytes from which a block's links, or its delta, are stored apart from its pages
_DELTA_FROM = 2048  # bytes of links
_DIGEST_LENGTH = len(digest())
_RECENT_DELTAS = 32

_decode = msgpack.Decoder(Page).decode
_decode_parts = msgpack.Decoder(tuple[bytes, tuple[str, ...], bytes]).decode


class _Base(Struct):
    parts: bytes  # a block's links and styles
    delta_bytes: int = 0  # of the deltas made from it


class Packer:
    """Encodes pages, and remembers what they share."""

    def __init__(self) -> None:
        self.remembered = 0  # bytes
        self._digests: dict[bytes, bytes] = {}
        self._bases: NearEqualLists[_Base] = NearEqualLists()
        self._delta = lru_cache(_RECENT_DELTAS)(self._compress)

    def __call__(self, page: Page) -> tuple[bytes, dict[bytes, bytes]]:
        """Also returns by digest what is stored apart from the page: empty where an earlier call has returned it."""
        blocks = []
        shared: dict[bytes, bytes] = {}
        for block in page.blocks:
            if len(block.packed) >= _DELTA_FROM:
                base, frame = self._delta(block)
                block = Block(
                    block.path, self._share(base, shared) + frame, heading=block.heading, in_text=block.in_text
                )
            if len(block.packed) >= _SHARED_FROM:
                block = replace(block, packed=self._share(block.packed, shared))
            blocks.append(block)
        return pack(replace(page, blocks=tuple(blocks))), shared

    def _compress(self, block: Block) -> tuple[bytes, bytes]:
        parts = pack((block.packed, block.styles, block.styled))
        base = self._bases.setdefault(block.links, _Base(parts))
        if base.delta_bytes > len(parts):  # by now a nearer base would have paid for itself
            base.parts, base.delta_bytes = parts, 0
        frame = zstd.compress(parts, zstd_dict=_dictionary(base.parts))
        base.delta_bytes += len(frame)
        return base.parts, frame

    def _share(self, value: bytes, shared: dict[bytes, bytes]) -> bytes:
        if name := self._digests.get(value):
            shared.setdefault(name, b"")
        else:
            name = self._digests[value] = digest(value)
            shared[name] = value
            self.remembered += len(value)
        return name


class _Delta(Block, frozen=True, gc=False):
    """A long block, which stays a delta in memory too."""

    base: bytes = b""

    @property
    def links(self) -> tuple[Link, ...]:
        return self.whole().links

    def whole(self) -> Block:
        parts = zstd.decompress(self.packed[_DIGEST_LENGTH:], zstd_dict=_dictionary(self.base))
        return Block(self.path, *_decode_parts(parts), self.heading, self.in_text)


def _dictionary(base: bytes) -> tuple[zstd.ZstdDict, int]:
    return zstd.ZstdDict(base, is_raw=True).as_prefix


def unpack_page(data: bytes, shared: Mapping[bytes, bytes]) -> Page:
    """Undoes a `Packer`'s work."""
    page = _decode(data)
    page.blocks = tuple([_with_links(block, shared) for block in page.blocks])
    return page


def _with_links(block: Block, shared: Mapping[bytes, bytes]) -> Block:
    if packed := shared.get(block.packed):
        block = replace(block, packed=packed)
    if base := shared.get(block.packed[:_DIGEST_LENGTH]):
        return _Delta(block.path, block.packed, heading=block.heading, in_text=block.in_text, base=base)
    return block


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
        self.used.update(name for name in (block.packed, restored.packed[:_DIGEST_LENGTH]) if name in self._shared)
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

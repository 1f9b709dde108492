"""What is kept of a page once it has been parsed."""

from collections.abc import Iterator
from functools import lru_cache

from msgspec import Struct, msgpack


class Link(Struct, frozen=True, array_like=True, gc=False):
    """An entry of a block. A menu heading that leads nowhere has an empty `url`."""

    url: str
    label: str
    depth: int = 0  # how many entries it is nested under
    rel: str = ""


class Block(Struct, frozen=True, array_like=True, gc=False):
    """Links that stand together on a page: a menu, a trail, a list, a paragraph."""

    path: str  # the selector token path, such as "body div#top ul.menu"
    packed: bytes  # the links; equal on every page that shows the same menu, so one copy serves them all

    @property
    def links(self) -> tuple[Link, ...]:
        return unpack_links(self.packed)


class Page(Struct, array_like=True, gc=False):
    url: str
    title: str = ""
    language: str = ""  # as declared; often empty
    description: str = ""
    text: str = ""  # with marks that only `cala_core.content` reads
    blocks: tuple[Block, ...] = ()
    canonical: str | None = None
    refresh: str | None = None  # where a meta refresh sends the visitor
    noindex: bool = False
    nofollow: bool = False
    needs_script: bool = False  # an empty shell that JavaScript fills
    is_file: bool = False  # not HTML but a PDF, say: it hangs under the page that links it

    def links(self) -> Iterator[Link]:
        return (link for block in self.blocks for link in block.links if link.url)


pack_links = msgpack.Encoder().encode
unpack_links = lru_cache(maxsize=4096)(msgpack.Decoder(tuple[Link, ...]).decode)

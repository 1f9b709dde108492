"""What is kept of a page once it has been parsed."""

from collections.abc import Iterable, Iterator
from enum import StrEnum

from msgspec import Struct, msgpack

# A line of `Page.text` may begin with one of these, a detail and DETAIL_END. They are control characters that no
# character reference can produce, so taking them out of the source keeps them unambiguous.
HEADING_LINE = "\x82"  # detail: the fragment that leads to it
TERM_LINE = "\x83"  # detail: likewise; repeats a `dt` or a row's first cell
LINK_LINE = "\x84"  # little but links; detail: the number of the first one's block
DETAIL_END = "\x86"
CODE_BREAK = "\v"  # a line break within `pre`. To mining and search it is a space, and the block is one line.


class Link(Struct, frozen=True, array_like=True, gc=False):
    """An entry of a block. A menu heading that leads nowhere has an empty `url`."""

    url: str
    label: str
    depth: int = 0  # how many entries it is nested under
    rel: str = ""
    lead: str = ""  # the words just before it, such as "Up:"; PROSE where they are a sentence


LONG_LIST = 60  # links; see `Block.in_text`. Such a list keeps no classes on a page that it lists.
PROSE = "…"


class Given(StrEnum):
    """What the owner says that a part of the template is. It is the first step of its blocks' paths."""

    TRAIL = "trail"
    MAIN_MENU = "main_menu"
    NOT_NAVIGATION = "not_navigation"

    def marks(self, path: str) -> bool:
        return path.startswith(self)


class Block(Struct, frozen=True, array_like=True, gc=False):
    """Links that stand together on a page: a menu, a trail, a list, a paragraph."""

    path: str  # the selector token path, such as "body div#top ul.menu"
    packed: bytes  # the links; equal on every page that shows the same menu, so one copy serves them all
    styles: tuple[str, ...] = ("",)  # the ways in which `path` goes on to a link, such as " li.active a"
    styled: bytes = b""  # see `link_styles`
    heading: str = ""
    in_text: bool = True  # a long list of nothing but links is not repeated in `Page.text`

    @property
    def links(self) -> tuple[Link, ...]:
        return unpack_links(self.packed)

    @property
    def link_styles(self) -> list[int]:
        """Each link's index in `styles`."""
        return _unpack_numbers(self.styled) if self.styled else [0] * len(self.links)

    def whole(self) -> "Block":
        """A stored long block is held as a difference from another. Only this gives its styles."""
        return self


class Metadata(Struct, frozen=True, omit_defaults=True, gc=False):
    """What a page declares about its subject, as it is written there."""

    type: str = ""  # Event, Course, Job, Product, Recipe or Post
    site_name: str = ""
    published: str = ""
    starts: str = ""
    image: str = ""
    price: str = ""
    currency: str = ""
    place: str = ""
    author: str = ""
    brand: str = ""
    code: str = ""
    keywords: str = ""


class Picture(Struct, frozen=True, array_like=True, gc=False):
    url: str  # empty where it is unfit to stand for a page
    alt: str


class Page(Struct, array_like=True, gc=False):
    url: str
    title: str = ""
    language: str = ""  # as declared; often empty
    description: str = ""
    text: str = ""  # a line for each paragraph, some of them marked as above
    blocks: tuple[Block, ...] = ()
    canonical: str | None = None
    refresh: str | None = None  # where a meta refresh sends the visitor
    noindex: bool = False
    nofollow: bool = False
    needs_script: bool = False  # an empty shell that JavaScript fills
    is_file: bool = False  # not HTML but a PDF, say: it hangs under the page that links it
    heading: str = ""  # the last `h1`; an earlier one is often the site's name
    declared_trail: tuple[str, ...] = ()  # URLs of a schema.org BreadcrumbList, root first
    relations: tuple[tuple[str, str], ...] = ()  # `rel` and URL of up, prev and next links
    tagged: tuple[str, ...] = ()  # its links that carry campaign tags, with them; in `blocks` they have none
    translations: tuple[str, ...] = ()  # URLs that it names with `hreflang`
    boxes: bytes = b""  # which elements hold which lines of `text`: see `cala_core.model.boxes`
    metadata: Metadata = Metadata()
    pictures: tuple[Picture, ...] = ()
    top_headings: tuple[str, ...] = ()  # its first few `h1`
    times: tuple[tuple[str, str], ...] = ()  # the text and the `datetime` of its first few `time` elements
    readings: str = ""  # of its ruby annotations
    selected: dict[str, list[str]] = {}  # what the owner's selectors found: "title", "date" and their own fields
    nosnippet: bool = False
    file_type: str = ""  # such as "PDF"; empty for HTML
    file_size: int = 0  # bytes

    def links(self) -> Iterator[Link]:
        return (link for block in self.blocks for link in block.links if link.url)


def number_styles(of_links: Iterable[str]) -> tuple[tuple[str, ...], bytes]:
    """A block's `styles` and `styled`, from the style of each link."""
    numbers: dict[str, int] = {}
    styled = [numbers.setdefault(style, len(numbers)) for style in of_links]
    return tuple(numbers), pack(styled) if len(numbers) > 1 else b""


pack = msgpack.Encoder().encode
unpack_links = msgpack.Decoder(tuple[Link, ...]).decode
_unpack_numbers = msgpack.Decoder(list[int]).decode

"""What pages tell of the URLs that they link to, and the comparisons that the learner draws from it."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from functools import cached_property, lru_cache, partial, reduce
from itertools import chain
from operator import or_
from typing import TypeVar
from urllib.parse import unquote, unquote_plus

from msgspec import Struct

from cala_core.patterns.layouts import Layout, Parts, is_name
from cala_core.patterns.syntax import KEEP_BYTES, literal
from cala_core.site import Site
from cala_core.site.template import LinkSet, PlacedBlock
from cala_core.urls import split, without_www

HUBS = 100  # so many pages suffice for p-estimators (conjecture 6.1 of the thesis)
NEARLY_ALL = 0.8  # as a share of some URLs

_TEMPLATE_SAMPLE = 20  # pages
_MOST_SHARING = 5  # pages; a block that more of them show is a menu
_NEARLY_NONE = 0.05
_FEWEST_PAGES = 3  # to speak of a template

_NAME = re.compile(r"[.#][^.#:0-9 ]+(?![^.#: ])")  # a class or id that numbers nothing
_PARAMETER = re.compile(r"([^&;=]+)=?([^&;]*)")

T = TypeVar("T")
K = TypeVar("K", bound=Hashable)


class Fetched:
    """A page of the site. All of its URLs share one."""

    def __init__(self, urls: Sequence[str], blocks: list[PlacedBlock]) -> None:
        self.urls, self._blocks = urls, blocks

    @cached_property
    def parts(self) -> Parts:
        """Kept, since a sample is compared again and again. To go through all pages, use `read_parts`."""
        return self.read_parts()

    def read_parts(self) -> Parts:
        """The regions of its blocks, and every class and id on the way to them."""
        steps = set(" ".join([placed.block.path for placed in self._blocks]).split())  # most are on many paths
        return Parts([placed.region for placed in self._blocks]).union(*map(_names_in, steps))

    def own_links(self) -> set[str]:
        """The URLs that it links to outside the site's menus."""
        own = (placed.links for placed in self._blocks if len(placed.links.pages) <= _MOST_SHARING)
        return {link.url for links in own for link in links.links}


_names_in = lru_cache(maxsize=1 << 14)(_NAME.findall)
_decode = partial(unquote_plus, errors=KEEP_BYTES)


class SeenUrl(Struct, gc=False, eq=False):
    """A URL that the site has or links to. Its tokens are spelt as a pattern would spell them."""

    url: str
    segments: tuple[str, ...]
    query: dict[str, str]
    labels: dict[str, str]  # what links call it, by their place in the template
    hubs: int  # a bit for each sampled page that links to it
    page: Fetched | None
    paged: bool = False  # its path had a paging ending, which `segments` leaves out
    action: int = 0  # how many of the last segments name an action on the page before them


Sightings = Sequence[SeenUrl]
Branches = dict[str, list[SeenUrl]]  # the URLs that have each of some tokens


def gather(site: Site) -> list[SeenUrl]:
    """Every URL on the home page's host that the site has or links to, the home page's first."""
    hubs: defaultdict[LinkSet, int] = defaultdict(int)
    for number, blocks in enumerate(spread(site.template.blocks, HUBS)):
        for placed in blocks:
            hubs[placed.links] |= 1 << number

    # A menu is read once, though its active item differs from page to page.
    shown = {(placed.links, placed.region): placed for blocks in site.template.blocks for placed in blocks}
    labels: defaultdict[str, dict[str, str]] = defaultdict(dict, {page.url: {} for page in site.pages})
    linked_by: defaultdict[str, int] = defaultdict(int)
    for placed in shown.values():
        for link, place in zip(placed.links.links, placed.link_regions(), strict=True):
            labels[link.url][place] = link.label
    for links, bits in hubs.items():
        for link in links.links:
            linked_by[link.url] |= bits

    fetched: dict[int | None, Fetched] = {
        number: Fetched([page.url, *chain.from_iterable(site.aliases[number : number + 1])], blocks)
        for number, (page, blocks) in enumerate(zip(site.pages, site.template.blocks, strict=True))
        if blocks and not page.is_file
    }
    host = host_of(site.pages[0].url)
    return [
        SeenUrl(url, *_tokens(url), labels[url], linked_by.get(url, 0), fetched.get(site.number(url)))
        for url in labels
        if url and host_of(url) == host
    ]


def host_of(url: str) -> str:
    return without_www(split(url)[0])


def _tokens(url: str) -> tuple[tuple[str, ...], dict[str, str]]:
    _, path, query = split(url)
    segments = [literal(unquote(segment, errors=KEEP_BYTES)) for segment in path.split("/") if segment]
    if segments and segments[-1] in ("index.html", "index.htm"):
        segments.pop()
    return tuple(segments), {literal(_decode(key)): _decode(text) for key, text in _PARAMETER.findall(query)}


def spread(items: Sequence[T], most: int) -> Sequence[T]:
    """At most `most` items, evenly spaced."""
    return items[:: -(-len(items) // most) or 1]


def grouped(urls: Iterable[SeenUrl], key: Callable[[SeenUrl], K]) -> dict[K, list[SeenUrl]]:
    groups = defaultdict(list)
    for url in urls:
        groups[key(url)].append(url)
    return dict(groups)


def flatten(branches: Branches) -> list[SeenUrl]:
    return list(chain.from_iterable(branches.values()))


def hub_count(urls: Iterable[SeenUrl]) -> int:
    """How many of the sampled pages link to any of `urls`."""
    return reduce(or_, (url.hubs for url in urls), 0).bit_count()


class Traits:
    """Where some URLs are linked from, and what their pages are built of."""

    def __init__(self, urls: Collection[SeenUrl]) -> None:
        self.size = len(urls)
        self.places = Counter(chain.from_iterable(url.labels for url in urls))
        fetched = list(dict.fromkeys(url.page for url in urls if url.page))
        self.has_template = len(fetched) >= _FEWEST_PAGES
        self._layout = Layout(page.parts for page in spread(fetched, _TEMPLATE_SAMPLE))

    def mingle_with(self, others: "Traits") -> bool:
        """Whether half the links to these URLs stand in places where links to the `others` stand too."""
        enough = min(2, others.size) or 1
        shared = sum(count for where, count in self.places.items() if others.places[where] >= enough)
        return 2 * shared >= self.places.total() > 0

    def own_a_place(self, others: "Traits") -> bool:
        """Whether some place links to nearly all of these URLs, and to hardly any of the `others`."""
        return any(
            count >= NEARLY_ALL * self.size and others.places[where] <= _NEARLY_NONE * others.size
            for where, count in self.places.items()
        )

    def differ_from(self, others: "Traits") -> bool:
        """Whether the pages of one side have a block that those of the other lack. False if too few were fetched.

        A class name may only describe the item (`.has-children`), so names count where each side has its own.
        """
        if not (self.has_template and others.has_template):
            return False
        ours, theirs = self._own_parts(others), others._own_parts(self)
        return bool(ours and theirs) or not all(map(is_name, ours | theirs))

    def nest_with(self, others: "Traits") -> bool:
        """Whether one side's template is the other's, or only adds to it, as a list of subpages or a trail does."""
        return self.has_template and others.has_template and not (self._own_parts(others) and others._own_parts(self))

    def _own_parts(self, others: "Traits") -> set[str]:
        return self._layout.own_parts(others._layout)

    def match(self, others: "Traits") -> bool:
        """Whether both sides are known to have one template."""
        return self.has_template and others.has_template and not self.differ_from(others)

    def pass_for(self, others: "Traits") -> bool:
        """Whether they are linked from the same places, and no template tells them apart."""
        return self.mingle_with(others) and not self.differ_from(others)

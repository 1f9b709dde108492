"""What pages tell of the URLs that they link to, and the comparisons that the learner draws from it."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from functools import reduce
from itertools import chain
from operator import or_
from typing import TypeVar
from urllib.parse import unquote, unquote_plus

from msgspec import Struct

from cala_core.page import Block, Page
from cala_core.patterns.places import Places
from cala_core.patterns.syntax import literal
from cala_core.urls import split

HUBS = 100  # so many pages suffice for p-estimators (conjecture 6.1 of the thesis)
_TEMPLATE_SAMPLE = 40
_FEWEST_PAGES = 3  # to speak of a template

_PARAMETER = re.compile(r"([^&;=]+)=?([^&;]*)")

T = TypeVar("T")
K = TypeVar("K", bound=Hashable)


class Sighting(Struct, gc=False, eq=False):
    """A URL that the site has or links to. Its tokens are spelt as a pattern would spell them."""

    url: str
    segments: tuple[str, ...]
    query: dict[str, str]
    labels: dict[str, str]  # what links call it, by their place in the template
    hubs: int  # a bit for each sampled page that links to it
    page: Page | None  # what it gave, if it was fetched
    places: Places
    paged: bool = False  # its path had a paging ending, which `segments` leaves out


Sightings = Sequence[Sighting]
Branches = dict[str, list[Sighting]]  # the URLs that have each of some tokens


def gather(pages: Sequence[Page], page_at: Callable[[str], Page | None], places: Places) -> list[Sighting]:
    """Every URL on the first page's host that `pages` have or link to, in a fixed order."""
    shown: dict[Block, int] = dict.fromkeys(chain.from_iterable(page.blocks for page in pages), 0)
    for number, page in enumerate(spread(pages, HUBS)):
        for block in page.blocks:
            shown[block] |= 1 << number

    labels: defaultdict[str, dict[str, str]] = defaultdict(dict, {page.url: {} for page in pages})
    hubs: defaultdict[str, int] = defaultdict(int)
    for block, bits in shown.items():
        where = places.of(block)
        for link, style in zip(block.links, block.link_styles, strict=True):
            labels[link.url][where[style]] = link.label
            if bits:
                hubs[link.url] |= bits

    host = host_of(pages[0].url)
    return [
        Sighting(url, *_tokens(url), labels[url], hubs.get(url, 0), page_at(url), places)
        for url in sorted(labels)
        if url and host_of(url) == host
    ]


def host_of(url: str) -> str:
    return split(url)[0].removeprefix("www.")


def _tokens(url: str) -> tuple[tuple[str, ...], dict[str, str]]:
    _, path, query = split(url)
    segments = [literal(unquote(segment)) for segment in path.split("/") if segment]
    if segments and segments[-1] in ("index.html", "index.htm"):
        segments.pop()
    return tuple(segments), {literal(unquote_plus(key)): unquote_plus(text) for key, text in _PARAMETER.findall(query)}


def spread(items: Sequence[T], most: int) -> Sequence[T]:
    """At most `most` items, evenly spaced."""
    return items[:: -(-len(items) // most) or 1]


def grouped(urls: Iterable[Sighting], key: Callable[[Sighting], K]) -> dict[K, list[Sighting]]:
    groups = defaultdict(list)
    for url in urls:
        groups[key(url)].append(url)
    return dict(groups)


def flatten(branches: Branches) -> list[Sighting]:
    return list(chain.from_iterable(branches.values()))


def hub_count(urls: Iterable[Sighting]) -> int:
    """How many of the sampled pages link to any of `urls`."""
    return reduce(or_, (url.hubs for url in urls), 0).bit_count()


class Traits:
    """Where some URLs are linked from, and what their pages are built of."""

    def __init__(self, urls: Collection[Sighting]) -> None:
        self.size = len(urls)
        self.places = Counter(chain.from_iterable(url.labels for url in urls))
        fetched = {url.page.url: (url.places, url.page) for url in urls if url.page and not url.page.is_file}
        sample = [places.template(page) for places, page in spread(list(fetched.values()), _TEMPLATE_SAMPLE)]
        counts = Counter(chain.from_iterable(sample))
        self.has_template = len(sample) >= _FEWEST_PAGES
        self._always = {part for part, count in counts.items() if count >= 0.8 * len(sample)}
        self._often = {part for part, count in counts.items() if count > 0.2 * len(sample)}

    def mingle_with(self, others: "Traits") -> bool:
        """Whether half the links to these URLs stand in places where links to the `others` stand too."""
        enough = min(2, others.size) or 1
        shared = sum(count for where, count in self.places.items() if others.places[where] >= enough)
        return 2 * shared >= self.places.total() > 0

    def own_a_place(self, others: "Traits") -> bool:
        """Whether some place links to nearly all of these URLs, and to hardly any of the `others`."""
        return any(
            count >= 0.8 * self.size and others.places[where] <= 0.05 * others.size
            for where, count in self.places.items()
        )

    def differ_from(self, others: "Traits") -> bool:
        """Whether the pages of one side have a block that those of the other lack. False if too few were fetched.

        A class name may only describe the item (`.has-children`), so names count where each side has its own.
        """
        if not (self.has_template and others.has_template):
            return False
        ours, theirs = self._always - others._often, others._always - self._often
        return bool(ours and theirs) or any(not part.startswith((".", "#")) for part in ours | theirs)

    def match(self, others: "Traits") -> bool:
        """Whether both sides are known to have one template."""
        return self.has_template and others.has_template and not self.differ_from(others)

    def pass_for(self, others: "Traits") -> bool:
        return self.mingle_with(others) and not self.differ_from(others)

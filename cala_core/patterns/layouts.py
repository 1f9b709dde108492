"""What pages are built of, and whether some pages are built in several ways.

A *part* is a region of the site's template, or a class or id on the way to one. These two pages share `#content`, and
each has parts of its own:

    <body class="post"><main id="content"><nav class="next"><a href="…">
    <body class="product"><main id="content"><ul class="gallery"><li><a href="…">
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain

Parts = frozenset[str]

LINKED_FROM = "<"  # before a region that links to the page, where that is counted among its parts

_USUAL = 0.8  # some pages have a part if this share of them do,
_RARE = 0.2  # and lack it if no more than this share do
_FEWEST_PAGES = 5  # of one layout
_FEWEST_UNNAMED = 7  # differences between two layouts, where one has no class or id of its own


class Layout:
    """The parts of some pages."""

    def __init__(self, pages: Iterable[Parts]) -> None:
        self.pages = list(pages)
        counts = Counter(chain.from_iterable(self.pages))
        self.usual = {part for part, count in counts.items() if count >= _USUAL * len(self.pages)}
        self._not_rare = {part for part, count in counts.items() if count > _RARE * len(self.pages)}

    def own_parts(self, other: "Layout") -> set[str]:
        """What these pages have and the `other` ones lack."""
        return self.usual - other._not_rare

    def differences(self, other: "Layout") -> int:
        return len(self.own_parts(other)) + len(other.own_parts(self))

    def shared(self, other: "Layout") -> set[str]:
        return self.usual & other.usual

    def distance(self, page: Parts) -> int:
        """The usual parts that `page` lacks, and the rare ones that it has."""
        return len(self.usual - page) + len(page - self._not_rare)


def is_name(part: str) -> bool:
    """Whether it is a class or an id, and no region."""
    return part.startswith((".", "#"))


def layouts_among(pages: Sequence[Parts]) -> list[Layout]:
    """One for each kind of page, the commonest first. Leave out of `pages` the parts that the whole site has."""
    kinds: list[Layout] = []
    for layout in sorted(_joined(map(Layout, _divided(pages))), key=lambda layout: -len(layout.pages)):
        if all(_are_two_kinds(layout, kind) for kind in kinds):
            kinds.append(layout)
    return kinds


def _are_two_kinds(one: Layout, other: Layout) -> bool:
    """Whether each has parts of its own, and these outnumber what they share.

    Posts with and without comments are one kind, since only one side has more. Products with and without reviews may
    each have a region of their own, but no name of their own, and the same lists link to both.
    """
    ours, theirs = one.own_parts(other), other.own_parts(one)
    differences = ours | theirs
    if not (ours and theirs) or len(differences) <= len(one.shared(other)):
        return False
    if any(map(is_name, ours)) and any(map(is_name, theirs)):
        return not all(map(is_name, differences))  # names alone, such as `.category-sport`, may describe the item
    places = sum(part.startswith(LINKED_FROM) for part in differences)
    return len(differences) >= _FEWEST_UNNAMED and 0 < places < len(differences)


def _divided(pages: Sequence[Parts]) -> list[Sequence[Parts]]:
    """Divide again and again, each time by the parts that come and go together on most pages. This goes too far."""
    holders = defaultdict(list)
    for number, page in enumerate(pages):
        for part in page:
            holders[part].append(number)
    together = Counter(
        tuple(some) for some in holders.values() if _FEWEST_PAGES <= len(some) <= len(pages) - _FEWEST_PAGES
    )
    if not together:
        return [pages]
    side = set(max(together, key=lambda some: (together[some] * len(some) * (len(pages) - len(some)), some)))
    halves = ([page for number, page in enumerate(pages) if (number in side) is has] for has in (True, False))
    return list(chain.from_iterable(map(_divided, halves)))


def _joined(layouts: Iterable[Layout]) -> list[Layout]:
    """Join the closest two, for as long as they share at least as many parts as they differ in."""
    remaining: list[Layout] = []
    gaps: dict[tuple[Layout, Layout], float] = {}

    def add(new: Layout) -> None:
        gaps.update({(new, old): new.differences(old) / max(1, len(new.shared(old))) for old in remaining})
        remaining.append(new)

    for layout in layouts:
        add(layout)
    while gaps and gaps[closest := min(gaps, key=gaps.__getitem__)] <= 1:
        remaining = [layout for layout in remaining if layout not in closest]
        gaps = {pair: gap for pair, gap in gaps.items() if set(pair).isdisjoint(closest)}
        add(Layout(closest[0].pages + closest[1].pages))
    return remaining

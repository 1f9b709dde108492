"""What might be breadcrumbs: the blocks that share a style identifier (Keller §6.4.3), each read as a trail."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache, partial

from msgspec import Struct
from msgspec.structs import replace

from cala_core.mining.navigation import HOME, Navigation, Outline
from cala_core.model.page import PROSE, Given
from cala_core.model.selector_paths import CLASS
from cala_core.site.menu_variants import EXTRA_STEP
from cala_core.site.template import HEADING, PlacedBlock

TELLING_NAME = re.compile("crumb|brotkrum|ariane", re.IGNORECASE)
MOST_ENTRIES = 18  # ten levels, and other links in the same container
_DEEPEST_CRUMB = 3  # elements below its block

_Showing = tuple[Outline, tuple[int, ...], str]  # a block, which of its entries, and its region


class Trail(Struct, frozen=True, gc=False):
    """What one page shows, without the home page and the page itself."""

    crumbs: tuple[int, ...]
    labels: tuple[str, ...]
    headings: tuple[tuple[str, ...], ...]  # the unlinked crumbs before each crumb, and before the page itself
    from_home: bool
    names_itself: bool
    goes_on: bool  # more links follow the page's own entry
    is_nested: bool
    links_itself: bool
    region: str
    last_step: str  # its last entry, if that is no link


def candidates(navigation: Navigation) -> Iterator[tuple[str, dict[int, Trail]]]:
    """Each identifier, with what it selects on each page."""
    read = set()
    for identifier, showings in sorted(_showings(navigation), key=lambda found: not TELLING_NAME.search(found[0])):
        # Crumbs follow one another, unlike the highlighted items of a menu.
        scattered = sum([indexes[-1] - indexes[0] > len(indexes) for _, indexes, _ in showings.values()])
        if scattered <= len(showings) / 20 and (signature := hash(tuple(showings.items()))) not in read:
            read.add(signature)
            yield identifier, _read_all(navigation, showings)


def given_trails(navigation: Navigation) -> dict[int, Trail]:
    """What the owner's selector found on each page, if anything."""
    showings: dict[int, _Showing] = {}
    for page, blocks in enumerate(navigation.blocks):
        if shown := next((shown for shown in blocks if Given.TRAIL.marks(shown.placed.region)), None):
            showings[page] = shown.outline, tuple(range(len(shown.outline.links))), shown.placed.region
    return _read_all(navigation, showings)


def _showings(navigation: Navigation) -> Iterator[tuple[str, dict[int, _Showing]]]:
    """A page has one trail, or one at the top and one at the bottom. What occurs more often is part of a record."""
    by_identifier: dict[tuple[str, int], dict[int, _Showing]] = defaultdict(dict)
    in_records: Counter[str] = Counter()
    selections = _Selections(navigation.site.template.fixed_tokens)
    possible = set(filter(_could_be_a_trail, navigation.outlines))
    for page, blocks in enumerate(navigation.blocks):
        occurrences: dict[str, int] = {}
        for shown in blocks:
            if shown.outline not in possible or shown.placed.region.endswith(EXTRA_STEP):
                continue
            for identifier, indexes in selections.of(shown.placed):
                occurrence = occurrences[identifier] = occurrences.get(identifier, -1) + 1
                if occurrence < 2:
                    by_identifier[identifier, occurrence][page] = shown.outline, indexes, shown.placed.region
                elif occurrence == 3:
                    in_records[identifier] += 1
    for (identifier, _), showings in by_identifier.items():
        if len(showings) > 1 and in_records[identifier] <= len(showings) / 50:
            yield identifier, showings


def _could_be_a_trail(outline: Outline) -> bool:
    links = outline.links
    return len(links) <= MOST_ENTRIES and max(outline.targets) >= HOME and PROSE not in [link.lead for link in links]


class _Selections:
    """The selectors by which a style sheet could address some of a block's entries, each with those entries."""

    def __init__(self, fixed_tokens: set[str]) -> None:
        self._by_form: dict[tuple[str, tuple[str, ...], bytes, int], list[tuple[str, tuple[int, ...]]]] = {}
        self._identifiers = cache(partial(_style_identifiers, fixed_tokens))

    def of(self, placed: PlacedBlock) -> list[tuple[str, tuple[int, ...]]]:
        block = placed.block
        form = placed.region, block.styles, block.styled, len(placed.links.targets)
        if (selected := self._by_form.get(form)) is None:
            entries: dict[str, list[int]] = defaultdict(list)
            for index, style in enumerate(block.link_styles):
                for identifier in self._identifiers(placed.region, placed.style_regions[style], block.styles[style]):
                    entries[identifier].append(index)
            selected = self._by_form[form] = [(identifier, tuple(indexes)) for identifier, indexes in entries.items()]
        return selected


def _style_identifiers(fixed_tokens: set[str], block_region: str, link_region: str, style: str) -> list[str]:
    container = _nearest_names(block_region)[-1]
    around_link = link_region.rpartition(" ")[0]
    classes = [container + name for name in CLASS.findall(style) if name in fixed_tokens]
    identifiers = [container, *classes] if style.count(" ") <= _DEEPEST_CRUMB else []
    identifiers += (name for name in _nearest_names(around_link) if name != container)
    identifiers.append(f"{container}{around_link[len(block_region) :]} a")
    return list(dict.fromkeys(identifiers))


def _nearest_names(region: str) -> list[str]:
    """The last two steps that have a class or an id; without any, the whole path."""
    return [step for step in region.split() if "." in step or "#" in step][-2:] or [region]


def _read_all(navigation: Navigation, showings: dict[int, _Showing]) -> dict[int, Trail]:
    trails = {}
    anywhere: dict[_Showing, Trail] = {}
    for page, showing in showings.items():
        itself, targets = navigation.first_page[page], showing[0].targets
        if itself == HOME or itself in targets or HEADING in targets:
            trails[page] = _read(navigation, page, *showing)
        else:
            trails[page] = anywhere.get(showing) or anywhere.setdefault(showing, _read(navigation, page, *showing))
    if sum(trail.links_itself for trail in trails.values()) > 0.6 * len(trails):
        return {page: _of_a_view(navigation, page, trails[page], *showings[page][:2]) for page in trails}
    return trails


def _read(navigation: Navigation, page: int, outline: Outline, indexes: tuple[int, ...], region: str) -> Trail:
    itself = navigation.first_page[page]
    targets = [outline.targets[index] for index in indexes]
    if targets[0] == HEADING and navigation.is_name_of_home(outline.links[indexes[0]].label):
        targets[0] = HOME  # a dead link: <a href="#">Home</a>
    # Whatever stands before the home page shares the container, but is no crumb.
    start = len(targets) - targets[::-1].index(HOME) if HOME in targets else 0
    if start == len(targets) and page != HOME and targets.count(HOME) > 1:
        start = targets.index(HOME) + 1
    crumbs: list[int] = []
    labels: list[str] = []
    headings: list[tuple[str, ...]] = [()]
    names_itself, goes_on = False, itself == HOME and start < len(targets) and max(targets[start:]) > HOME
    for position in range(start, len(targets)):
        target, label = targets[position], outline.links[indexes[position]].label
        if target == itself or (target == HEADING and navigation.is_name(label, itself)):
            names_itself = True
            goes_on = any(later > HOME and later != itself for later in targets[position:])
            if goes_on or itself not in targets[position + 1 :]:
                break
        elif target == HEADING and (start or crumbs):
            headings[-1] += (label,)
        elif target > HOME and target not in crumbs:
            crumbs.append(target)
            labels.append(label)
            headings.append(())
    if not names_itself:
        headings[-1] = ()  # the last entry is then the page itself, in other words
    links_itself = itself in targets and bool(outline.links[indexes[targets.index(itself)]].url)
    last = outline.links[indexes[-1]]
    last_step = "" if last.url else last.label
    is_nested = max(outline.heads) >= 0
    return Trail(
        tuple(crumbs),
        tuple(labels),
        tuple(headings),
        start > 0,
        names_itself,
        goes_on,
        is_nested,
        links_itself,
        region,
        last_step,
    )


def _of_a_view(navigation: Navigation, page: int, trail: Trail, outline: Outline, indexes: tuple[int, ...]) -> Trail:
    """Where trails end in a link to their page, a view of a page (printable, sorted) ends in a link to that page."""
    titles = navigation.site.titles
    if (
        trail.names_itself
        or trail.crumbs[-1:] != (outline.targets[indexes[-1]],)
        or titles[trail.crumbs[-1]] != titles[page]
    ):
        return trail
    return replace(
        trail, crumbs=trail.crumbs[:-1], labels=trail.labels[:-1], headings=trail.headings[:-1], names_itself=True
    )

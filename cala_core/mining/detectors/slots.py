"""Slots: spots in a template that hold one link on each page, such as "up", "next" or "back to"."""

import re
from collections import defaultdict
from functools import lru_cache

from msgspec import Struct

from cala_core.mining.detectors.declared import related
from cala_core.mining.navigation import Navigation
from cala_core.model.page import PROSE

_FIRST_WORD = re.compile(r"[^\W\d]+")
_ARROW = re.compile("^[<«‹←⟨❮↑]|[>»›→⟩❯]$")
_FEWEST_PAGES = 3
_MOST_LINKS_AT_A_PLACE = 16
_RELATIONS = ("up", "prev", "next")


class Slot(Struct, eq=False, gc=False):
    targets: dict[int, int]  # by page
    region: str
    relation: str = ""  # if `rel` gives one
    is_worded_alike: bool = False  # its labels begin with one word, wherever they lead


def find_slots(navigation: Navigation) -> list[Slot]:
    """A slot is known by its `rel`, by its region, or by its region and first word."""
    found: dict[tuple[str, str, str], dict[int, int]] = defaultdict(dict)
    crowded: dict[tuple[str, str, str], set[int]] = defaultdict(set)

    def note(key: tuple[str, str, str], page: int, target: int | None) -> None:
        if target is not None and target != page and found[key].setdefault(page, target) != target:
            crowded[key].add(page)

    for page, runs in enumerate(navigation.runs):
        for relation, _ in navigation.site.pages[page].relations:
            note(("rel", "", relation), page, related(navigation, page, relation))
        for region, run in runs.items():
            if len(run) > _MOST_LINKS_AT_A_PLACE:
                crowded["region", region, ""].add(page)
                continue
            for placed_link in run:
                link = placed_link.link
                if link.lead != PROSE:
                    note(("region", region, ""), page, placed_link.target)
                    note(
                        ("lead" if link.lead else "label", region, _first_word(link.lead or link.label)),
                        page,
                        placed_link.target,
                    )
                    if link.rel in _RELATIONS:
                        note(("rel", "", link.rel), page, placed_link.target)

    slots: dict[tuple[tuple[int, int], ...], Slot] = {}
    for (kind, region, word), targets in found.items():
        several = crowded[kind, region, word]
        is_slot = kind == "rel" or (len(targets) >= _FEWEST_PAGES and len(set(targets.values())) > 1)
        if is_slot and len(several) <= len(targets) / 10:
            single = {page: target for page, target in targets.items() if page not in several}
            slot = slots.setdefault(tuple(single.items()), Slot(single, region))
            slot.relation = word if kind == "rel" else slot.relation
            if kind == "label":
                titles = (navigation.site.titles[target] for target in set(single.values()))
                slot.is_worded_alike |= any(word not in title.casefold() for title in titles)
    return list(slots.values())


@lru_cache(maxsize=1 << 14)
def _first_word(text: str) -> str:
    """Or the arrow at either end of a label, which says more than the title beside it."""
    word = _ARROW.search(text) or _FIRST_WORD.search(text)
    return word[0].casefold() if word else text[:1]

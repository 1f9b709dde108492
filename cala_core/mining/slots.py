"""Slots: spots in a template that hold one link on each page, such as "up", "next" or "back to"."""

import re
from collections import defaultdict
from functools import lru_cache

from cala_core.mining.declared import related
from cala_core.mining.navigation import Navigation
from cala_core.page import PROSE

Slot = dict[int, int]  # page → target

_FIRST_WORD = re.compile(r"[^\W\d]+")
_FEWEST_PAGES = 3
_RELATIONS = ("up", "prev", "next")


def find_slots(navigation: Navigation) -> dict[tuple[str, str], Slot]:
    """By place and first word. A slot that `rel` names has the place "rel"."""
    targets: dict[tuple[str, str], dict[int, int]] = defaultdict(dict)
    crowded: dict[tuple[str, str], set[int]] = defaultdict(set)

    def note(key: tuple[str, str], page: int, target: int) -> None:
        if targets[key].setdefault(page, target) != target:
            crowded[key].add(page)

    for page, runs in enumerate(navigation.runs):
        for relation in _RELATIONS if navigation.site.pages[page].relations else ():
            if (target := related(navigation, page, relation)) not in (None, page) and target is not None:
                note(("rel", relation), page, target)
        for place, run in runs.items():
            if len(run) > 16:
                crowded[place, ""].add(page)
                continue
            for sighting in run:
                link = sighting.link
                if sighting.target != page and link.lead != PROSE:
                    note((place, ""), page, sighting.target)
                    note((place, _first_word(link.lead or link.label)), page, sighting.target)
                    if link.rel in _RELATIONS:
                        note(("rel", link.rel), page, sighting.target)

    slots: dict[tuple[str, str], Slot] = {}
    distinct = set()
    for key, slot in sorted(targets.items(), key=lambda item: item[0][0] != "rel"):
        is_single = len(crowded[key]) <= len(slot) / 10
        is_slot = key[0] == "rel" or (len(slot) >= _FEWEST_PAGES and len(set(slot.values())) > 1)
        if is_single and is_slot and (signature := tuple(slot.items())) not in distinct:
            distinct.add(signature)
            slots[key] = {page: target for page, target in slot.items() if page not in crowded[key]}
    return slots


@lru_cache(maxsize=1 << 14)
def _first_word(text: str) -> str:
    word = _FIRST_WORD.search(text)
    return word[0].casefold() if word else text[:1] or " "

"""What makes a tree plausible, whichever part of the template an edge comes from."""

from collections import Counter

from cala_core.mining.inference.candidates import Candidate
from cala_core.mining.navigation import HOME, Navigation
from cala_core.mining.page_traits import PageTraits
from cala_core.mining.readings import KINDS

_UNSEEN = 2  # imagined pages that keep a small class from being sure of anything
_NARROWER = 0.7  # of what another parent claims
_FAINT = 0.2  # evidence


def of_pages(navigation: Navigation, traits: PageTraits, child: int, parent: int) -> dict[str, float]:
    """What needs no tree."""
    depths, (language, edition), (own_language, own_edition) = (
        navigation.link_depths,
        *map(traits.edition, (parent, child)),
    )
    is_foreign = language != own_language or edition != own_edition[: len(edition)]
    return {
        "bias": 1,
        "is home": parent == HOME,
        "is in another language": is_foreign and parent != HOME,
        "is a facet": traits.is_facet(parent),
        "is a catch-all": traits.is_catch_all(parent),
        "is in a cloud": parent in traits.site_wide and parent not in traits.in_menus,
        "is less prominent": child in traits.site_wide and parent not in traits.in_menus,
        "is a shell": not (navigation.local_links[parent] or navigation.links_to(parent, child)),
        "lies deeper": depths[parent] > depths[child],
        "offers the file": navigation.site.pages[child].is_file and navigation.links_to(parent, child),
        "has its title": navigation.site.titles[parent] == navigation.site.titles[child],
    }


class InTree:
    """What depends on where the other pages stand."""

    def __init__(self, traits: PageTraits, parents: list[int | None], candidates: list[list[Candidate]]) -> None:
        self._traits, self._parents = traits, parents
        classes = traits.classes
        edges = [(classes[page], parent) for page, parent in enumerate(parents) if parent is not None]
        self._below = Counter(edges)
        self._below_class = Counter((name, classes[parent]) for name, parent in edges)
        self._children = Counter(parent for _, parent in edges)
        self._parents_in_class = Counter(classes[parent] for parent in self._children)
        self._claims = Counter(one.parent for each in candidates for one in each if one.support > _FAINT)
        self._known_ancestors: dict[int, frozenset[int]] = {}

    def of(self, child: int, candidate: Candidate, rivals: list[Candidate]) -> dict[str, float]:
        """The page's own place is left out of each count."""
        traits, parent, now = self._traits, candidate.parent, self._parents[child]
        own, theirs = traits.classes[child], traits.classes[parent]
        peers, kin = (traits.class_sizes[name] - 1 + _UNSEEN for name in (own, theirs))
        is_below_kin = now is not None and traits.classes[now] == theirs
        # A front page lists what its categories list, and "All products" what theirs do.
        lower = narrower = 0.0
        for rival in rivals:
            if parent in self._ancestors(rival.parent) and child not in self._ancestors(rival.parent):
                lower = max(lower, rival.support**2)
            if rival.parent in traits.in_menus and self._claims[rival.parent] < _NARROWER * self._claims[parent]:
                narrower = max(narrower, rival.support * (rival.parent != HOME))
        exact = (
            max([one.belief for one, _ in candidate.edges if not KINDS[one.kind].skips_levels] or [0]) if lower else 0
        )
        other_parents = self._parents_in_class[theirs] - (parent in self._children)
        return {
            "has its peers": (self._below[own, parent] - (now == parent)) / peers if own else 0,
            "is like their parents": (self._below_class[own, theirs] - is_below_kin) / peers if own and theirs else 0,
            "is of a childless kind": (1 - _UNSEEN / kin) * max(0, 1 - 5 * other_parents / kin) if theirs else 0,
            "has no place": parent != HOME and self._parents[parent] is None,
            "lies below it": child in self._ancestors(parent),
            "skips a level": lower * (1 - exact),
            "lies above a rival": lower,
            "holds more than a rival": narrower,
        }

    def _ancestors(self, page: int) -> frozenset[int]:
        if page not in self._known_ancestors:
            parent = self._parents[page]
            self._known_ancestors[page] = frozenset() if parent is None else self._ancestors(parent) | {parent}
        return self._known_ancestors[page]

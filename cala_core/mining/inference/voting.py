"""Weighs the witnesses' edges and picks one parent for each page."""

from collections import defaultdict
from collections.abc import Callable, Container, Hashable, Iterable, Iterator, Mapping
from functools import cache
from math import exp
from operator import attrgetter

from msgspec import Struct

from cala_core.mining.evidence import Edge
from cala_core.mining.navigation import HOME, Navigation
from cala_core.mining.witnesses import WITNESSES

MAX_DEPTH = 32
_LEAST_SUPPORT = 0.3  # a wrong parent is worse than none
FIRM_SUPPORT = 2.5
_FIRM_VOTE = 1
_MOST_CONTENDERS = 8
_PRIOR_CASES = 3  # how many cases a source's presumed trust is worth
_SHARPNESS = 1.5

_by_support = attrgetter("support")


class Candidate(Struct, gc=False):
    parent: int
    edges: list[tuple[str, Edge]]
    votes: dict[str, float]  # each witness counts once, with its strongest edge
    support: float = 0
    is_passed_over: bool = False  # a page below this one claims the child too

    def counted_votes(self) -> dict[str, float]:
        if not self.is_passed_over:
            return self.votes
        return {witness: vote / 4 if WITNESSES[witness].skips_levels else vote for witness, vote in self.votes.items()}


class Votes:
    def __init__(self, navigation: Navigation, witnesses: Container[str]) -> None:
        self._witnesses = witnesses
        self._titles = navigation.site.titles
        self._first_page = navigation.first_page
        self.candidates: list[dict[int, Candidate]] = [{} for _ in range(navigation.size)]
        self.parents: list[int | None] = [None] * navigation.size

    def add(self, witness: str, edges: Iterable[Edge]) -> None:
        weight = WITNESSES[witness].weight
        for edge in edges if witness in self._witnesses else ():
            child, parent = edge.child, edge.parent
            if child != HOME and child != parent and self._first_page[child] == child:
                candidates = self.candidates[child]
                if not (candidate := candidates.get(parent)):
                    candidate = candidates[parent] = Candidate(parent, [], {})
                candidate.edges.append((witness, edge))
                _vote(candidate.votes, witness, weight * edge.strength)

    def overrule(self, parents: Mapping[int, int | None]) -> None:
        for page, parent in parents.items():
            if parent is None:
                self.candidates[page].clear()
            else:
                self.add("pin", [Edge(page, parent, 1)])

    def firm_edges(self) -> Iterator[Edge]:
        heard = (edge for candidates in self.candidates for c in candidates.values() for _, edge in c.edges)
        return (edge for edge in heard if edge.strength > 0.5)

    def firm_candidates(self, page: int) -> Iterator[int]:
        return (parent for parent, candidate in self.candidates[page].items() if candidate.support >= _FIRM_VOTE)

    def ancestors(self, page: int) -> Iterator[int]:
        while (parent := self.parents[page]) is not None:
            yield (page := parent)

    def decide(self) -> None:
        """Take the best supported edges first, and refuse any that would close a cycle."""
        ranked = []
        lineage = cache(lambda page: set(self.ancestors(page)))
        for page, candidates in enumerate(self.candidates):
            contenders = []
            for candidate in candidates.values():
                candidate.support, candidate.is_passed_over = sum(candidate.votes.values()), False
                if candidate.support >= _LEAST_SUPPORT:
                    contenders.append(candidate)
            if len(contenders) > 1:
                self._prefer_the_nearer(page, _strongest(contenders, _MOST_CONTENDERS), lineage)
            ranked += [(-c.support, page, c.parent) for c in contenders if c.support >= _LEAST_SUPPORT]
        self.parents = _forest(len(self.parents), sorted(ranked))
        _cut_chains(self.parents)

    def chosen(self, page: int) -> Candidate | None:
        return None if (parent := self.parents[page]) is None else self.candidates[page][parent]

    def _prefer_the_nearer(self, page: int, contenders: list[Candidate], above: Callable[[int], set[int]]) -> None:
        """A front page lists what its categories list. It then says little against them: it is an ancestor as well."""
        for near in contenders:
            if near.support < 2 * _LEAST_SUPPORT or page in (above_near := above(near.parent)):
                continue
            higher = [far for far in contenders if far.parent in above_near]
            # Where an author, a month and a tag all claim a page alike, the list above them all is the safer parent.
            for rival in contenders if higher else ():
                is_close = rival is not near and rival.support > 0.8 * near.support
                if is_close and rival.parent not in above_near and near.parent not in above(rival.parent):
                    higher = [far for far in higher if far.parent not in above(rival.parent)]
            for far in higher:
                far.is_passed_over = far.is_passed_over or self._is_a_level_below(near, far)
        for candidate in contenders:
            if candidate.is_passed_over:
                candidate.support = sum(candidate.counted_votes().values())

    def _is_a_level_below(self, near: Candidate, far: Candidate) -> bool:
        loose = max([0, *[vote for witness, vote in far.votes.items() if WITNESSES[witness].skips_levels]])
        # A category and its subcategory list a page by one template. Other lists must weigh something to be believed.
        if near.support < min(loose / 2, FIRM_SUPPORT) and _lists(near).isdisjoint(_lists(far)):
            return False
        # The same list under the same title, or sorted another way, is a view of the page above.
        if self._titles[near.parent] == self._titles[far.parent] or 8 < 0.9 * _longest_list(far) < _longest_list(near):
            return False
        # What one list names side by side are siblings, not a page and its parent.
        listed = self.candidates[near.parent].get(far.parent)
        return not listed or _lists(listed).isdisjoint(_lists(far))

    def weigh_sources(self) -> None:
        """Trust each source as far as the parents that it names are those that the other witnesses would choose."""
        agreed: dict[tuple[str, Hashable], float] = defaultdict(float)
        judged: dict[tuple[str, Hashable], float] = defaultdict(float)
        for candidates in self.candidates:
            leaders = [(leader.parent, _firm_votes(leader)) for leader in _strongest(candidates.values(), 3)]
            picks: dict[str, tuple[float, int]] = {}
            for candidate in candidates.values():
                for witness, edge in candidate.edges:
                    if witness not in picks:
                        picks[witness] = _pick(leaders, without=witness)
                    weight, pick = picks[witness]
                    if weight > 0:
                        judged[witness, edge.source] += weight
                        if pick == candidate.parent:
                            agreed[witness, edge.source] += weight
        trust = {}
        for source, cases in judged.items():
            presumed = WITNESSES[source[0]].presumed
            trust[source] = (agreed[source] + presumed * _PRIOR_CASES) / (cases + _PRIOR_CASES) / presumed
        for candidates in self.candidates:
            for candidate in candidates.values():
                candidate.votes = {}
                for witness, edge in candidate.edges:
                    strength = edge.strength * trust.get((witness, edge.source), 1)
                    _vote(candidate.votes, witness, WITNESSES[witness].weight * strength)

    def confidences(self, page: int) -> dict[int, float]:
        """By parent: a softmax over the page's candidates and the chance that none is right."""
        candidates = self.candidates[page]
        top = max((candidate.support for candidate in candidates.values()), default=0)
        none = exp(-_SHARPNESS * top)
        odds = {parent: exp(_SHARPNESS * (candidate.support - top)) - none for parent, candidate in candidates.items()}
        total = sum(odds.values()) + none
        return {parent: round(chance / total, 3) for parent, chance in odds.items()}


def _vote(votes: dict[str, float], witness: str, vote: float) -> None:
    if vote >= votes.get(witness, 0):
        votes[witness] = vote


def _strongest(candidates: Iterable[Candidate], most: int) -> list[Candidate]:
    return sorted(candidates, key=_by_support, reverse=True)[:most]


def _forest(size: int, edges: Iterable[tuple[float, int, int]]) -> list[int | None]:
    """Each page's parent: the first that `edges` offer it which does not lie below it."""
    parents: list[int | None] = [None] * size
    toward_root = list(range(size))
    for _, page, parent in edges:
        if parents[page] is None:
            root = parent
            while toward_root[root] != root:
                toward_root[root] = toward_root[toward_root[root]]  # halves the way for the next time
                root = toward_root[root]
            if root != page:
                parents[page], toward_root[page] = parent, root
    return parents


def _cut_chains(parents: list[int | None]) -> None:
    """Pages that each lead only to the next are a sequence, not ever deeper levels: leave the far ones unplaced."""
    children: dict[int | None, list[int]] = defaultdict(list)
    for page, parent in enumerate(parents):
        children[parent].append(page)
    level, depth = children[None], 0
    while level := [child for page in level for child in children.get(page, ())]:
        depth += 1
        for page in level if depth > MAX_DEPTH else ():
            parents[page] = None


def _lists(candidate: Candidate) -> set[str]:
    return {edge.region for _, edge in candidate.edges if edge.region}


def _firm_votes(candidate: Candidate) -> list[tuple[str, float]]:
    """Faint votes tend to echo one another, so they judge nobody."""
    return [(witness, vote) for witness, vote in candidate.counted_votes().items() if vote >= _FIRM_VOTE]


def _pick(leaders: list[tuple[int, list[tuple[str, float]]]], without: str) -> tuple[float, int]:
    """How sure the other witnesses are, from 0 to 1, and of which parent."""
    best = (-1.0, HOME)
    for parent, votes in leaders:
        support = 0.0
        for witness, vote in votes:
            if witness != without:
                support += vote
        if (support, parent) > best:
            best = support, parent
    return min(1, best[0] / 4), best[1]


def _longest_list(candidate: Candidate) -> int:
    return max([edge.among for _, edge in candidate.edges])

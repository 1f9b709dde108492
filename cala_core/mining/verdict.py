"""Weighs the witnesses' edges and picks one parent for each page."""

from collections import defaultdict
from collections.abc import Container, Hashable, Iterable, Iterator, Mapping
from heapq import nlargest
from math import exp

from msgspec import Struct
from networkx.utils import UnionFind

from cala_core.mining.evidence import Edge
from cala_core.mining.navigation import HOME, Navigation
from cala_core.mining.witnesses import WITNESSES

_LEAST_SUPPORT = 0.3  # a wrong parent is worse than none
_FIRM_SUPPORT = 2.5
_FIRM_VOTE = 1
_MOST_CONTENDERS = 8
_PRIOR_CASES = 3  # how many cases a source's presumed trust is worth
_SHARPNESS = 1.5


class Candidate(Struct, gc=False):
    parent: int
    edges: list[tuple[str, Edge]]
    votes: dict[str, float] = {}
    support: float = 0


class Verdict:
    def __init__(self, navigation: Navigation, witnesses: Container[str]) -> None:
        self._witnesses = witnesses
        self._titles = navigation.site.titles
        self._first_page = navigation.first_page
        self._trust: dict[tuple[str, Hashable], float] = {}
        self.candidates: list[dict[int, Candidate]] = [{} for _ in range(navigation.size)]
        self.parents: list[int | None] = [None] * navigation.size

    def hear(self, witness: str, edges: Iterable[Edge]) -> None:
        for edge in edges if witness in self._witnesses else ():
            if edge.child not in (HOME, edge.parent) and self._first_page[edge.child] == edge.child:
                candidates = self.candidates[edge.child]
                if edge.parent in candidates:
                    candidates[edge.parent].edges.append((witness, edge))
                else:
                    candidates[edge.parent] = Candidate(edge.parent, [(witness, edge)])

    def overrule(self, parents: Mapping[int, int | None]) -> None:
        for page, parent in parents.items():
            if parent is None:
                self.candidates[page].clear()
            else:
                self.hear("pin", [Edge(page, parent, 1)])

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
        for page, candidates in enumerate(self.candidates):
            for candidate in candidates.values():
                candidate.votes = self._votes(candidate)
                candidate.support = sum(candidate.votes.values())
            if len(candidates) > 1:
                self._prefer_the_nearer(page, candidates)
            ranked += [(page, candidate) for candidate in candidates.values() if candidate.support >= _LEAST_SUPPORT]
        ranked.sort(key=lambda pair: -pair[1].support)
        self.parents = [None] * len(self.parents)
        trees: UnionFind[int] = UnionFind()
        for page, candidate in ranked:
            if self.parents[page] is None and trees[page] != trees[candidate.parent]:
                self.parents[page] = candidate.parent
                trees.union(page, candidate.parent)

    def chosen(self, page: int) -> Candidate | None:
        return None if (parent := self.parents[page]) is None else self.candidates[page][parent]

    def _votes(self, candidate: Candidate) -> dict[str, float]:
        """Each witness counts once, with its strongest edge."""
        votes: dict[str, float] = {}
        for witness, edge in candidate.edges:
            vote = WITNESSES[witness].weight * edge.strength * self._trust.get((witness, edge.source), 1)
            if vote > votes.get(witness, 0):
                votes[witness] = vote
        return votes

    def _prefer_the_nearer(self, page: int, candidates: dict[int, Candidate]) -> None:
        """A front page lists what its categories list. It then says little against them: it is an ancestor as well."""
        contenders = nlargest(_MOST_CONTENDERS, candidates.values(), key=lambda candidate: candidate.support)
        above = {candidate.parent: set(self.ancestors(candidate.parent)) for candidate in contenders}
        nearer: dict[int, float] = {}
        for candidate in contenders:
            if candidate.support < 2 * _LEAST_SUPPORT or page in above[candidate.parent]:
                continue
            # Where an author, a month and a tag all claim a page alike, the list above them all is the safer parent.
            ancestors = candidates.keys() & above[candidate.parent]
            for rival in contenders:
                is_related = rival.parent in above[candidate.parent] or candidate.parent in above[rival.parent]
                if rival is not candidate and not is_related and rival.support > 0.8 * candidate.support:
                    ancestors -= above[rival.parent]
            for ancestor in ancestors:
                # What one list names side by side are siblings, not a page and its parent.
                listed = self.candidates[candidate.parent].get(ancestor)
                is_a_view = (
                    self._titles[candidate.parent] == self._titles[ancestor]
                    or _longest_list(candidate) > 0.9 * _longest_list(candidates[ancestor]) > 8
                )
                if not is_a_view and (not listed or _lists(listed).isdisjoint(_lists(candidates[ancestor]))):
                    nearer[ancestor] = max(nearer.get(ancestor, 0), candidate.support)
        for ancestor, support in nearer.items():
            candidate = candidates[ancestor]
            loose = {witness: vote for witness, vote in candidate.votes.items() if WITNESSES[witness].skips_levels}
            if support >= 0.5 * max(loose.values(), default=0) or support >= _FIRM_SUPPORT:
                candidate.votes |= {witness: vote * 0.25 for witness, vote in loose.items()}
                candidate.support = sum(candidate.votes.values())

    def cross_examine(self) -> None:
        """Trust each source as far as the parents that it names are those that the other witnesses would choose."""
        agreed: dict[tuple[str, Hashable], float] = defaultdict(float)
        judged: dict[tuple[str, Hashable], float] = defaultdict(float)
        for candidates in self.candidates:
            leaders = nlargest(3, candidates.values(), key=lambda candidate: candidate.support)
            picks: dict[str, tuple[float, int]] = {}
            for candidate in candidates.values():
                for witness, edge in candidate.edges:
                    if witness not in picks:
                        picks[witness] = max((_firm_support(leader, witness), leader.parent) for leader in leaders)
                    support, pick = picks[witness]
                    if (weight := min(1, support / 4)) > 0:
                        judged[witness, edge.source] += weight
                        agreed[witness, edge.source] += weight * (pick == candidate.parent)
        for source, cases in judged.items():
            presumed = WITNESSES[source[0]].presumed
            self._trust[source] = (agreed[source] + presumed * _PRIOR_CASES) / (cases + _PRIOR_CASES) / presumed

    def confidences(self, page: int) -> dict[int, float]:
        """By parent: a softmax over the page's candidates and the chance that none is right."""
        candidates = self.candidates[page]
        top = max((candidate.support for candidate in candidates.values()), default=0)
        none = exp(-_SHARPNESS * top)
        odds = {parent: exp(_SHARPNESS * (candidate.support - top)) - none for parent, candidate in candidates.items()}
        total = sum(odds.values()) + none
        return {parent: round(chance / total, 3) for parent, chance in odds.items()}


def _lists(candidate: Candidate) -> set[str]:
    return {edge.place for _, edge in candidate.edges if edge.place}


def _firm_support(candidate: Candidate, without: str) -> float:
    """Faint votes tend to echo one another, so they judge nobody."""
    return sum(vote for witness, vote in candidate.votes.items() if witness != without and vote >= _FIRM_VOTE)


def _longest_list(candidate: Candidate) -> int:
    return max(edge.among for _, edge in candidate.edges)

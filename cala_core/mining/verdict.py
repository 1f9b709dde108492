"""Weighs the witnesses' edges and picks one parent for each page."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator
from math import exp

from msgspec import Struct

from cala_core.mining.evidence import Edge
from cala_core.mining.navigation import HOME, Navigation
from cala_core.mining.witnesses import WITNESSES

_LEAST_SUPPORT = 0.3  # a wrong parent is worse than none
_PRIOR_CASES = 3  # how many cases a source's presumed trust is worth
_SHARPNESS = 1.5


class Candidate(Struct, gc=False):
    parent: int
    edges: list[tuple[str, Edge]]
    support: float = 0
    confidence: float = 0


class Verdict:
    def __init__(self, navigation: Navigation) -> None:
        self._first_page = navigation.first_page
        self._trust: dict[tuple[str, Hashable], float] = {}
        self.candidates: list[dict[int, Candidate]] = [{} for _ in range(navigation.size)]
        self.chosen: list[Candidate | None] = [None] * navigation.size

    def hear(self, witness: str, edges: Iterable[Edge]) -> None:
        for edge in edges:
            if edge.child not in (HOME, edge.parent) and self._first_page[edge.child] == edge.child:
                candidates = self.candidates[edge.child]
                if edge.parent in candidates:
                    candidates[edge.parent].edges.append((witness, edge))
                else:
                    candidates[edge.parent] = Candidate(edge.parent, [(witness, edge)])

    def parent_of(self, page: int) -> int | None:
        return chosen.parent if (chosen := self.chosen[page]) else None

    def ancestors(self, page: int) -> Iterator[int]:
        while chosen := self.chosen[page]:
            page = chosen.parent
            yield page

    def decide(self) -> None:
        """Take the best supported edges first, and refuse any that would close a cycle."""
        ranked = []
        for page, candidates in enumerate(self.candidates):
            for candidate in candidates.values():
                candidate.support = self._support(candidate.edges)
            ranked += [(page, candidate) for candidate in candidates.values() if candidate.support >= _LEAST_SUPPORT]
        ranked.sort(key=lambda pair: -pair[1].support)
        self.chosen = [None] * len(self.chosen)
        for page, candidate in ranked:
            if self.chosen[page] is None and page not in self.ancestors(candidate.parent):
                self.chosen[page] = candidate

    def _support(self, edges: list[tuple[str, Edge]], without: Hashable = None) -> float:
        """Each witness counts once, with its strongest edge."""
        best: dict[str, float] = {}
        for witness, edge in edges:
            if (source := (witness, edge.source)) != without:
                best[witness] = max(best.get(witness, 0), edge.strength * self._trust.get(source, 1))
        return sum(WITNESSES[witness].weight * strength for witness, strength in best.items())

    def cross_examine(self) -> None:
        """Trust each source as far as the parents that it names are those that the other sources would choose."""
        agreed: Counter[tuple[str, Hashable]] = Counter()
        judged: Counter[tuple[str, Hashable]] = Counter()
        for candidates in self.candidates:
            if not candidates:
                continue
            first, *others = sorted(candidates.values(), key=lambda candidate: -candidate.support)
            for witness, edge in first.edges:
                source = witness, edge.source
                support = self._support(first.edges, without=source)
                rival = others[0].support if others else 0
                weight = min(1, max(support, rival) / 2) * min(1, abs(support - rival))
                judged[source] += weight
                if support >= rival:
                    agreed[source] += weight
                elif others[0].parent in self.ancestors(first.parent):
                    agreed[source] += weight * 0.7
            weight = min(1, first.support / 2)
            for other in others:
                finer = first.parent in self.ancestors(other.parent)
                margin = weight * min(1, first.support - other.support)
                for witness, edge in other.edges:
                    judged[witness, edge.source] += margin
                    agreed[witness, edge.source] += margin * 0.4 * finer
        for source, cases in judged.items():
            presumed = WITNESSES[source[0]].presumed
            self._trust[source] = (agreed[source] + presumed * _PRIOR_CASES) / (cases + _PRIOR_CASES) / presumed

    def rate(self) -> None:
        """Confidence is a softmax over a page's candidates and the chance that none is right."""
        for candidates in self.candidates:
            top = max((candidate.support for candidate in candidates.values()), default=0)
            odds = {
                parent: exp(_SHARPNESS * (c.support - top)) - exp(-_SHARPNESS * top) for parent, c in candidates.items()
            }
            total = sum(odds.values()) + exp(-_SHARPNESS * top)
            for parent, candidate in candidates.items():
                candidate.confidence = round(odds[parent] / total, 3)

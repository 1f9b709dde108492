"""A page's possible parents."""

from math import exp

from msgspec import Struct

from cala_core.mining.readings import Edge, Reading


class Candidate(Struct, gc=False):
    parent: int
    edges: list[tuple[Reading, Edge]] = []
    evidence: dict[str, float] = {}  # from 0 to 1 for each witness, which counts once, with its strongest edge
    plausibility: dict[str, float] = {}
    score: float = 0  # the odds against "none of these is right", as a logarithm
    confidence: float = 0

    def hear(self, witness: str, evidence: float, weight: float) -> None:
        if (gain := evidence - self.evidence.get(witness, 0)) > 0:
            self.evidence[witness] = evidence
            self.score += gain * weight

    @property
    def support(self) -> float:
        return min(1, sum(self.evidence.values()))


def chances(scores: list[float]) -> list[float]:
    """A softmax over the scores and the chance that none is right, whose score is 0."""
    top = max(0, *scores)
    odds = [exp(score - top) for score in scores]
    total = sum(odds) + exp(-top)
    return [value / total for value in odds]

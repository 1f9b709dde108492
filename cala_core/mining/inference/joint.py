"""Chooses the readings and the tree together.

A reading makes a first impression by its own features. It is then believed as far as the rest of the site bears it
out: the other witnesses, and the tree so far. A parent is chosen by the believed readings that name it, and by how
plausible it makes the tree. That changes the tree, so all is weighed again, a few times. Nothing is rejected for good.
"""

from collections import defaultdict
from collections.abc import Callable, Container, Hashable, Iterable, Iterator, Mapping
from functools import cache, partial
from math import exp, expm1, fsum

from cala_core.mining.inference import plausibility
from cala_core.mining.inference.candidates import Candidate, chances
from cala_core.mining.inference.forest import forest
from cala_core.mining.navigation import HOME, Navigation
from cala_core.mining.page_traits import PageTraits
from cala_core.mining.readings import KINDS, Reading, name_of, share
from cala_core.mining.weights import Weights
from cala_core.mining.witnesses import ECHOES

_ROUNDS = 2
_MOST_CANDIDATES = 6
_HOPELESS = 0.015  # a first impression that no agreement could make up for
_LEAST_CONFIDENCE = 0.1  # for a page to be placed at all
_BORROWED = 3  # edges: a reading with few is judged by the others of its kind and region
_SAMPLE = 20  # edges
_GIVEN = 20.0  # what the owner's word adds to the logarithm of the odds
_SILENCE = 3.0  # the odds that the other witnesses must reach to be half sure

# Readings that need a tree, such as "the pages of this class stand below that page".
FollowUp = Callable[[list[int | None]], Iterable[Reading]]


class Inference:
    def __init__(
        self,
        navigation: Navigation,
        traits: PageTraits,
        weights: Weights,
        witnesses: Container[str],
        verdicts: Mapping[str, bool],
    ) -> None:
        """`verdicts` are the owner's, on readings by name."""
        self._navigation, self._traits, self._weights, self._witnesses = navigation, traits, weights, witnesses
        self.readings: list[Reading] = []
        self.candidates: list[list[Candidate]] = []  # by page, the best first
        self.parents: list[int | None] = [None] * navigation.size
        self.offered: set[str] = set()  # the names of all readings
        self._verdicts = verdicts
        # A cached method would be a reference cycle, which keeps all of mining in memory while the site is published.
        self._of_pages = cache(partial(_judge_pages, navigation, traits, weights.parents))
        self._in_tree: dict[tuple[int, int], float] = {}  # the score that each edge got from the last tree

    def run(self, readings: list[Reading], follow_up: FollowUp) -> None:
        self.readings = readings = self._with_impressions(readings)
        self._gather()
        self._choose()
        for _ in range(_ROUNDS):
            self.readings = [*readings, *self._with_impressions(follow_up(self._shown_parents()))]
            self._gather()
            self._believe()
            self._weigh_again()
            self._choose()

    def chosen(self, page: int) -> Candidate | None:
        return next((one for one in self.candidates[page] if one.parent == self.parents[page]), None)

    def _with_impressions(self, offered: Iterable[Reading]) -> list[Reading]:
        readings = list(self._judged(offered))
        for reading in readings:
            weights = self._weights.readings[reading.kind]
            reading.log_odds = weights["bias"] + _weighted(reading.features, weights) + _GIVEN * reading.is_given
        for reading, chance in _shared_chances({reading: reading.log_odds for reading in readings}).items():
            reading.impression = reading.belief = chance
            reading.standing = {}
        return readings

    def _judged(self, offered: Iterable[Reading]) -> Iterator[Reading]:
        """Those that the owner has not called wrong."""
        for reading in offered:
            reading.name = name_of(reading.kind, reading.region, reading.is_given)
            self.offered.add(reading.name)
            reading.is_given = self._verdicts.get(reading.name, reading.is_given)
            if self._verdicts.get(reading.name, True):
                yield reading

    def _hopeful(self) -> list[Reading]:
        return [
            one for one in self.readings if one.impression > _HOPELESS and KINDS[one.kind].witness in self._witnesses
        ]

    def _gather(self) -> None:
        """Give each page the parents that first impressions support best."""
        found: list[dict[int, Candidate]] = [{} for _ in self.parents]
        first_page, weights = self._navigation.first_page, self._weights.parents
        for reading in self._hopeful():
            witness = KINDS[reading.kind].witness
            for edge in reading.edges:
                child, parent = edge.child, edge.parent
                if child not in (HOME, parent) and first_page[child] == child:
                    candidate = found[child].get(parent) or found[child].setdefault(parent, Candidate(parent))
                    candidate.edges.append((reading, edge))
                    candidate.hear(witness, reading.impression * edge.strength, weights[witness])
        self.candidates = [_best_first(each.values())[:_MOST_CANDIDATES] for each in found]
        for child, candidates in enumerate(self.candidates):
            for candidate in candidates:
                candidate.score += self._of_pages(child, candidate.parent)[1]

    def _believe(self) -> None:
        """Weigh each reading by how far the rest of the site would choose its parents, and how far other ones."""
        opinions = cache(self._opinion_without)
        groups: dict[tuple[str, str], list[Reading]] = defaultdict(list)
        for reading in (readings := self._hopeful()):
            reading.standing = {"bias": 1, "first impression": reading.log_odds}
            groups[reading.kind, reading.region].append(reading)
        for (kind, _), group in groups.items():
            agreeing, disagreeing = [], []
            for reading in group:
                sample = reading.edges[:: 1 + len(reading.edges) // _SAMPLE]
                said = [(opinions(edge.child, KINDS[kind].witness), edge.parent) for edge in sample]
                agreeing.append(share([others.get(parent, 0) for others, parent in said]))
                disagreeing.append(share([sum(others.values()) for others, _ in said]) - agreeing[-1])
            _note_smoothed(group, "others agree", agreeing)
            _note_smoothed(group, "others disagree", disagreeing)
        log_odds = {one: _weighted(one.standing, self._weights.standing[one.kind]) for one in readings}
        for reading, chance in _shared_chances(log_odds).items():
            reading.belief = chance

    def _opinion_without(self, child: int, witness: str) -> dict[int, float]:
        """Each parent's share of what the other witnesses say. The shares are small where they say little.

        They are heard by their first impressions, or two weak witnesses would talk each other into certainty.
        """
        weights, unheard, odds = self._weights.parents, {witness, *ECHOES}, {}
        for one in self.candidates[child]:
            if others := [weights[name] * one.evidence[name] for name in one.evidence.keys() - unheard]:
                plausible = self._of_pages(child, one.parent)[1] + self._in_tree.get((child, one.parent), 0)
                odds[one.parent] = expm1(fsum(others)) * exp(plausible)
        total = sum(odds.values()) + _SILENCE
        return {parent: value / total for parent, value in odds.items()}

    def _weigh_again(self) -> None:
        """By what is now believed, and by where the other pages stand."""
        weights = self._weights.parents
        for candidates in self.candidates:
            for candidate in candidates:
                candidate.evidence = {}
                candidate.score = _GIVEN * max(edge.strength * one.is_given for one, edge in candidate.edges)
                for reading, edge in candidate.edges:
                    witness = KINDS[reading.kind].witness
                    candidate.hear(witness, reading.belief * edge.strength, weights[witness])
        in_tree = plausibility.InTree(self._traits, self.parents, self.candidates)
        for child, candidates in enumerate(self.candidates):
            for candidate in candidates:
                of_pages, score = self._of_pages(child, candidate.parent)
                features = in_tree.of(child, candidate, candidates)
                self._in_tree[child, candidate.parent] = from_tree = _weighted(features, weights)
                candidate.plausibility = of_pages | features
                candidate.score += score + from_tree

    def _choose(self) -> None:
        ranked = []
        for page, candidates in enumerate(self.candidates):
            if candidates := _best_first(candidates):
                self.candidates[page] = candidates
                for candidate, chance in zip(candidates, chances([one.score for one in candidates]), strict=True):
                    candidate.confidence = chance
                    if chance >= _LEAST_CONFIDENCE or candidate.score > 0:
                        ranked.append((-candidate.score, page, candidate.parent))
        self.parents = forest(len(self.parents), ((page, parent) for _, page, parent in sorted(ranked)))

    def _shown_parents(self) -> list[int | None]:
        """Without those that were only inferred from the tree, which would otherwise confirm themselves."""
        chosen = map(self.chosen, range(len(self.parents)))
        return [one.parent if one and one.evidence.keys() - ECHOES else None for one in chosen]


def _judge_pages(
    navigation: Navigation, traits: PageTraits, weights: Mapping[str, float], child: int, parent: int
) -> tuple[dict[str, float], float]:
    features = plausibility.of_pages(navigation, traits, child, parent)
    return features, _weighted(features, weights)


def _shared_chances(log_odds: dict[Reading, float]) -> dict[Reading, float]:
    """The readings of one element exclude one another, so their chances add up to 1 at most."""
    alone = {reading: 1 / (1 + exp(-value)) for reading, value in log_odds.items()}
    totals: dict[Hashable, float] = defaultdict(float)
    for reading, chance in alone.items():
        totals[reading.element] += chance * (reading.element is not None)
    return {reading: chance / max(1, totals[reading.element]) for reading, chance in alone.items()}


def _note_smoothed(group: list[Reading], feature: str, values: list[float]) -> None:
    sizes = [len(reading.edges) for reading in group]
    usual = sum(size * value for size, value in zip(sizes, values, strict=True)) / (1 + sum(sizes))
    for reading, size, value in zip(group, sizes, values, strict=True):
        reading.standing[feature] = (size * value + _BORROWED * usual) / (size + _BORROWED)


def _weighted(features: Mapping[str, float], weights: Mapping[str, float]) -> float:
    return sum([value * weights.get(name, 0) for name, value in features.items() if value])


def _best_first(candidates: Iterable[Candidate]) -> list[Candidate]:
    return sorted(candidates, key=lambda candidate: (-candidate.score, candidate.parent))

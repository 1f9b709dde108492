"""How many first clicks after a search each choice of links would have saved (figure 73 of the thesis)."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from cala_core.study.choices import MOST_LINKS, Choices
from cala_core.study.estimates import lead, share
from cala_core.study.report import Comparison
from cala_core.study.traffic import Clicks, by_source

FIXED_WAYS = ("child_links", "top_pages", "top_linked")
LINKS_SHOWN = 6  # under a result, by default; verdicts compare the ways at this number


class Contest:
    """Holds, for each click, the place that each way gives to its target."""

    def __init__(self, choices: Choices, ways: Sequence[str], clicks: Clicks) -> None:
        self._ways = ways
        self._places: Counter[tuple[int, ...]] = Counter()
        self.clicks = clicks.total()
        for page, targets in by_source(clicks).items():
            offers = [{link: place for place, link in enumerate(getattr(choices, way)(page))} for way in ways]
            for target, count in targets.items():
                self._places[tuple([offer.get(target, MOST_LINKS) for offer in offers])] += count

    def curves(self) -> list[dict[str, Any]]:
        """For each number of links, the fields of a `Shortcuts`."""
        points: list[dict[str, Any]] = [{"k": k, "intervals": {}} for k in range(1, MOST_LINKS + 1)]
        for index, way in enumerate(self._ways):
            at_place: Counter[int] = Counter()
            for places, count in self._places.items():
                at_place[places[index]] += count
            for point in points:
                saved = share(sum(at_place[place] for place in range(point["k"])), self.clicks)
                point[way] = saved and saved.value
                point["intervals"] |= {way: saved.interval} if saved else {}
        return points

    def against_the_rest(self, way: str) -> list[Comparison]:
        return [self.compare(way, other) for other in self._ways if other != way]

    def compare(self, first: str, second: str) -> Comparison:
        one, other = self._ways.index(first), self._ways.index(second)
        wins = sum(count for places, count in self._places.items() if places[one] < LINKS_SHOWN <= places[other])
        losses = sum(count for places, count in self._places.items() if places[other] < LINKS_SHOWN <= places[one])
        return Comparison(first, second, self.clicks, lead(wins, losses, self.clicks))

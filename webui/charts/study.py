"""The geometry of the log study's charts. Templates draw it as SVG, and the stylesheet colours it."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from math import ceil, log2

from msgspec import Struct

from cala_core.study.report import Flow, Shortcuts, TrafficBranch

COLOURS = 8  # the classes `hue-0` and up
_CHARACTER_WIDTH = 7


class Curve(Struct):
    way: str
    band: str  # SVG points
    points: list[tuple[float, float, float]]  # x, y and the share


class Curves(Struct):
    curves: list[Curve]
    columns: list[tuple[float, int]]  # x and k
    rules: list[tuple[float, float]]  # y and share
    left: int = 44
    right: int = 490
    top: int = 12
    bottom: int = 250


class Rectangle(Struct):
    x: float
    y: float
    width: float
    height: float
    hue: int | None
    title: str
    count: int
    depth: int = 0

    def label(self, width: float) -> str:
        room = int(width // _CHARACTER_WIDTH)
        return self.title if len(self.title) <= room else self.title[: room - 1] + "…"


class Ribbon(Struct):
    path: str
    hue: int | None
    flow: Flow


class Flows(Struct):
    sources: list[Rectangle]
    targets: list[Rectangle]
    ribbons: list[Ribbon]
    height: float


def hues(sections: Iterable[str]) -> dict[str, int]:
    """The busiest sections keep one colour through all charts."""
    return dict(zip(sections, range(COLOURS), strict=False))


def curves(shortcuts: Sequence[Shortcuts], highest: float) -> Curves:
    """`highest` is the largest share on any chart that is shown beside this one."""
    chart = Curves([], [], [])
    step = next(step for step in (0.02, 0.05, 0.1, 0.2) if highest <= 5 * step)
    steps = max(1, ceil(highest / step))

    def y(share: float) -> float:
        return round(chart.bottom - (chart.bottom - chart.top) * share / (steps * step), 1)

    spacing = (chart.right - chart.left - 20) / (len(shortcuts) - 1)
    xs = [round(chart.left + 10 + spacing * index, 1) for index in range(len(shortcuts))]
    chart.columns = [(x, point.k) for x, point in zip(xs, shortcuts, strict=True)]
    chart.rules = [(y(rule * step), rule * step) for rule in range(steps + 1)]
    for way in shortcuts[0].intervals:
        placed = list(zip(xs, shortcuts, strict=True))
        lows, highs = ([f"{x},{y(point.intervals[way][end])}" for x, point in placed] for end in (0, 1))
        points = [(x, y(getattr(point, way)), getattr(point, way)) for x, point in placed]
        chart.curves.append(Curve(way, " ".join(lows + highs[::-1]), points))
    return chart


def on_ratio_axis(ratio: float) -> float:
    """A percentage of the way along a logarithmic axis from an eighth to 32."""
    return round(4 + 92 * (min(max(log2(max(ratio, 1e-9)), -3), 5) + 3) / 8, 1)


def flows(links: Sequence[Flow], hue: dict[str, int], left: int, right: int, gap: int) -> Flows:
    """Sections on the left and again on the right, joined by a ribbon for the clicks between each two."""
    bar, drawn = 10, 300
    scale = drawn / sum(link.clicks for link in links)
    names = sorted(
        {name for link in links for name in (link.source, link.target)}, key=lambda n: (hue.get(n, COLOURS), n)
    )

    def column(x: int, side: str) -> dict[str, Rectangle]:
        totals: Counter[str] = Counter()
        for link in links:
            totals[getattr(link, side)] += link.clicks
        boxes, y = {}, gap / 2
        for name in filter(totals.get, names):
            boxes[name] = Rectangle(
                x, round(y, 1), bar, round(max(1, totals[name] * scale), 1), hue.get(name), name, totals[name]
            )
            y += totals[name] * scale + gap
        return boxes

    sources, targets = column(left, "source"), column(right, "target")
    leaving, entering = ({name: box.y for name, box in boxes.items()} for boxes in (sources, targets))
    start, middle, ribbons = left + bar, (left + bar + right) / 2, []
    for link in sorted(links, key=lambda link: (names.index(link.source), names.index(link.target))):
        a, b, width = leaving[link.source], entering[link.target], link.clicks * scale
        leaving[link.source] += width
        entering[link.target] += width
        path = (
            f"M{start},{a:.1f} C{middle},{a:.1f} {middle},{b:.1f} {right},{b:.1f} v{width:.1f} "
            f"C{middle},{b + width:.1f} {middle},{a + width:.1f} {start},{a + width:.1f}z"
        )
        ribbons.append(Ribbon(path, hue.get(link.source), link))
    return Flows(list(sources.values()), list(targets.values()), ribbons, drawn + gap * len(names))


def icicle(
    roots: Sequence[TrafficBranch], hue: dict[str, int], width: int, height: int, deepest: int
) -> list[Rectangle]:
    """A column for each level of the tree. A box is as tall as its traffic, and its children lie beside it."""
    scale = height / sum(root.views for root in roots)
    levels = min(deepest, max(map(_levels, roots)))
    first = width / (2 * levels - 1)  # the home page needs little room
    edges = [0, *(first * (2 * level + 1) for level in range(levels))]

    def boxes(branches: Sequence[TrafficBranch], depth: int, y: float, inherited: int | None) -> Iterator[Rectangle]:
        for branch in branches if depth < levels else ():
            own = hue.get(branch.title) if depth < 2 and inherited is None else inherited
            frame = (edges[depth], y, edges[depth + 1] - edges[depth], branch.views * scale)
            x, top, wide, tall = (round(number, 1) for number in frame)
            yield Rectangle(x, top, wide, tall, own, branch.title, branch.views, depth)
            yield from boxes(branch.children, depth + 1, y, own if depth or y else None)
            y += branch.views * scale

    return list(boxes(roots, 0, 0, None))


def _levels(branch: TrafficBranch) -> int:
    return 1 + max(map(_levels, branch.children), default=0)

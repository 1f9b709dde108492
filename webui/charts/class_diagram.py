"""The geometry of a site model's drawing: classes on an ellipse, and an arrow for each pair that is related."""

from cmath import pi, rect
from collections import Counter

from msgspec import Struct

from cala_core.patterns.model import SiteModel

WIDTH, HEIGHT = 600, 480
_MOST_BOXES = 12
_BOX = complex(116, 34)
_LONGEST_LABEL = 15
_BEND = 0.09  # keeps the two arrows between a pair apart


class ClassBox(Struct):
    name: str
    label: str
    centre: complex
    size: complex = _BOX


class Arrow(Struct):
    source: str
    target: str
    path: str
    middle: complex
    count: int  # of relationships


class Diagram(Struct):
    boxes: list[ClassBox]
    arrows: list[Arrow]
    left_out: int  # related classes for which there was no room
    width: int = WIDTH
    height: int = HEIGHT


def draw(model: SiteModel) -> Diagram:
    pairs = Counter((link.source, link.target) for link in model.relationships)
    related = [entry.name for entry in model.classes if any(entry.name in pair for pair in pairs)]
    shown = related[:_MOST_BOXES]
    boxes = {name: ClassBox(name, _label(name), _on_ellipse(number / len(shown))) for number, name in enumerate(shown)}
    arrows = [
        Arrow(
            source, target, *(_loop(boxes[source]) if source == target else _arc(boxes[source], boxes[target])), count
        )
        for (source, target), count in pairs.items()
        if source in boxes and target in boxes
    ]
    return Diagram(list(boxes.values()), arrows, len(related) - len(shown))


def _label(name: str) -> str:
    return name if len(name) <= _LONGEST_LABEL else f"{name[: _LONGEST_LABEL - 1]}…"


def _on_ellipse(turn: float) -> complex:
    direction = rect(1, 2 * pi * (turn - 0.25))
    return complex(WIDTH / 2 + direction.real * (WIDTH / 2 - 66), HEIGHT / 2 + direction.imag * (HEIGHT / 2 - 62))


def _arc(source: ClassBox, target: ClassBox) -> tuple[str, complex]:
    control = (source.centre + target.centre) / 2 + (target.centre - source.centre) * _BEND * 1j
    start, end = _edge(source, control), _edge(target, control)
    return f"M{_point(start)} Q{_point(control)} {_point(end)}", (start + 2 * control + end) / 4


def _loop(box: ClassBox) -> tuple[str, complex]:
    outward = 1j if box.centre.imag > HEIGHT / 2 else -1j
    foot = box.centre + outward * (_BOX.imag / 2 + 2)
    top = foot + outward * 40
    return f"M{_point(foot - 14)} C{_point(top - 30)} {_point(top + 30)} {_point(foot + 14)}", foot + outward * 30


def _edge(box: ClassBox, toward: complex) -> complex:
    """Where the line from the box's centre leaves it, with a little air."""
    way = toward - box.centre
    return box.centre + way / max(abs(way.real) / (_BOX.real / 2 + 3), abs(way.imag) / (_BOX.imag / 2 + 3))


def _point(point: complex) -> str:
    return f"{point.real:.0f},{point.imag:.0f}"

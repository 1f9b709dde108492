"""What a page's date does for its rank, and the order of results that are sorted by date."""

from collections.abc import Collection, Mapping
from datetime import date

from cala_core.model.fields import sort_key
from cala_core.model.tree import Node
from cala_core.search.catalog import Ref
from cala_core.search.query.clauses import Bool, Query, Within
from cala_core.search.query.ranking import CLASS, PINNED
from cala_core.search.snapshot import Snapshot
from cala_core.search.text.analysis import words

# Factors on a score. A page without a date has 1: last month's news leads it, and old news follows it.
_OLDEST, _TODAY, _FAR_AHEAD, _TOMORROW = 0.8, 1.2, 1.3, 1.4
_HALFWAY = 365  # days from today at which a page is halfway between the factors on its side
_MOST_COMING = 1000


def between(first: date | None, last: date | None) -> Within:
    """Matches the pages that are dated on or between these days."""
    first, last = first or date.min, last or date.max
    return Within("date_key", sort_key(first.isoformat()), sort_key(last.isoformat(), position=0) + 1)


def recency(node: Node, today: date) -> float:
    if not node.date:
        return 1.0
    ahead = (date.fromisoformat(node.date) - today).days
    far, near = (_FAR_AHEAD, _TOMORROW) if ahead > 0 else (_OLDEST, _TODAY)
    return far + (near - far) / (1 + abs(ahead) / _HALFWAY)


def classes(
    scores: Mapping[Ref, float], nodes: Mapping[Ref, Node], typed: Collection[str], today: date
) -> dict[Ref, float]:
    """The class of each score. Last year's "Open day" is titled just as the query, yet "Open day 2031" is meant."""
    found = {ref: scores[ref] // CLASS for ref in nodes}
    dated = {ref: node.date for ref, node in nodes.items() if node.date and scores[ref] < PINNED}
    best = max((found[ref] for ref in dated), default=0)
    coming = [ref for ref, day in dated.items() if day >= today.isoformat() and {*typed} <= {*words(nodes[ref].title)}]
    if coming and best:
        found |= {ref: best - 0.5 for ref in dated if found[ref] == best} | dict.fromkeys(coming, best)
    return found


def newest_first(snapshot: Snapshot, query: Query, limit: int) -> list[Ref]:
    return [(match.site, match.id) for match in snapshot.latest(query, limit)]


def nearest_first(snapshot: Snapshot, query: Query, limit: int, today: date) -> list[Ref]:
    """What is coming, the soonest first; then what is past, the newest first; then the rest in the site's order."""
    ahead = between(date.fromordinal(today.toordinal() + 1), None)
    coming = newest_first(snapshot, Bool((query, ahead)), _MOST_COMING)[::-1]
    return (coming + newest_first(snapshot, Bool((query,), must_not=(ahead,)), limit))[:limit]

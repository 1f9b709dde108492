"""The final order of the best matches, from what an engine's score cannot hold."""

from collections import Counter
from collections.abc import Mapping
from datetime import date
from typing import TYPE_CHECKING

from cala_core.search.catalog import Ref
from cala_core.search.indexing.records import NodeRecord
from cala_core.search.query import chronology, ranking
from cala_core.search.query.fusion import Candidate, fused
from cala_core.search.query.interpretation import Meaning, obscurity

if TYPE_CHECKING:
    from cala_core.search.semantic.neighbours import Neighbours

_COVERAGE = 0.5  # the power of the share of the query that a page holds, by which its score is multiplied
_LEAST_COVERAGE = 0.05
_FROM_THE_PARENT = 0.3  # of its score: a page about the query is likelier the one in a section about it too
_PARENT_OF_MANY = 1.05  # a factor for the parent of `_MANY` of the best matches
_MANY = 3


def reordered(
    scores: Mapping[Ref, float],
    records: Mapping[Ref, NodeRecord],
    coverage: Mapping[Ref, float],
    meaning: Meaning,
    neighbours: "Neighbours | None",
    today: date,
) -> list[Ref]:
    """`scores` are the engine's, and `coverage` is the share of the query that each page holds."""
    nodes = {ref: record.node for ref, record in records.items()}
    classes = chronology.classes(scores, nodes, meaning.words, today)
    recency = {ref: chronology.recency(node, today) for ref, node in nodes.items()}
    own = {
        ref: score % ranking.CLASS * records[ref].boost * (coverage[ref] + _LEAST_COVERAGE) ** _COVERAGE
        for ref, score in scores.items()
    }
    if meaning.is_a_sentence:
        own = {ref: score * ranking.boost_for_a_sentence(records[ref].length) for ref, score in own.items()}
    final = {ref: score * recency[ref] * nodes[ref].weight for ref, score in _with_sections(own, records).items()}
    if neighbours:
        near = neighbours.scores(list(final))
        pages = {
            ref: Candidate(score, near.get(ref), coverage[ref], recency[ref], nodes[ref].weight)
            for ref, score in final.items()
        }
        final = fused(pages, meaning.rarity, obscurity(meaning), is_english=neighbours.is_english)
    return sorted(final, key=lambda ref: (classes[ref], final[ref]), reverse=True)


def _with_sections(own: Mapping[Ref, float], records: Mapping[Ref, NodeRecord]) -> dict[Ref, float]:
    parents = {ref: (ref[0], record.above) for ref, record in records.items() if record.above is not None}
    below = Counter(parents.values())
    sections = {ref: own[ref] for ref in parents}  # not the root, which is above everything
    inherited = {ref: _FROM_THE_PARENT * sections.get(parent, 0) for ref, parent in parents.items()}
    return {
        ref: (score + inherited.get(ref, 0)) * (_PARENT_OF_MANY if ref in sections and below[ref] >= _MANY else 1)
        for ref, score in own.items()
    }

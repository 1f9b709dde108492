"""Promoted results among the hits, with the owner's titles and texts."""

from collections.abc import Iterable, Mapping, Sequence

from cala_core.model.tree import Node
from cala_core.search.catalog import Ref
from cala_core.search.indexing.records import NodeRecord
from cala_core.search.results import Hit
from cala_core.search.results.arrangement import Path
from cala_core.search.results.hits import placed
from cala_core.search.settings import Promoted
from cala_core.urls import split


def among(ranked: Sequence[Ref], promoted: Iterable[Ref | str]) -> list[Ref | str]:
    """`ranked`, which begins with the promoted pages, and the outside addresses in their turn."""
    merged: list[Ref | str] = list(ranked)
    for position, target in enumerate(target for target in promoted if isinstance(target, str) or target in ranked):
        if isinstance(target, str):
            merged.insert(position, target)
    return merged


def show(
    listed: Sequence[Ref | str], promoted: Mapping[Ref | str, Promoted], paths: list[Path], hits: list[Hit]
) -> None:
    """`paths` and `hits` are those of the pages in `listed`. Add the outside addresses, which have no site."""
    for position, target in enumerate(listed):
        if isinstance(target, str):
            paths.insert(position, ("", [NodeRecord(position, Node(target, split(target)[0], target))]))
            unmarked = {"snippet": target, "highlights": [], "title_highlights": []}
            hits.insert(position, placed(Hit, paths[position], [], **unmarked, pinned=True))
        if result := promoted.get(target):
            hit = hits[position]
            if result.title:
                hit.title, hit.title_highlights = result.title, []
            if result.text:
                hit.snippet, hit.highlights, hit.heading = result.text, [], None

"""Builds hits and pages of results, whichever engine has found them."""

from collections.abc import Sequence
from typing import Any, TypeVar

from cala_core.model.fields import field_values
from cala_core.search.catalog import crumb
from cala_core.search.query.request import SearchRequest
from cala_core.search.results import Child, Hit, Placement, Results, arrangement
from cala_core.search.results.arrangement import Path

P = TypeVar("P", bound=Placement)


def placed(shape: type[P], path: Path, children: list[Child], **more: Any) -> P:
    """The page at the end of `path` as a `Placement` or a `Hit`, with `more` fields."""
    site, (*trail, record) = arrangement.without_doubtful_steps(path) if shape is Hit else path
    page: dict[str, Any] = {
        "url": record.node.key,
        "title": record.node.title,
        "site": site,
        **field_values(record.node),
    }
    place = {"ancestors": list(map(crumb, trail)), "children": children, "child_count": len(record.children)}
    return shape(**{**page, **place, **more})


def page_of_results(request: SearchRequest, paths: Sequence[Path], hits: list[Hit], **more: Any) -> Results:
    paths = list(map(arrangement.without_doubtful_steps, paths))
    return Results(
        query=request.query,
        offset=request.offset,
        limit=request.limit,
        hits=hits,
        groups=[]
        if request.sort == "date" or request.is_listing
        else arrangement.groups(paths),  # they would upset the order
        tree=arrangement.tree(paths) if request.tree else [],
        **more,
    )

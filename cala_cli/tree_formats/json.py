"""Nested objects, each with its `children`."""

from collections.abc import Iterator

from cala_cli.output import encode_json
from cala_cli.tree_formats.forest import Forest, TreeRow


def render(forest: Forest) -> str:
    placed, unplaced = ("".join(_objects(rows)).removesuffix(",") for rows in (forest.placed, forest.unplaced))
    return f'{{"trees":[{placed}],"unplaced":[{unplaced}]}}\n'


def _objects(rows: list[TreeRow]) -> Iterator[str]:
    for row in rows:
        node = row.node
        fields = {
            "url": node.url,
            "title": node.title,
            "label": node.name,
            "confidence": node.confidence,
            "witnesses": node.witnesses,
            "class": node.url_class,
            "pages_below": row.below,
        }
        yield encode_json(fields).decode().removesuffix("}") + ',"children":['
        if not row.opens:
            yield "]}" * (1 + row.closes) + ","

"""How a site that was published in index format 1 is searched as it is.

A page's id was its position in tree order, so a section is a range of ids, and no field lists a page's sections.
"""

from msgspec import Struct, msgpack

from cala_core.model.fields import IdField
from cala_core.model.tree import Node
from cala_core.search.indexing.records import NodeRecord

NODE_TABLE = "card"
EMBEDDED_FIELDS: dict[IdField, str] = {
    "id": "number",
    "section_ids": "number",
    "top_section": "number",
    "parent_id": "parent",
}
CLUSTER_FIELDS: dict[IdField, str] = EMBEDDED_FIELDS | {"parent_id": "parent_number"}


class _Record(Struct, array_like=True):
    position: int
    node: Node
    above: int | None
    section_end: int
    children: list[tuple[int, str, str]]
    sections: list[int]
    boost: float
    language: str
    written_in: tuple[str, ...]
    edition: str
    copies: list[int]


def unpack_node(record: bytes) -> NodeRecord:
    old = msgpack.decode(record, type=_Record)
    old.node.language = old.language
    kept = {name: getattr(old, name) for name in old.__struct_fields__ if name != "language"}
    return NodeRecord(id=old.position, **kept)

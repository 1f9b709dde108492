"""How a `Place` is mapped, in our indices and in others', and how theirs are read."""

from indexer.elastic.connection import Json

KEYWORD: Json = {"type": "keyword", "ignore_above": 8000}  # Lucene refuses a term of more than 32 KB
INTEGER: Json = {"type": "integer"}
UNINDEXED: Json = {"type": "object", "enabled": False}  # takes any value
SEMANTIC_TEXT = "semantic_text"  # the type of a field that Elasticsearch holds as vectors alone

# Titles are left unmapped: a search over all fields would find every page by the words of its neighbours.
PLACE: Json = {
    "url": KEYWORD,
    "site": KEYWORD,
    "parent": KEYWORD,
    "depth": INTEGER,
    "ancestors": {"dynamic": False, "properties": {"url": KEYWORD}},
    "children": UNINDEXED,
    "child_count": INTEGER,
    "class": KEYWORD,
    "date": {"type": "date", "format": "strict_date"},
}


def flattened(mapping: Json, prefix: str = "") -> dict[str, Json]:
    """Every field of a mapping by its dotted name, sub-fields included."""
    fields: dict[str, Json] = {}
    for name, field in (mapping.get("properties", {}) | mapping.get("fields", {})).items():
        fields |= {prefix + name: field} | flattened(field, f"{prefix}{name}.")
    return fields

"""What lies where in a cluster.

An alias names one index for each site's pages, and one for its learnt links. A small change is a further index of
pages, a layer, and the alias' filter then hides the pages that it replaces. Only those that leave the results are
deleted below it; otherwise no index changes once the alias names it.
Beside the pages, an index holds shelves of records and one `About`; the alias' filter hides these from other readers,
and the pages of a private site too.
"""

import hashlib
import os
import re
import zlib
from collections.abc import Mapping
from typing import Literal, get_args

from msgspec import Struct

from cala_core.model.fields import FILTERS, ID_FIELDS, PUBLIC_NAMES, TEXT_FIELDS, UNSCORED
from cala_core.search.indexing import format_1
from cala_core.search.indexing.records import FIRST_ID
from cala_core.search.query.clauses import Within
from cala_core.search.readable import FACET_LEVELS
from cala_core.search.snapshot import SiteInfo
from indexer.elastic.connection import Json
from indexer.elastic.mappings import INTEGER, KEYWORD, PLACE, UNINDEXED

Kind = Literal["pages", "links"]
VectorField = Literal["dense_vector", "knn_vector", ""]

VECTOR = "vector"
ABOUT = "about"  # the id of that document, its field, and the only word in the field
LAYER = "layer"  # the id of the document that holds a layer's records
RECORD = "record"  # the field of a page's text record, a shelf or the `About`, in base 64
ONLY_PAGES: Json = {"exists": {"field": "number"}}
ONLY_PUBLIC_PAGES: Json = {"bool": {"filter": ONLY_PAGES, "must_not": {"term": {"private": True}}}}


def keyword_field(name: str) -> str:
    """A page's `fields` are an object to read. Their keywords stand beside it."""
    return "field_keywords" if name == "fields" else PUBLIC_NAMES.get(name, name)


_UNSCORED: Json = {"index_options": "docs", "norms": False}
_WORDS = {
    field: {"type": "text", "analyzer": "spaces", **(_UNSCORED if field in UNSCORED else {})} for field in TEXT_FIELDS
}
_READABLE = ("title", "description", "text", "unquoted")  # analysed by the server, for its own queries
SHARD_SETTINGS: Json = {"number_of_shards": 1, "auto_expand_replicas": "0-1"}  # a managed service may refuse them
DEFINITION: Json = {
    "settings": {
        "refresh_interval": -1,
        "query.default_field": _READABLE,
        "analysis": {
            "tokenizer": {"spaces": {"type": "whitespace", "max_token_length": 8000}},
            "analyzer": {"spaces": {"type": "custom", "tokenizer": "spaces"}},
        },
    },
    "mappings": {
        "dynamic": "strict",
        "properties": {
            **dict.fromkeys(PUBLIC_NAMES.values(), UNINDEXED),
            **PLACE,
            **{name: {"type": "text"} for name in _READABLE},
            **{name: {"type": "boolean"} for name in ("private", "nosnippet")},
            "sections": {"properties": dict.fromkeys(FACET_LEVELS, KEYWORD)},
            **{keyword_field(name): KEYWORD for name in FILTERS},
            **{name: {"type": "long"} for name in ID_FIELDS},
            "number": INTEGER,
            "words": {"properties": _WORDS},
            RECORD: {"type": "binary"},
            ABOUT: {"type": "text"},
        },
    },
}


class Versioned(Struct):
    format: int


class About(Versioned):
    site: str
    info: SiteInfo | None  # None in an index of links, and in a layer
    shelves: dict[str, int]  # how many each table has
    vector_field: VectorField = ""  # the type of the field `VECTOR`, if there is one
    level: int = 0  # of a layer, counted from 1
    replaces: list[int] = []  # the ids that a layer hides in the indices below it


def stacks(indices: Mapping[str, About]) -> dict[str, list[str]]:
    """Each site's index of pages, followed by its layers."""
    found = {about.site: [index] for index, about in indices.items() if about.info}
    for index, about in sorted(indices.items(), key=lambda item: item[1].level):
        if about.level and about.site in found:
            found[about.site].append(index)
    return found


def superseded(indices: Mapping[str, About]) -> dict[str, Json]:
    """For each index that lies below a layer, a query for those of its documents that no longer count."""
    queries = {}
    for names in stacks(indices).values():
        for level, index in enumerate(names[:-1], 1):
            ids = {page_id for above in names[level:] for page_id in indices[above].replaces}
            queries[index] = {"ids": {"values": sorted(map(str, ids))}}
    return queries


def id_field(within: Within) -> str:
    """An alias may name sites of both formats, and an id shows which it is from."""
    return within.field if within.start >= FIRST_ID else format_1.CLUSTER_FIELDS.get(within.field, within.field)


def shelf_of(key: str, shelves: int) -> int:
    return zlib.crc32(key.encode(errors="replace")) % shelves


def shelf_id(table: str, shelf: int) -> str:
    return f"{table}-{shelf}"


class Names:
    """Of the indices behind one alias: `ALIAS-SITE-KIND-RANDOM`. No index with another name is ever touched."""

    def __init__(self, alias: str) -> None:
        self._alias = alias
        self._own = re.compile(rf"{re.escape(alias)}-[0-9a-f]{{12}}-(?:{'|'.join(get_args(Kind))})-[0-9a-f]{{8}}")

    def is_own(self, index: str) -> bool:
        return bool(self._own.fullmatch(index))

    def pattern(self, site: str, kind: Kind | None = None) -> str:
        digest = hashlib.sha256(site.encode()).hexdigest()[:12]
        return f"{self._alias}-{digest}-{kind}-*" if kind else f"{self._alias}-{digest}-*"

    def fresh(self, site: str, kind: Kind) -> str:
        return self.pattern(site, kind).replace("*", os.urandom(4).hex())

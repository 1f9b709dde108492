"""Nodes and links that have changed since a site was mined. They are rows of their own, applied when it is read."""

import sqlite3
from collections.abc import Iterable, Mapping, Sequence
from typing import TypeVar

from msgspec import msgpack

from cala_core.model.link_graph import LinkGraph
from cala_core.model.tree import Node

T = TypeVar("T")

_NODE, _LINKS = "amended node ", "amended links "  # with a node's key, the name of a row of table `mined`
_NAMED = "site=? AND name >= ? AND name < ? || char(1114111)"


def save_amendments(
    database: sqlite3.Connection,
    site: str,
    nodes: Mapping[str, Node],
    removed: Iterable[str],
    links: Mapping[str, Sequence[str]],
) -> None:
    """`links` are the keys of the pages that each page now links to."""
    rows: dict[str, object] = {kind + key: None for key in removed for kind in (_NODE, _LINKS)}
    rows |= {_NODE + key: node for key, node in nodes.items()} | {_LINKS + key: to for key, to in links.items()}
    packed = [(site, name, msgpack.encode(value)) for name, value in rows.items()]
    database.executemany("REPLACE INTO mined VALUES (?, ?, ?)", packed)


def clear_amendments(database: sqlite3.Connection, site: str) -> None:
    database.executemany(f"DELETE FROM mined WHERE {_NAMED}", [(site, kind, kind) for kind in (_NODE, _LINKS)])


def amended(database: sqlite3.Connection, site: str, name: str, value: bytes) -> bytes:
    """The row `name` of table `mined`, as it would be with the amendments."""
    if name == "hierarchy" and (changed := _read(database, site, _NODE, Node)):
        home, mined = msgpack.decode(value, type=tuple[str, list[Node]])
        return msgpack.encode((home, list(filter(None, {**{node.key: node for node in mined}, **changed}.values()))))
    if name == "link_graph" and (links := _read(database, site, _LINKS, list[str])):
        return msgpack.encode(_relinked(msgpack.decode(value, type=LinkGraph), links))
    return value


def _read(database: sqlite3.Connection, site: str, kind: str, shape: type[T]) -> dict[str, T | None]:
    decode = msgpack.Decoder(shape | None).decode
    rows = database.execute(f"SELECT name, value FROM mined WHERE {_NAMED}", (site, kind, kind))
    return {name.removeprefix(kind): decode(value) for name, value in rows}


def _relinked(graph: LinkGraph, links: Mapping[str, list[str] | None]) -> LinkGraph:
    urls = [url for url in dict.fromkeys([*graph.urls, *links]) if links.get(url, []) is not None]
    numbers, shown = {url: number for number, url in enumerate(urls)}, dict(zip(graph.urls, graph.shown, strict=True))
    groups = [[graph.urls[page] for page in group] for group in graph.groups]
    for url, targets in links.items():
        shown[url] = (len(groups),)
        groups.append(targets or [])
    renumbered = [tuple(numbers[url] for url in group if url in numbers) for group in groups]
    return LinkGraph(urls, renumbered, [shown[url] for url in urls])

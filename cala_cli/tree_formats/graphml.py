"""A directed graph from parents to children, for Gephi, yEd or networkx."""

from io import BytesIO

import networkx as nx

from cala_cli.terminal import plain
from cala_cli.tree_formats.forest import Forest


def render(forest: Forest) -> str:
    graph: nx.DiGraph[str] = nx.DiGraph()
    for order, row in enumerate(forest):
        node = row.node
        texts = {"label": node.name, "title": node.title, "url": node.url, "class": node.url_class}
        attributes = {name: plain(text) for name, text in texts.items() if text}
        graph.add_node(plain(node.key), **attributes, depth=row.depth, order=order)
        if row.depth and node.parent:
            witnesses = ", ".join(node.witnesses)
            graph.add_edge(plain(node.parent), plain(node.key), confidence=float(node.confidence), witnesses=witnesses)
    out = BytesIO()
    nx.write_graphml(graph, out, named_key_ids=True)
    return out.getvalue().decode()

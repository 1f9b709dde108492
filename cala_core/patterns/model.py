"""A site's conceptual model: its classes, their relationships, and generalisations (appendix D of the thesis)."""

from collections import Counter, defaultdict

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from cala_core.patterns.classes import Relationship, UrlClass, UrlClasses


class Generalisation(Struct, frozen=True):
    """Classes that relate to the others in the same ways, and so may be kinds of one thing."""

    name: str
    members: tuple[str, ...]


class SiteModel(Struct, frozen=True):
    host: str
    classes: tuple[UrlClass, ...]
    relationships: tuple[Relationship, ...]
    generalisations: tuple[Generalisation, ...]

    @classmethod
    def of(cls, site: UrlClasses) -> "SiteModel":
        classes = tuple(replace(entry, pages=()) for entry in site.classes)
        return cls(site.host, classes, site.relationships, _generalisations(site.relationships))

    def to_json(self) -> str:
        return msgspec.json.format(msgspec.json.encode(self)).decode()

    def to_graphml(self) -> str:
        import networkx

        graph: networkx.MultiDiGraph[str] = networkx.MultiDiGraph()
        for entry in self.classes:
            graph.add_node(entry.name, kind="class", patterns=" ".join(entry.patterns), size=entry.size)
        for key, link in enumerate(self.relationships):
            details = {"xpath": link.xpath, "ordinal": link.ordinal, "share": link.share, "many": link.many}
            graph.add_edge(link.source, link.target, f"r{key}", kind="relationship", **details)
        for general in self.generalisations:
            graph.add_node(general.name, kind="generalisation")
            for member in general.members:
                graph.add_edge(member, general.name, f"is {member}", kind="generalisation")
        return "\n".join(networkx.generate_graphml(graph, named_key_ids=True))

    def to_mermaid(self) -> str:
        names = [*(entry.name for entry in self.classes), *(general.name for general in self.generalisations)]
        ids = {name: f"c{number}" for number, name in enumerate(names)}
        lines = [f'class {ids[name]}["{_mermaid_text(name)}"]' for name in names]
        for link in self.relationships:
            count = "*" if link.many else "1"
            lines.append(f'{ids[link.source]} --> "{count}" {ids[link.target]} : {_mermaid_text(link.role)}')
        for general in self.generalisations:
            lines += [f"{ids[general.name]} <|-- {ids[member]}" for member in general.members]
        return "\n  ".join(["classDiagram", *lines])


def _generalisations(relationships: tuple[Relationship, ...]) -> tuple[Generalisation, ...]:
    """Links within a class, such as a pager's, say nothing of what it is. One shared relationship is too few."""
    outward: defaultdict[str, Counter[tuple[str, bool]]] = defaultdict(Counter)
    for link in relationships:
        if link.source != link.target:
            outward[link.source][link.target, link.many] += 1
    alike: defaultdict[frozenset[tuple[str, bool]], list[str]] = defaultdict(list)
    for name, links in outward.items():
        if links.total() > 1:
            alike[frozenset(links)].append(name)
    groups = (sorted(names) for names in alike.values() if len(names) > 1)
    return tuple(Generalisation(" or ".join(names), tuple(names)) for names in groups)


def _mermaid_text(text: str) -> str:
    """Mermaid has no escape that holds in every place, so only harmless characters stay."""
    return "".join(character if character.isalnum() or character in "-_." else " " for character in text)

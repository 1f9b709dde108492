"""Sections, which go on into the sites that hang below them."""

from collections.abc import Collection, Sequence

from msgspec import Struct

from cala_core.model.fields import IdField
from cala_core.search.catalog import Catalog, Ref
from cala_core.search.indexing.records import NodeRecord
from cala_core.search.query.clauses import Within


class Section(Struct, frozen=True):
    record: NodeRecord
    sites: tuple[str, ...]  # its own first
    ranges: tuple[Within, ...]  # each of its pages is in one


def section_of(record: NodeRecord, field: IdField = "section_ids") -> Within:
    """Matches a page and all below it in its own site."""
    return Within(field, record.id, record.section_end)


class Sections:
    def __init__(self, catalog: Catalog, sites: Collection[str]) -> None:
        """They reach only into `sites`."""
        self._catalog, self._sites = catalog, sites
        joined = [ref for ref in catalog.joins if ref[0] in sites]
        self._paths = [[*above, ref] for ref, above in zip(joined, catalog.ancestors(joined), strict=True)]

    def at(self, ref: Ref) -> Section:
        refs = [ref, *(path[-1] for path in self._paths if ref in path[:-1])]
        records = self._catalog.nodes(refs)
        return Section(records[0], tuple(dict.fromkeys(site for site, _ in refs)), tuple(map(section_of, records)))

    def below(self, ref: Ref) -> list[Section]:
        return self._among([(ref[0], page_id) for page_id in self._catalog.nodes([ref])[0].sections], ref)

    def topmost(self, sites: Sequence[str]) -> list[Section]:
        """Those of the one site that `sites` are, or that they all hang in. None if there is no such site."""
        infos = self._catalog.sites
        above = {path[-1][0]: path[0][0] for path in self._paths if self._is_home(path[-1])}
        tops = {above.get(site, site) for site in sites} if len(sites) > 1 else set(sites)
        if len(tops) != 1 or (top := tops.pop()) not in self._sites:
            return []
        home = next((ref for path in self._paths for ref in path if ref[0] == top and self._is_home(ref)), None)
        sections = self._among([(top, page_id) for page_id in infos[top].sections], home)
        if self._paths:  # they may reach into a joined site, whose home page is no top section
            return sections
        # Nearly every search counts these, and a field with one value a page is counted several times as fast.
        return [Section(one.record, one.sites, (section_of(one.record, "top_section"),)) for one in sections]

    def _among(self, own: list[Ref], parent: Ref | None) -> list[Section]:
        """`own`, and the other children of `parent` that lead into another site."""
        leading = (path[path.index(parent) + 1] for path in self._paths if parent and parent in path[:-1])
        offered = dict.fromkeys(ref for ref in (*own, *leading) if ref[0] in self._sites)
        # A root of this site may hang in another site, which in turn hangs in one of these.
        inside = {path[-1] for path in self._paths if not offered.keys().isdisjoint(path[:-1])}
        refs = [ref for ref in offered if ref not in inside]
        records = dict(zip(refs, self._catalog.nodes(refs), strict=True))
        sections = map(self.at, sorted(refs, key=lambda ref: (ref in self._catalog.joins, records[ref].position)))
        return [section for section in sections if section.record.node.children or len(section.ranges) > 1]

    def _is_home(self, ref: Ref) -> bool:
        return self._catalog.nodes([ref])[0].node.key == self._catalog.sites[ref[0]].home

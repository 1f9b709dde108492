"""The part of the index that a request may see and asks for, and the ways to narrow it further."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import date

from cala_core.model.fields import FILTERS, IdField, keywords_of
from cala_core.search.catalog import Catalog, Ref, crumb
from cala_core.search.indexing.records import NodeRecord
from cala_core.search.query.addresses import node_named, site_named
from cala_core.search.query.chronology import between
from cala_core.search.query.clauses import Bool, Is, Query, Within
from cala_core.search.query.request import BadRequest, SearchRequest
from cala_core.search.results import Count, Crumb, Facets
from cala_core.search.snapshot import MatchCounts
from cala_core.search.text.languages import primary

_MOST_VALUES_OF_A_FIELD = 30


def pages(field: IdField, refs: Iterable[Ref]) -> Query:
    """Matches the pages whose `field` is one of `refs`."""
    by_site: dict[str, list[Query]] = {}
    for site, page_id in refs:
        by_site.setdefault(site, []).append(Within(field, page_id, page_id + 1))
    return Bool(should=tuple(Bool((Is("site", site), Bool(should=tuple(one)))) for site, one in by_site.items()))


def section_of(record: NodeRecord) -> Within:
    """Matches a page and all below it."""
    return Within("section_ids", record.id, record.section_end)


def classes_meant(wanted: str, names: Mapping[str, str]) -> list[str]:
    """A facet gives a class by its key, and people know it by its name."""
    return [wanted] if wanted in names else [key for key, name in names.items() if name == wanted] or [wanted]


class Filters:
    def __init__(
        self, catalog: Catalog, request: SearchRequest, visible: Iterable[str], counted_fields: Sequence[str] = ()
    ) -> None:
        self._catalog = catalog
        self._counted_fields = counted_fields
        self.trail: list[Crumb] = []
        self.visible = keys = tuple(visible)
        filters: list[Query] = []
        if request.site:
            if not (named := site_named(catalog, request.site, keys)):
                raise BadRequest(f"There is no site {request.site!r} in the index.")
            keys = (named,)
        sections: Iterable[int] = catalog.sites[keys[0]].sections if len(keys) == 1 else ()
        if request.section:
            ref = node_named(catalog, request.section, keys)
            if ref is None or _is_unlisted(catalog, ref):  # its trail would name it
                raise BadRequest(f"There is no section {request.section!r} in the index.")
            [record], [above] = catalog.nodes([ref]), catalog.trails([ref])
            keys, sections = (ref[0],), record.sections
            self.trail = [*map(crumb, above), crumb(record)]
            filters.append(section_of(record))
        filters += self.on_sites(keys)
        filters += (Is("fields", keyword) for keyword in keywords_of({**request.fields}))
        if request.after or request.before:
            filters.append(between(request.after, request.before))
        wanted = {name: [value] for name in FILTERS if isinstance(value := getattr(request, name), str) and value}
        if request.kind:
            kinds = {kind for site in keys for kind in catalog.sites[site].kinds}
            wanted["kind"] += [kind for kind in kinds if kind.casefold() == request.kind.casefold()]
        if request.subsite and (root := node_named(catalog, request.subsite, keys)):
            wanted["subsite"].append(catalog.nodes([root])[0].node.key)
        if request.language:
            wanted["language"] = [primary(request.language)]
        if request.url_class:
            names = {key: name for site in keys for key, name in catalog.sites[site].classes.items()}
            wanted["url_class"] = classes_meant(request.url_class, names)
        filters += (Bool(should=tuple(Is(name, value) for value in values)) for name, values in wanted.items())
        self.clauses = tuple(filters)
        self.keys = keys
        self.sites = [catalog.sites[key] for key in keys]
        self._sections = catalog.nodes([(keys[0], page_id) for page_id in sections])

    def on_sites(self, keys: Sequence[str]) -> tuple[Query, ...]:
        """The filters that leave only these sites."""
        return (Bool(should=tuple(Is("site", key) for key in keys)),) if len(keys) < len(self._catalog.sites) else ()

    def count(self, query: Query, *, originals: bool) -> tuple[MatchCounts, Facets]:
        sites = self.sites
        titles: dict[str, Mapping[str, str]] = {
            "site": {site.key: site.title or site.key for site in sites},
            "subsite": {k: title for site in sites if len(site.subsites) > 1 for k, title in site.subsites.items()},
            "language": {language: language for site in sites for language in site.languages},
            "url_class": {key: name for site in sites for key, name in site.classes.items()},
        }
        choices = [keyword for keyword, values in titles.items() if len(values) > 1]
        titles["kind"] = {kind: kind for site in sites for kind in site.kinds}
        choices += ["kind"] * bool(titles["kind"]) + ["fields"] * bool(self._counted_fields)
        offered = self._sections
        counts = self._catalog.snapshot.count(query, choices, list(map(section_of, offered)), originals)
        if len(matching := list(counts.values.get("site", ()))) == 1:  # as if it were the only site
            offered = self._catalog.nodes([(matching[0], page) for page in self._catalog.sites[matching[0]].sections])
            counts.ranges = self._catalog.snapshot.count(query, (), list(map(section_of, offered)), originals).ranges

        def facet(keyword: str) -> list[Count]:
            found = sorted(counts.values.get(keyword, {}).items(), key=lambda item: (-item[1], item[0]))
            return [Count(value, titles[keyword][value], count) for value, count in found if value in titles[keyword]]

        sections = zip(offered, counts.ranges, strict=True)
        return counts, Facets(
            sections=[Count(record.node.key, record.node.name, count) for record, count in sections if count],
            sites=facet("site"),
            subsites=facet("subsite"),
            languages=facet("language"),
            classes=facet("url_class"),
            kinds=facet("kind"),
            fields=field_facets(counts.values.get("fields", {}), self._counted_fields),
            years=self._count_years(query, originals=originals) if counts.pages else [],
        )

    def _count_years(self, query: Query, *, originals: bool) -> list[Count]:
        years = sorted({year for site in self.sites for year in site.years})
        ranges = [between(date(year, 1, 1), date(year, 12, 31)) for year in years]
        counts = self._catalog.snapshot.count(query, (), ranges, originals).ranges if years else []
        return [Count(str(year), str(year), count) for year, count in zip(years, counts, strict=True) if count][::-1]


def _is_unlisted(catalog: Catalog, section: Ref) -> bool:
    """Whether neither it nor anything below it can be found, as with a `noindex` draft."""
    [record] = catalog.nodes([section])
    if record.node.url and record.node.indexed:
        return False
    return not catalog.snapshot.count(Bool((Is("site", section[0]), section_of(record)))).pages


def field_facets(keywords: Mapping[str, int], names: Sequence[str]) -> dict[str, list[Count]]:
    """The commonest values of each of these fields, from the counts of keywords such as "level=Master"."""
    facets: dict[str, list[Count]] = {name: [] for name in names}
    for keyword, count in sorted(keywords.items(), key=lambda item: (-item[1], item[0])):
        name, _, value = keyword.partition("=")
        if name in facets and len(facets[name]) < _MOST_VALUES_OF_A_FIELD:
            facets[name].append(Count(value, value, count))
    return facets

"""The part of the index that a request may see and asks for, and the ways to narrow it further."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from itertools import islice

from cala_core.model.fields import FILTERS, IdField, keywords_of
from cala_core.search.catalog import Catalog, Ref, crumb
from cala_core.search.query.addresses import further_host_named, node_named, site_named
from cala_core.search.query.chronology import between
from cala_core.search.query.clauses import Bool, Is, Query, Within
from cala_core.search.query.request import BadRequest, SearchRequest
from cala_core.search.query.sections import Section, Sections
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
        self._sections = sections = Sections(catalog, keys)
        if section_name := request.section or (request.site and further_host_named(catalog, request.site, keys[0])):
            ref = node_named(catalog, section_name, keys)
            if ref is None or _is_unlisted(catalog, sections.at(ref)):  # its trail would name it
                raise BadRequest(f"There is no section {section_name!r} in the index.")
            section, [above] = sections.at(ref), catalog.trails([ref])
            keys, self._offered = section.sites, sections.below(ref)
            self.trail = [*map(crumb, above), crumb(section.record)]
            filters.append(Bool(should=section.ranges))
        else:
            self._offered = sections.topmost(keys)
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
        offered = self._offered
        counts = self._catalog.snapshot.count(query, choices, _ranges(offered), originals)
        matching = list(counts.values.get("site", ()))
        if matching and not self.trail and (topmost := self._sections.topmost(matching)) not in ([], offered):
            offered = topmost  # as if the sites that match were the only ones
            counts.ranges = self._catalog.snapshot.count(query, (), _ranges(offered), originals).ranges

        def facet(keyword: str) -> list[Count]:
            found = sorted(counts.values.get(keyword, {}).items(), key=lambda item: (-item[1], item[0]))
            return [Count(value, titles[keyword][value], count) for value, count in found if value in titles[keyword]]

        in_ranges = iter(counts.ranges)
        sections = ((section.record, sum(islice(in_ranges, len(section.ranges)))) for section in offered)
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


def _ranges(sections: Iterable[Section]) -> list[Within]:
    return [within for section in sections for within in section.ranges]


def _is_unlisted(catalog: Catalog, section: Section) -> bool:
    """Whether neither it nor anything below it can be found, as with a `noindex` draft."""
    if section.record.node.url and section.record.node.indexed:
        return False
    on_sites = Bool(should=tuple(Is("site", site) for site in section.sites))
    return not catalog.snapshot.count(Bool((on_sites, Bool(should=section.ranges)))).pages


def field_facets(keywords: Mapping[str, int], names: Sequence[str]) -> dict[str, list[Count]]:
    """The commonest values of each of these fields, from the counts of keywords such as "level=Master"."""
    facets: dict[str, list[Count]] = {name: [] for name in names}
    for keyword, count in sorted(keywords.items(), key=lambda item: (-item[1], item[0])):
        name, _, value = keyword.partition("=")
        if name in facets and len(facets[name]) < _MOST_VALUES_OF_A_FIELD:
            facets[name].append(Count(value, value, count))
    return facets

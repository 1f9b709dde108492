"""The part of the index that a request may see and asks for, and the ways to narrow it further."""

from collections.abc import Iterable, Mapping, Sequence

from cala_core.search.catalog import Catalog, Ref, crumb
from cala_core.search.languages import primary
from cala_core.search.query import Bool, Is, Keyword, Numeric, Query, Within
from cala_core.search.request import BadRequest, SearchRequest
from cala_core.search.results import Count, Crumb, Facets
from cala_core.search.snapshot import Tally


def pages(field: Numeric, refs: Iterable[Ref]) -> Query:
    """Matches the pages whose `field` is one of `refs`."""
    by_site: dict[str, list[Query]] = {}
    for site, number in refs:
        by_site.setdefault(site, []).append(Within(field, number, number + 1))
    return Bool(should=tuple(Bool((Is("site", site), Bool(should=tuple(one)))) for site, one in by_site.items()))


def classes_meant(wanted: str, names: Mapping[str, str]) -> list[str]:
    """A facet gives a class by its key, and people know it by its name."""
    return [wanted] if wanted in names else [key for key, name in names.items() if name == wanted] or [wanted]


class Scope:
    def __init__(self, catalog: Catalog, request: SearchRequest, visible: Iterable[str]) -> None:
        self._catalog = catalog
        self.trail: list[Crumb] = []
        self.visible = keys = tuple(visible)
        filters: list[Query] = []
        if request.site:
            if request.site not in keys:
                raise BadRequest(f"There is no site {request.site!r} in the index.")
            keys = (request.site,)
        sections: Iterable[int] = catalog.sites[keys[0]].sections if len(keys) == 1 else ()
        if request.section:
            ref = catalog.find([request.section], keys).get(request.section)
            if ref is None:
                raise BadRequest(f"There is no section {request.section!r} in the index.")
            [card], [above] = catalog.cards([ref]), catalog.trails([ref])
            keys, sections = (ref[0],), card.sections
            self.trail = [*map(crumb, above), crumb(card)]
            filters.append(Within("number", card.number, card.stop))
        filters += self.on_sites(keys)
        if request.url_class:
            names = {key: name for site in keys for key, name in catalog.sites[site].classes.items()}
            filters.append(Bool(should=tuple(Is("url_class", key) for key in classes_meant(request.url_class, names))))
        wanted: dict[Keyword, str | None] = {"subsite": request.subsite, "language": primary(request.language or "")}
        self.filters = (*filters, *(Is(keyword, value) for keyword, value in wanted.items() if value))
        self.keys = keys
        self.sites = [catalog.sites[key] for key in keys]
        self._sections = catalog.cards([(keys[0], number) for number in sections])

    def on_sites(self, keys: Sequence[str]) -> tuple[Query, ...]:
        """The filters that leave only these sites."""
        return (Bool(should=tuple(Is("site", key) for key in keys)),) if len(keys) < len(self._catalog.sites) else ()

    def count(self, query: Query, *, originals: bool) -> tuple[Tally, Facets]:
        sites = self.sites
        titles: dict[Keyword, Mapping[str, str]] = {
            "site": {site.key: site.title or site.key for site in sites},
            "subsite": {k: title for site in sites if len(site.subsites) > 1 for k, title in site.subsites.items()},
            "language": {language: language for site in sites for language in site.languages},
            "url_class": {key: name for site in sites for key, name in site.classes.items()},
        }
        choices = [keyword for keyword, values in titles.items() if len(values) > 1]
        ranges = [Within("number", card.number, card.stop) for card in self._sections]
        tally = self._catalog.snapshot.tally(query, choices, ranges, originals)

        def counts(keyword: Keyword) -> list[Count]:
            found = sorted(tally.values.get(keyword, {}).items(), key=lambda item: (-item[1], item[0]))
            return [Count(value, titles[keyword][value], count) for value, count in found if value in titles[keyword]]

        sections = zip(self._sections, tally.ranges, strict=True)
        return tally, Facets(
            sections=[Count(card.node.key, card.node.name, count) for card, count in sections if count],
            sites=counts("site"),
            subsites=counts("subsite"),
            languages=counts("language"),
            classes=counts("url_class"),
        )

"""The filters in force, as the line above the results shows them."""

from collections.abc import Mapping

from msgspec import Struct

from cala_core.search.results import Count, Results
from webui.web.parameters import FIELD
from webui.web.words import language_name


class AppliedFilters(Struct):
    titles: dict[str, str]  # by parameter
    total_without: int | None  # how many results there would be, if there is a query


def applied_filters(chosen: Mapping[str, str], results: Results, unfiltered: Results | None) -> AppliedFilters:
    def title(name: str, value: str) -> str:
        if name == "section" and results.section:
            return results.section[-1].title
        if name == "language":
            return language_name(value)
        if name in ("after", "before"):
            return f"{value} –" if name == "after" else f"– {value}"
        if name.startswith(FIELD):
            return f"{name.removeprefix(FIELD)}: {value}"
        offered = (count for each in filter(None, (results, unfiltered)) for count in _offered(each, name))
        return next((count.title for count in offered if count.value == value), value)

    return AppliedFilters(
        {name: title(name, value) for name, value in chosen.items()}, unfiltered.total if unfiltered else None
    )


def _offered(results: Results, parameter: str) -> list[Count]:
    facets = results.facets
    return {"site": facets.sites, "subsite": facets.subsites, "class": facets.classes}.get(parameter, [])

"""Another engine's ranked pages as our `Results`: narrowed, counted, paged and grouped by their places."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import date

from msgspec import Struct

from cala_core.model.fields import keywords_of
from cala_core.model.place import Place, facts_of
from cala_core.model.tree import Node
from cala_core.search.indexing.records import NodeRecord
from cala_core.search.query.filters import classes_meant, field_facets
from cala_core.search.query.request import BadRequest, SearchRequest
from cala_core.search.results import Count, Crumb, Facets, Hit, Results, Span, links
from cala_core.search.results.hits import page_of_results, placed
from cala_core.search.settings import SearchSettings
from cala_core.urls import page_key


class ForeignPage(Struct):
    url: str
    place: Place | None
    nodes: Mapping[str, Node] = {}  # of its site, if that is known: they tell which steps are doubtful

    @property
    def path(self) -> list[Crumb]:
        """Its ancestors, then itself."""
        place = self.place
        return [*place.ancestors, Crumb(self.url, place.title, self.url)] if place else []


class Passage(Struct):
    text: str
    highlights: list[Span]


def arrange(
    found: Sequence[ForeignPage],
    beyond: int,
    request: SearchRequest,
    settings: SearchSettings,
    class_names: Mapping[str, str],
    read: Callable[[Sequence[str]], Sequence[tuple[Passage, Passage]]],
) -> Results:
    """`beyond` more matched than were `found`. `read` gives the title and the snippet of each URL that is shown."""
    if request.subsite or request.language:
        raise BadRequest("This index cannot be narrowed by sub-site or language.")
    kept, section = _narrowed(found, request, class_names)
    if request.sort == "date" or request.is_listing:
        kept.sort(key=lambda page: (page.place and page.place.date) or "", reverse=True)
    shown = kept[request.offset : request.offset + request.limit]
    ids: dict[str, int] = {}

    def page_id(key: str) -> int:
        return ids.setdefault(key, len(ids))

    def records(page: ForeignPage) -> list[NodeRecord]:
        steps = page.path or [Crumb(page.url, page.url, page.url)]
        nodes = (page.nodes.get(step.key) or Node(step.key, step.title, step.url) for step in steps)
        return [NodeRecord(page_id(node.key), node, position=page_id(node.key)) for node in nodes]

    paths = [(page.place.site if page.place else "", records(page)) for page in shown]
    matching = {} if request.is_listing else {page_id(page.url): rank for rank, page in enumerate(kept)}
    with_children = (request.links or settings.links) not in ("top", "none")
    hits = []
    for page, path, (title, snippet) in zip(shown, paths, read([page.url for page in shown]), strict=True):
        place, own = page.place, path[1][-1]
        if place and with_children:
            own.children = [(page_id(child.url), child.url, child.title) for child in place.children]
        hits.append(
            placed(
                Hit,
                path,
                links.child_links(own, matching, settings.links_shown),
                title=title.text or own.node.title,
                child_count=place.child_count if place else 0,
                url_class=place.url_class if place else None,
                **(facts_of(place) if place else {}),
                snippet=snippet.text,
                highlights=snippet.highlights,
                title_highlights=title.highlights,
            )
        )
    total = len(kept) + (0 if _is_narrowed(request) else beyond)
    facets = _facets(kept, section, class_names, settings.filters)
    return page_of_results(request, paths, hits, total=total, complete=total, section=section, facets=facets)


def _is_narrowed(request: SearchRequest) -> bool:
    filters = request.site, request.section, request.url_class, request.kind, request.after, request.before
    return any(filters) or bool(request.fields)


def _fits(place: Place, request: SearchRequest, classes: Sequence[str]) -> bool:
    day = date.fromisoformat(place.date) if place.date else None
    return (
        request.site in (None, "", place.site)
        and (not request.url_class or place.url_class in classes)
        and (not request.kind or request.kind.casefold() == (place.kind or "").casefold())
        and (not request.after or bool(day and day >= request.after))
        and (not request.before or bool(day and day <= request.before))
        and {*keywords_of({**request.fields})} <= {*keywords_of(place.fields)}
    )


def _narrowed(
    found: Sequence[ForeignPage], request: SearchRequest, class_names: Mapping[str, str]
) -> tuple[list[ForeignPage], list[Crumb]]:
    """The pages that the request's filters leave, and the trail of its section."""
    classes = classes_meant(request.url_class or "", class_names)
    kept = [
        page for page in found if (_fits(page.place, request, classes) if page.place else not _is_narrowed(request))
    ]
    if not request.section:
        return kept, []
    wanted, within, trail = page_key(request.section), [], []
    for page in kept:
        for depth, step in enumerate(path := page.path):
            if step.key == request.section or (
                step.url and "#" not in request.section and page_key(step.url) == wanted
            ):
                within.append(page)
                trail = path[: depth + 1]
                break
    return within, trail


def _facets(
    found: Sequence[ForeignPage], section: Sequence[Crumb], class_names: Mapping[str, str], fields: Sequence[str]
) -> Facets:
    places = [page.place for page in found if page.place]
    depth = len(section) or 1
    paths = [path for page in found if len(path := page.path) > depth]
    # A page is a section only if it has children.
    parents = {place.url for place in places if place.child_count} | {step.key for p in places for step in p.ancestors}
    steps = [path[depth] for path in paths if path[depth].key in parents]
    titles = {step.key: step.title for step in steps}
    sites = _counts((place.site for place in places), {})
    return Facets(
        sections=[Count(key, titles[key], count) for key, count in Counter(step.key for step in steps).most_common()],
        sites=sites if len(sites) > 1 else [],
        classes=_counts((place.url_class for place in places if place.url_class), class_names),
        kinds=_counts((place.kind for place in places if place.kind), {}),
        years=sorted(
            _counts((place.date[:4] for place in places if place.date), {}), key=lambda year: -int(year.value)
        ),
        fields=field_facets(Counter(keyword for place in places for keyword in keywords_of(place.fields)), fields),
    )


def _counts(values: Iterable[str], titles: Mapping[str, str]) -> list[Count]:
    return [Count(value, titles.get(value, value), count) for value, count in Counter(values).most_common()]

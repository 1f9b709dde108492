"""Another engine's ranked pages as our `Results`: narrowed, counted, paged and grouped by their places."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence

from msgspec import Struct

from cala_core.hierarchy import Node
from cala_core.place import Place
from cala_core.search import arrangement, links
from cala_core.search.records import Card
from cala_core.search.request import BadRequest, SearchRequest
from cala_core.search.results import Count, Crumb, Facets, Hit, Results, Span
from cala_core.search.scope import classes_meant
from cala_core.search.settings import SearchSettings
from cala_core.urls import page_key


class Found(Struct):
    url: str
    place: Place | None

    @property
    def path(self) -> list[Crumb]:
        """Its ancestors, then itself."""
        place = self.place
        return [*place.ancestors, Crumb(self.url, place.title, self.url)] if place else []


class Passage(Struct):
    text: str
    highlights: list[Span]


def arrange(
    found: Sequence[Found],
    beyond: int,
    request: SearchRequest,
    settings: SearchSettings,
    class_names: Mapping[str, str],
    read: Callable[[Sequence[str]], Sequence[tuple[Passage, Passage]]],
) -> Results:
    """`beyond` more matched than were `found`. `read` gives the title and the snippet of each URL that is shown."""
    if request.subsite or request.language:
        raise BadRequest("This index can be narrowed by site, section and class only.")
    kept, section = _narrowed(found, request, class_names)
    shown = kept[request.offset : request.offset + request.limit]
    numbers: dict[str, int] = {}

    def number(key: str) -> int:
        return numbers.setdefault(key, len(numbers))

    def card(step: Crumb) -> Card:
        return Card(number(step.key), Node(step.key, step.title, step.url), None)

    paths = [("", list(map(card, page.path or [Crumb(page.url, page.url, page.url)]))) for page in shown]
    matching = {number(page.url) for page in kept}
    with_children = (request.links or settings.links) not in ("top", "none")
    hits = []
    for page, (_, cards), (title, snippet) in zip(shown, paths, read([page.url for page in shown]), strict=True):
        place = page.place
        if place and with_children:
            cards[-1].children = [(number(child.url), child.url, child.title) for child in place.children]
        hits.append(
            Hit(
                url=page.url,
                title=title.text or cards[-1].node.title,
                site=place.site if place else "",
                ancestors=place.ancestors if place else [],
                children=links.child_links(cards[-1], matching, settings.links_shown),
                child_count=place.child_count if place else 0,
                url_class=place.url_class if place else None,
                snippet=snippet.text,
                highlights=snippet.highlights,
                title_highlights=title.highlights,
                heading=None,
                top_links=[],
                language="",
                edition="",
                copies=[],
                missing=[],
                pinned=False,
            )
        )
    total = len(kept) + (0 if request.site or request.section or request.url_class else beyond)
    return Results(
        query=request.query.encode(errors="replace").decode(),
        total=total,
        complete=total,
        offset=request.offset,
        limit=request.limit,
        hits=hits,
        groups=arrangement.groups(paths),
        tree=arrangement.tree(paths) if request.tree else [],
        section=section,
        facets=_facets(kept, section, class_names),
    )


def _narrowed(
    found: Sequence[Found], request: SearchRequest, class_names: Mapping[str, str]
) -> tuple[list[Found], list[Crumb]]:
    """The pages that the request's filters leave, and the trail of its section."""
    classes = classes_meant(request.url_class or "", class_names)
    kept = [
        page
        for page in found
        if (not request.site or (page.place and page.place.site == request.site))
        and (not request.url_class or (page.place and page.place.url_class in classes))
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


def _facets(found: Sequence[Found], section: Sequence[Crumb], class_names: Mapping[str, str]) -> Facets:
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
    )


def _counts(values: Iterable[str], titles: Mapping[str, str]) -> list[Count]:
    return [Count(value, titles.get(value, value), count) for value, count in Counter(values).most_common()]

"""Pages by their URLs, for readers other than the search page. A page that is kept out of results shows nowhere."""

from collections.abc import Iterable, Sequence

from msgspec import Struct

from cala_core.model.document import Section
from cala_core.search.catalog import Catalog, Ref
from cala_core.search.readable import sections_of
from cala_core.search.results import Placement, links
from cala_core.search.results.arrangement import without_doubtful_steps
from cala_core.search.results.hits import placed


class Content(Struct):
    place: Placement
    description: str
    sections: list[Section]
    nosnippet: bool  # the page asks not to be quoted


def places(catalog: Catalog, urls: Sequence[str], sites: Iterable[str], shown: int) -> list[Placement | None]:
    """A trail is that of a hit, less the pages that are kept out of results."""
    found = _findable(catalog, urls, sites, shown)
    return [found[url][1] if url in found else None for url in urls]


def contents(catalog: Catalog, urls: Sequence[str], sites: Iterable[str], shown: int) -> list[Content | None]:
    found = _findable(catalog, urls, sites, shown)
    texts = catalog.texts([ref for ref, _ in found.values()])
    read = {
        url: Content(place, text.description, sections_of(text), text.nosnippet)
        for (url, (_, place)), text in zip(found.items(), texts, strict=True)
    }
    return [read.get(url) for url in urls]


def _findable(
    catalog: Catalog, urls: Sequence[str], sites: Iterable[str], shown: int
) -> dict[str, tuple[Ref, Placement]]:
    named = catalog.find(urls, sites)
    refs, found = list(named.values()), {}
    for (url, ref), record, trail in zip(named.items(), catalog.nodes(refs), catalog.trails(refs), strict=True):
        if record.node.url and record.node.indexed:
            site, steps = without_doubtful_steps((ref[0], [*trail, record]))
            path = site, [step for step in steps if step.node.indexed]
            found[url] = ref, placed(Placement, path, links.child_links(record, {}, shown))
    return found

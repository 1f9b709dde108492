"""Pages by their URLs, for readers other than the search page. A page that is kept out of results shows nowhere."""

from collections.abc import Collection, Sequence

from msgspec import Struct

from cala_core.search.catalog import Catalog, Ref
from cala_core.search.indexing.records import NodeRecord
from cala_core.search.readable import Readable, readable
from cala_core.search.results import Placement, links
from cala_core.search.results.arrangement import without_doubtful_steps
from cala_core.search.results.hits import placed


class Content(Struct):
    place: Placement
    text: Readable


def places(catalog: Catalog, urls: Sequence[str], sites: Collection[str], shown: int) -> list[Placement | None]:
    """A trail is that of a hit, less the pages that are kept out of results."""
    found = _findable(catalog, urls, sites, shown)
    return [found[url][1] if url in found else None for url in urls]


def contents(catalog: Catalog, urls: Sequence[str], sites: Collection[str], shown: int) -> list[Content | None]:
    found = _findable(catalog, urls, sites, shown)
    texts = catalog.texts([ref for ref, _ in found.values()])
    read = {url: Content(place, readable(text)) for (url, (_, place)), text in zip(found.items(), texts, strict=True)}
    return [read.get(url) for url in urls]


def _findable(
    catalog: Catalog, urls: Sequence[str], sites: Collection[str], shown: int
) -> dict[str, tuple[Ref, Placement]]:
    named = catalog.find(urls, sites)
    refs, found = list(named.values()), {}
    records = catalog.with_joined_children(refs, sites)
    for (url, ref), record, trail in zip(named.items(), records, catalog.trails(refs), strict=True):
        if record.node.url and record.node.indexed:
            site, steps = without_doubtful_steps((ref[0], [*trail, record]))
            path = site, _findable_steps(steps, catalog.sites[site].home)
            found[url] = ref, placed(Placement, path, links.child_links(record, {}, shown))
    return found


def _findable_steps(steps: Sequence[NodeRecord], home: str) -> list[NodeRecord]:
    """A heading goes with the page above it, whose URL is in its key. The address of the home page is no secret."""
    kept_out = {step.node.url for step in steps if not step.node.indexed} - {home}
    return [step for step in steps if step.node.indexed and step.node.key.partition("#")[0] not in kept_out]

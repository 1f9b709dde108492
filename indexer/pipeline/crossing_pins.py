"""Which of a site's pins lead into other sites. One that leads nowhere must not cost its page the mined parent."""

from contextlib import suppress

from msgspec.structs import replace

from cala_core.errors import CalaError
from cala_core.estate.sites import may_hang_in
from cala_core.search.catalog import Catalog
from cala_core.urls import page_key, resolve
from indexer.config.decisions import Decisions
from indexer.pipeline.publishing import Publisher
from indexer.workspace import SiteRecord


def with_parents_elsewhere(decisions: Decisions, site: SiteRecord, publisher: Publisher) -> Decisions:
    found: set[str] = set()
    if parents := set(filter(None, decisions.pins.values())):
        with suppress(CalaError):  # there is no index yet, or it is about to be rebuilt
            catalog = Catalog(publisher.embedded.snapshot())
            is_private = {key: info.private for key, info in catalog.sites.items()} | {site.key: site.private}
            if others := may_hang_in(site.key, is_private, [key for key in is_private if is_private[key]]):
                urls = [url for parent in parents if (url := resolve(site.start, parent))]
                found = set(map(page_key, catalog.find(urls, others)))
    return replace(decisions, parents_elsewhere=tuple(sorted(found)))

"""Opens the source of single pages: those that a command or a CMS names, or that sitemaps call changed."""

from collections.abc import Iterator
from contextlib import ExitStack, suppress
from sqlite3 import Connection

from cala_core.errors import CalaError
from cala_core.search.indexing.stored_site import StoredSite
from cala_core.urls import host_key, moved, normalize, origin, page_key
from indexer.backends import Backend
from indexer.pipeline import neighbours
from indexer.pipeline.jobs import HostPages, Job, with_secrets
from indexer.pipeline.opening import OpenSource
from indexer.sources.choice import PageChoice
from indexer.sources.crawl.changed import ChangedPages
from indexer.sources.crawl.landing import Landing
from indexer.sources.crawl.page_refresh import PageRefresh, Wanted, land_on_page, links_into_its_folder
from indexer.sources.fetch_log import MISSING, end_of
from indexer.sources.http.fetcher import Fetcher
from indexer.sources.http.pace import Pace
from indexer.sources.scope import Scope
from indexer.workspace import SiteRecord
from indexer.workspace.partial_store import PartialStore, urls_in
from indexer.workspace.store import SiteStore

_UNLISTED = "{} has no sitemap or feed that lists a page, so --changed finds nothing there."


def as_one_page(job: Job, fetcher: Fetcher, database: Connection) -> tuple[SiteRecord, Landing] | None:
    """None if the job's URL stands for a site, or for a part of one.

    `/news/` and `/news/flood/` look alike. The first is a part, since its folder has other pages, known or linked.
    """
    known = neighbours.enclosing_site(job, database)
    is_plain = not (job.base_url or job.more or job.crawl.render)
    site = known or (neighbours.enclosing_site(job, database, any_folder=True) if is_plain else None)
    if not site or (not known and job.crawl.has_credentials != site.private):
        return None
    landing = land_on_page(fetcher)
    response = landing.response
    if known and (response.url != landing.scope.root or response.location or response.status in MISSING):
        return site, landing
    others = [url for url in urls_in(database, site, landing.scope, 3) if page_key(url) != page_key(response.url)]
    is_alone = is_plain and not others and not links_into_its_folder(response)
    return (site, landing) if is_alone and (known or response.status == 200) else None


def open_named_pages(
    job: Job, fetcher: Fetcher, site: SiteRecord, landing: Landing, database: Connection, index: Backend
) -> OpenSource:
    fetched, base_url = landing.scope, job.base_url
    if not base_url and host_key(fetched.root) in site.outline.further_hosts:
        fetched = Scope(f"{fetched.origin}/")
    elif not base_url:  # so that the page keeps the scheme and host that the site is stored under
        fetched = Scope(fetched.origin + site.root[len(origin(site.root)) :])
        base_url = None if fetched.root == site.root else site.root
    wanted = Wanted([landing.response.url, *filter(None, map(normalize, job.more))], landing=landing)
    return _opened(
        PageRefresh(fetcher, job.crawl, fetched, base_url, site.start, wanted), PartialStore(database, site.key), index
    )


def open_host_pages(
    job: Job, only: HostPages, database: Connection, paces: dict[str, Pace], index: Backend
) -> Iterator[OpenSource]:
    store, public = PartialStore(database, only.site), Scope(only.root)
    assert store.record
    home = end_of(store.contents().redirects, store.record.start)
    store.include([home])
    with ExitStack() as stack:
        fetcher = stack.enter_context(Fetcher(job.source, with_secrets(job.crawl), paces))
        move = store.live[home].move if home in store.live and public.own(home) else None  # of a staging site
        if not public.own(home):
            is_named = Scope(store.record.root, store.record.hosts).names(only.root)
            fetcher = stack.enter_context(fetcher.for_host(public.origin, is_named=is_named))
        fetched, notes, faults = Scope(moved(only.root, move and (move[1], move[0]))), list[str](), list[str]()
        if only.urls:
            wanted = Wanted(only.urls, only.all_or_none)
        else:
            whole = SiteStore(database, only.site)
            admits = PageChoice(job.crawl, whole).admits
            changed = ChangedPages(fetcher, fetched, public, whole, admits, job.crawl.max_pages)
            wanted = Wanted(list(changed.lastmods), all_or_none=False, lastmods=changed.lastmods)
            faults += (f"The sitemap {url} could not be read ({reason})." for url, reason in changed.failed.items())
            notes += [_UNLISTED.format(only.root)] * (changed.is_unlisted and not faults)
        pages = PageRefresh(fetcher, job.crawl, fetched, move and only.root, home, wanted)
        yield _opened(pages, store, index)._replace(notes=notes, faults=faults)


def _opened(pages: PageRefresh, store: PartialStore, index: Backend) -> OpenSource:
    with suppress(CalaError):  # without a readable index the site is mined anyway
        site = StoredSite(index.snapshot(), store.key)
        for node in site.find(pages.urls):
            pages.add_known(node, site.tree.parent_page(node))
    store.include_around(pages.concerned)
    return OpenSource(pages, store, [], [])

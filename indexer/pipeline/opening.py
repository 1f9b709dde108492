"""Opens a job's source, and finds the site in the workspace that it feeds."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from sqlite3 import Connection
from typing import NamedTuple

from cala_core.errors import CalaError
from cala_core.urls import page_key
from indexer.backends import Backend
from indexer.pipeline import neighbours
from indexer.pipeline.jobs import Job, with_secrets
from indexer.sources import Source
from indexer.sources.folder import Folder
from indexer.sources.http.pace import Pace
from indexer.sources.scope import Scope
from indexer.workspace import SiteRecord, read_sites
from indexer.workspace.store import SiteStore, find_copy


class OpenSource(NamedTuple):
    source: Source
    store: SiteStore  # a `PartialStore` if only single pages of the site are refreshed
    notes: list[str]
    faults: list[str]


@contextmanager
def open_source(job: Job, database: Connection, paces: dict[str, Pace], index: Backend) -> Iterator[OpenSource]:
    """The libraries for crawling and for WARC files are imported only for such a source."""
    path = Path(job.source)
    if job.refusal:
        raise CalaError(job.refusal)
    if job.only:
        from indexer.pipeline.opening_pages import open_host_pages

        yield from open_host_pages(job, job.only, database, paces, index)
    elif job.is_url:
        yield from _open_crawl(job, database, paces, index)
    elif path.is_dir():
        yield _open_folder(job, database)
    elif path.is_file():
        from indexer.sources.warc import Warc

        opened = _whole(job, database, warc := Warc([path, *map(Path, job.more)], job.base_url, job.start))
        warc.scope = neighbours.with_hosts(warc.scope, job, opened.store, database)
        yield opened
    else:
        raise CalaError(f"{job.source.rpartition('@')[2]} does not exist; an address begins with http:// or https://.")


def _open_crawl(job: Job, database: Connection, paces: dict[str, Pace], index: Backend) -> Iterator[OpenSource]:
    from indexer.pipeline.opening_pages import as_one_page, open_named_pages
    from indexer.sources.crawl.estate import EstateCrawl
    from indexer.sources.crawl.landing import land
    from indexer.sources.crawl.start_host import Crawl
    from indexer.sources.http.fetcher import Fetcher

    with Fetcher(job.source, with_secrets(job.crawl), paces) as fetcher:
        site: SiteRecord | None
        is_host = neighbours.is_further_host(job, database)
        if not is_host and (page := as_one_page(job, fetcher, database)):
            site, landing = page
        else:
            try:
                landing = land(fetcher, partial(find_copy, database), private=job.crawl.has_credentials)
            except CalaError as error:
                if not (estate := neighbours.known_estate(job, database)):
                    raise
                store = SiteStore(database, estate.key)
                scope = neighbours.with_hosts(Scope(estate.root), job, store, database)
                yield _whole(job, database, EstateCrawl(scope, estate.start, error, fetcher, job.crawl))
                return
            is_elsewhere = page_key(landed := landing.response.url) != page_key(job.source)
            site = neighbours.enclosing_site(job, database, landed) if is_elsewhere and not is_host else None
        if site:
            yield open_named_pages(job, fetcher, site, landing, database, index)
        else:
            crawl = Crawl(fetcher, job.crawl, landing, job.base_url, job.start, job.more)
            opened = _whole(job, database, crawl)
            if (scope := neighbours.with_hosts(crawl.scope, job, opened.store, database)).hosts:
                opened = opened._replace(source=EstateCrawl(scope, crawl.start, crawl, fetcher, job.crawl))
            yield opened


def _open_folder(job: Job, database: Connection) -> OpenSource:
    folder = Folder(Path(job.source), job.base_url, job.start)
    if job.base_url:
        return _whole(job, database, folder)
    root = folder.scope.root
    for site in read_sites(database):
        if site.key == folder.scope.key and site.source != job.name and Path(site.source).is_dir():
            raise CalaError(f"{site.source} is already indexed as {root}: give this folder a --base-url.")
    return _whole(job, database, folder, f"Results link to {root}; give the real address with --base-url.")


def _whole(job: Job, database: Connection, source: Source, *notes: str) -> OpenSource:
    store = neighbours.store_for(job, source.scope, database)
    if job.listed and store.record and job.is_neighbour(store.record):
        raise CalaError(f"{store.record.source} is listed too, and is the same site, {store.key}: list only one.")
    return OpenSource(source, store, list(notes), [])

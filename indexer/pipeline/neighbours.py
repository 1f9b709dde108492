"""How a source stands to the sites in the workspace: it is one of them, a part or page of one, or a site of its own."""

from collections.abc import Iterator
from pathlib import Path
from sqlite3 import Connection

from msgspec.structs import replace

from cala_core.model.page import Page
from cala_core.site.lines import plain_lines
from cala_core.urls import host_key, moved, origin, page_key
from indexer.pipeline.jobs import Job
from indexer.sources.folder import made_up_address
from indexer.sources.scope import Scope
from indexer.workspace import read_sites, sites_holding
from indexer.workspace.partial_store import PartialStore, urls_in
from indexer.workspace.records import Contents, SiteRecord
from indexer.workspace.store import SiteStore

_SAMPLE = 30  # pages by which two sites are compared


def store_for(job: Job, scope: Scope, database: Connection) -> SiteStore:
    """The site that has this scope or, failing that, that this is a part of; else a new one."""
    site = _site_for(job, scope, database)
    return SiteStore(database, site.key if site else scope.key)


def enclosing_site(
    job: Job, database: Connection, landed: str | None = None, *, any_folder: bool = False
) -> SiteRecord | None:
    """The indexed site that the job's URL lies in, or has `landed` in, unless that URL stands for a whole site.

    The site must have something in the URL's folder already, unless `any_folder` will do.
    """
    sites = read_sites(database)
    if not job.is_url or job.start or job.is_listed or any(page_key(s.source) == page_key(job.source) for s in sites):
        return None
    url = landed or job.source
    scope = Scope.at(job.base_url) if job.base_url else Scope(url)
    url = moved(url, (Scope(url).root, scope.root))
    site = _site_for(job, scope, database, any_folder=any_folder)
    return site if site and page_key(url) not in (page_key(site.start), page_key(site.root)) else None


def _site_for(job: Job, scope: Scope, database: Connection, *, any_folder: bool = False) -> SiteRecord | None:
    def has_some(site: SiteRecord) -> bool:
        if urls_in(database, site, scope, 1):
            return True
        return any(map(scope.own, PartialStore(database, site.key).contents().redirects))

    around = sites_holding(read_sites(database), scope.key)
    fitting = (
        site for site in around if site.key == scope.key or (_may_hold(site, job) and (any_folder or has_some(site)))
    )
    return next(fitting, None)


def indexed_as(job: Job, database: Connection) -> str:
    """The key of the site that the job's source was indexed as, or lies in. Empty if there is none."""
    if job.only:
        return job.only.site
    site = next((site for site in read_sites(database) if site.source == job.name), None)
    site = site or enclosing_site(job, database)
    return site.key if site else ""


def known_estate(job: Job, database: Connection) -> SiteRecord | None:
    """The job's site, if that has further hosts. They can be refreshed while its own host is down."""
    own = (site for site in read_sites(database) if site.source == job.name and not job.is_neighbour(site))
    return next((site for site in own if site.outline.further_hosts and job.crawl.host_patterns(site.hosts)), None)


def is_further_host(job: Job, database: Connection) -> bool:
    """Whether the job's URL is the root of one. It stands for that host, even if it redirects to a page there."""
    host = host_key(job.source)
    is_root = page_key(job.source) == page_key(f"{origin(job.source)}/")
    return is_root and any(host in site.outline.further_hosts for site in read_sites(database))


def pages_and_folders(job: Job, database: Connection) -> list[Job]:
    """Split `cala index /a.html /b.html /news/`: single pages are refreshed together, and each folder is crawled."""

    def is_page(url: str) -> bool:
        return not url.endswith("/") and enclosing_site(replace(job, source=url), database) == site

    if job.only or not job.more or job.source.endswith("/") or not (site := enclosing_site(job, database)):
        return [job]
    others = [replace(job, source=url, more=()) for url in job.more if not is_page(url)]
    return [*others, replace(job, more=tuple(filter(is_page, job.more)))]


def former_sites(job: Job, store: SiteStore, contents: Contents, database: Connection) -> Iterator[SiteStore]:
    """What this source was indexed as before its start URL led elsewhere, or before it had this base URL."""
    for site in read_sites(database):
        if site.source == job.name and site.key != store.key and not job.is_neighbour(site):
            former = SiteStore(database, site.key)
            if job.is_url:
                had_no_base = job.source in former.live or job.source in former.contents().redirects
            else:
                had_no_base = site.key == Scope(made_up_address(Path(site.source))).key
            # One folder or staging address may well hold several sites in turn, each with its base URL.
            if had_no_base or _is_moved(former, store, contents):
                yield former


def absorbed_sites(
    job: Job, scope: Scope, store: SiteStore, contents: Contents, database: Connection
) -> Iterator[SiteStore]:
    """The parts that were indexed before the whole, and that it has now reached."""
    is_public = not any(copy.private for copy in contents.copies.values())
    for part in inner_sites(store.key, scope, database):
        assert part.record
        if job.is_neighbour(part.record) or (part.record.listed and not job.listed):
            continue
        if _are_separate_folders(part.record.source, job.name):
            continue
        shared = part.live.keys() & contents.copies.keys()
        if part.record.private and is_public:  # those URLs may show it only a login
            shared = {
                url for url in shared if part.page(part.live[url]).title == store.page(contents.copies[url]).title
            }
        if 2 * len(shared) > len(part.live):
            yield part


def inner_sites(key: str, scope: Scope, database: Connection) -> list[SiteStore]:
    """Those in its folder, or on the further hosts of `scope`."""
    others = (site for site in read_sites(database) if site.key != key)
    return [SiteStore(database, site.key) for site in others if site.key.startswith(key) or scope.is_further(site.root)]


def with_hosts(scope: Scope, job: Job, store: SiteStore, database: Connection) -> Scope:
    """A whole site's scope with its further hosts. Listed and private sites there stay apart, as do others' hosts.

    A private site takes in no other, which would become private with it.
    """
    if store.key != scope.key:
        return scope
    sites = read_sites(database)
    same = [site for site in sites if site.key == store.key or (site.source == job.name and not job.is_neighbour(site))]
    others = [site for site in sites if site not in same]
    apart = (
        *(other.key or f"{page_key(other.name).rstrip('/')}/" for other in job.neighbours),
        *(site.key for site in others if site.private or site.listed or job.crawl.has_credentials),
        *(f"{host}/" for site in others for host in site.outline.further_hosts),
    )
    return Scope(scope.root, job.crawl.host_patterns(same[-1].hosts if same else ()), apart)


def outer_sites(key: str, scope: Scope, database: Connection) -> list[SiteStore]:
    """Those around it that have a page in `scope`. They are often far larger, and are read whole."""
    around = (site for site in sites_holding(read_sites(database), key) if site.key != key)
    return [SiteStore(database, site.key) for site in around if scope.hosts or urls_in(database, site, scope, 1)]


def _may_hold(site: SiteRecord, job: Job) -> bool:
    if site.source == job.name:  # it has moved into one of its own folders
        return False
    if job.crawl.has_credentials and job.is_url and host_key(job.base_url or job.source) != host_key(site.start):
        return False  # a private host would make the whole estate private
    return site.source == job.listed if job.listed else not _are_separate_folders(site.source, job.name)


def _are_separate_folders(first: str, second: str) -> bool:
    one, other = Path(first), Path(second)
    are_folders = all(path.is_absolute() and not path.is_file() for path in (one, other))
    return are_folders and not (one.is_relative_to(other) or other.is_relative_to(one))


def _is_moved(former: SiteStore, store: SiteStore, contents: Contents) -> bool:
    """Whether most of its pages are now found at the same paths below another root."""
    now = {page_key(url).removeprefix(store.key[:-1]).lstrip("/"): copy for url, copy in contents.copies.items()}
    sample = sorted(former.live)[:: 1 + len(former.live) // _SAMPLE]
    pairs = ((former.live[url], now.get(page_key(url).removeprefix(former.key[:-1]).lstrip("/"))) for url in sample)
    return 2 * sum(bool(new and _is_alike(former.page(old), store.page(new))) for old, new in pairs) > len(sample)


def _is_alike(page: Page, other: Page) -> bool:
    """A new host may come with a new name in every title. On one host, other titles mean another version."""
    lines, is_renamed = set(plain_lines(page)), host_key(page.url) != host_key(other.url)
    has_same_name = page.title == other.title or (is_renamed and page.heading == other.heading != "")
    return has_same_name and 2 * len(lines.intersection(plain_lines(other))) >= len(lines)

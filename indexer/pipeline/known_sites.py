"""Jobs for the sites that a workspace has, with the settings that each is listed or was last indexed with."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from sqlite3 import Connection
from typing import Any

from msgspec.structs import replace

from cala_core.errors import CalaError
from cala_core.urls import host_key, normalize, page_key
from indexer.config import Config
from indexer.pipeline import neighbours
from indexer.pipeline.jobs import HostPages, Job, plan
from indexer.sources.scope import Scope
from indexer.workspace import SiteRecord, Workspace, read_sites, sites_holding
from indexer.workspace.database import FILE_NAME
from indexer.workspace.partial_store import PartialStore, urls_in


class OutOfScope(CalaError):
    """A URL is not one that may be fetched for an indexed site."""


def jobs_for(
    sources: Sequence[str | Path],
    data: Path,
    config: Config,
    base_url: str | None = None,
    start: str | None = None,
    crawl: Mapping[str, Any] = {},
) -> list[Job]:
    """As `plan`. But where nothing at all is named, listed or given, the workspace's own sites."""
    listed = config.table("sites", list[Any])
    if any((sources, base_url, start, crawl, listed)) or not (data / FILE_NAME).is_file():
        return plan(sources, config, base_url, start, crawl)
    return [job_for(site, config) for site in Workspace(data).sites()]


def job_for(site: SiteRecord, config: Config) -> Job:
    """One with a `refusal`, if the workspace does not know enough."""
    listed = plan([], config) if config.table("sites", list[Any]) else []
    if job := next((job for job in listed if job.name == site.source and not job.is_neighbour(site)), None):
        return job
    if site.private or not (given := site.given):
        refusal = (
            f"List {site.source} under [[sites]]: credentials are not kept."
            if site.private
            else f"Run `cala index {site.source}` once as you used to: an earlier cala did not keep its options."
        )
        return replace(plan([site.source], config)[0], refusal=refusal)
    [job] = plan([site.source], config, given.base_url, given.start, given.crawl)
    return replace(job, more=given.more)


def page_job(urls: Sequence[str], config: Config, database: Connection) -> Job:
    """To refresh the pages at `urls` alone, whatever they look like. Raises `OutOfScope`."""
    places = [_place_of(url, database) for url in urls]
    if len({(site.key, root) for site, root, _ in places}) != 1:
        raise OutOfScope("The pages of one call must be on one host of one site.")
    site, root, _ = places[0]
    if not (job := job_for(site, config)).is_url:
        raise OutOfScope(f"{site.key} was indexed from files, and is not fetched from the web.")
    return replace(job, only=HostPages(site.key, root, tuple(dict.fromkeys(url for *_, url in places))))


def waiting_jobs(urls: Sequence[str], config: Config, database: Connection) -> Iterator[Job]:
    """One for each host, in which a page that fails stops no other. A URL whose site has gone meanwhile gets none."""
    by_host = defaultdict[tuple[str, str], list[str]](list)
    for url in urls:
        with suppress(OutOfScope):
            site, root, _ = _place_of(url, database)
            by_host[site.key, root].append(url)
    for own in by_host.values():
        with suppress(OutOfScope):
            job = page_job(own, config, database)
            assert job.only
            yield replace(job, only=replace(job.only, all_or_none=False))


def changed_jobs(job: Job, config: Config, database: Connection) -> list[Job]:
    """One for each host that has a sitemap or feed. A folder, or a site that is not indexed yet, gets a plain run."""
    from indexer.sources.crawl.changed import with_sitemap_or_feed  # only a crawl needs its libraries

    same = (site for site in read_sites(database) if page_key(site.source) == page_key(job.name))
    site = next((site for site in same if not job.is_neighbour(site)), None)
    if not (job.is_url and site):
        is_part = neighbours.enclosing_site(job, database)
        return [replace(job, refusal=f"--changed takes a whole site, and {job.source} is a part.") if is_part else job]
    if not (job.listed or job.given.crawl or job.crawl.has_credentials or site.private) and site.given:
        job = job_for(site, config)  # or it would add what the site's own runs exclude
    own, *further = _roots(site, database)
    roots = [own, *with_sitemap_or_feed(further, PartialStore(database, site.key))]
    return [replace(job, only=HostPages(site.key, root)) for root in roots]


def _place_of(url: str, database: Connection) -> tuple[SiteRecord, str, str]:
    """Its site, its root in that, and the URL as the site spells it."""
    address = normalize(url) or ""
    for site in sites_holding(read_sites(database), f"{page_key(address).partition('?')[0]}/") if address else ():
        for root in _roots(site, database):
            if own := Scope(root).own(address):
                return site, root, own
    raise OutOfScope("That is not the address of a page in an indexed site.")


def _roots(site: SiteRecord, database: Connection) -> list[str]:
    """Its folder and its further hosts, spelled as their pages are stored."""
    stored = (urls_in(database, site, Scope(f"https://{host}/"), 1) for host in site.outline.further_hosts)
    further = (f"{Scope(url).origin}/" for urls in stored for url in urls if host_key(url) != host_key(site.root))
    return [site.root, *further]

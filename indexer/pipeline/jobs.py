"""What to index, and with which settings: from the caller's sources, or from `cala.toml`'s [[sites]]."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

import msgspec
from msgspec import Struct
from msgspec.structs import asdict, replace

from cala_core.errors import CalaError
from cala_core.extract.selectors import ContentSelectors
from cala_core.urls import normalize, origin, page_key
from indexer.config import Config
from indexer.sources.host_patterns import matching
from indexer.sources.scope import Scope
from indexer.sources.settings import CrawlSettings
from indexer.workspace.records import Given, SiteRecord

_VARIABLE = re.compile(r"\$\{(\w+)\}")
_FILES = ("ca_bundle", "patterns")  # the crawl settings that are paths


class _Listed(Struct, frozen=True, forbid_unknown_fields=True):
    source: str
    base_url: str | None = None
    start: str | None = None
    crawl: dict[str, Any] = {}
    content: ContentSelectors | None = None


class Neighbour(Struct, frozen=True):
    """Another entry of [[sites]]."""

    name: str
    key: str | None  # of its site, if its base URL tells

    def is_site(self, site: SiteRecord) -> bool:
        return self.name == site.source and self.key in (None, site.key)


class HostPages(Struct, frozen=True):
    """Pages on one host of an indexed site."""

    site: str
    root: str  # the site's folder, or a further host
    urls: tuple[str, ...] = ()  # without any, those that its sitemaps and feeds call new or changed
    all_or_none: bool = True  # whether one of `urls` that fails stops the others


class Job(Struct, frozen=True, kw_only=True):
    """One site's indexing. It is plain data, so it can be sent to another machine."""

    source: str  # a URL without credentials, or a path
    more: tuple[str, ...] = ()  # further URLs in its scope, or further WARC files of its host
    base_url: str | None = None
    start: str | None = None
    crawl: CrawlSettings
    content: ContentSelectors
    listed: str | None = None  # the name of the entry of [[sites]] that it is, or lies within
    neighbours: tuple[Neighbour, ...] = ()
    given: Given = Given()  # what a later run needs to repeat this one
    only: HostPages | None = None
    refusal: str = ""  # why it cannot be run

    @property
    def is_url(self) -> bool:
        return _is_url(self.source)

    @property
    def name(self) -> str:
        """The source, as the workspace records it."""
        return _name(self.source)

    @property
    def more_names(self) -> tuple[str, ...]:
        return tuple(map(_name, self.more))

    @property
    def is_listed(self) -> bool:
        return self.listed == self.name

    def is_neighbour(self, site: SiteRecord) -> bool:
        """Whether `site` is that of another entry of [[sites]]."""
        return any(other.is_site(site) for other in self.neighbours)


def plan(
    sources: Sequence[str | Path],
    config: Config,
    base_url: str | None = None,
    start: str | None = None,
    crawl: Mapping[str, Any] = {},
) -> list[Job]:
    """A job for each site in `sources` or, without any, in `config`. The other arguments overrule `config`."""
    listed = [_beside_config(site, config) for site in config.table("sites", list[_Listed])]
    sites = [_as_listed(str(source), listed, config) for source in sources] or [(site, site) for site in listed]
    if not sites:
        raise CalaError(f"Name a URL, a folder or a WARC file, or list [[sites]] in {config.path}.")
    jobs: list[Job] = []
    for site, entry in sites:
        job = _job(replace(site, base_url=base_url or site.base_url, start=start or site.start), config, crawl)
        others = tuple(_neighbour(other) for other in listed if other is not entry)
        job = replace(job, listed=entry and _name(entry.source), neighbours=others, given=_given(job, crawl))
        if sources and (same := [number for number, earlier in enumerate(jobs) if _continues(earlier, job)]):
            jobs[same[0]] = replace(jobs[same[0]], more=(*jobs[same[0]].more, job.source))
        else:
            jobs.append(job)
    if len(jobs) > 1 and (base_url or start):
        raise CalaError("--base-url and --start describe one site; give each of several its own under [[sites]].")
    if len({origin(job.source) for job in jobs if job.is_url}) > 1 and _settings(crawl).has_credentials:
        raise CalaError("Credentials go to one origin only; give each of several sites its own under [[sites]].")
    return jobs


def inner_first(jobs: Sequence[Job]) -> list[Job]:
    """A site within another's folder goes before it, so that the outer one knows which pages to leave to it."""
    keys = [f"{page_key(job.base_url or job.source).rstrip('/')}/" for job in jobs]
    depths = [sum(key != other and key.startswith(other) for other in keys) for key in keys]
    return [job for _, job in sorted(zip(depths, jobs, strict=True), key=lambda pair: -pair[0])]


def crawl_settings(url: str, config: Config, crawl: Mapping[str, Any] = {}) -> CrawlSettings:
    """The settings that `cala index URL` would fetch with."""
    return with_secrets(plan([url], config, crawl=crawl)[0].crawl)


def content_for(site: SiteRecord, config: Config) -> ContentSelectors:
    """The selectors that `cala index` would read an indexed site with."""
    for entry in (_beside_config(listed, config) for listed in config.table("sites", list[_Listed])):
        if entry.content and _neighbour(entry).is_site(site):
            return entry.content
    return config.table("content", ContentSelectors)


def with_secrets(settings: CrawlSettings) -> CrawlSettings:
    """Fill in each `${NAME}` in credentials and the proxy from the environment."""

    def fill(text: str) -> str:
        try:
            return _VARIABLE.sub(lambda match: os.environ[match[1]], text)
        except KeyError as missing:
            raise CalaError(f"The environment variable {missing.args[0]} is not set.") from None

    return replace(
        settings,
        headers={name: fill(value) for name, value in settings.headers.items()},
        cookies={name: fill(value) for name, value in settings.cookies.items()},
        auth=settings.auth and fill(settings.auth),
        proxy=settings.proxy and fill(settings.proxy),
    )


def _neighbour(entry: _Listed) -> Neighbour:
    return Neighbour(_name(entry.source), entry.base_url and Scope.at(entry.base_url).key)


def _is_url(source: str) -> bool:
    return source.lower().startswith(("http://", "https://"))


def _name(source: str) -> str:
    if _is_url(source):
        return normalize(source) or ""
    return os.fsencode(Path(source).resolve()).decode(errors="replace")


def _beside_config(site: _Listed, config: Config) -> _Listed:
    source = site.source if _is_url(site.source) else str(config.path.parent / Path(site.source).expanduser())
    return replace(site, source=source, crawl=_files_beside_config(site.crawl, config))


def _files_beside_config(crawl: dict[str, Any], config: Config) -> dict[str, Any]:
    files = (name for name in _FILES if isinstance(crawl.get(name), str))
    return crawl | {name: str(config.path.parent / crawl[name]) for name in files}


def _as_listed(source: str, listed: list[_Listed], config: Config) -> tuple[_Listed, _Listed | None]:
    """A source that is listed, or is a part of a listed site, has that site's settings. Also returns the entry."""
    if not (url := _is_url(source) and normalize(source)):
        same = (site for site in listed if _name(site.source) == _name(source))
        return next(((site, site) for site in same), (_Listed(source), None))
    entries = {_name(site.source): site for site in listed if _is_url(site.source)}
    # `/docs` may turn out to be a folder, or a page of `/`. A folder that is written as one goes first.
    scopes = [(Scope(root), name) for name in entries for root in {name, name.partition("?")[0].rstrip("/") + "/"}]
    holding = [(scope, name) for scope, name in scopes if scope.own(url)]
    if not holding:
        return _on_a_further_host(source, url, entries.values(), config)
    scope, name = max(
        holding, key=lambda pair: (page_key(pair[1]) == page_key(url), len(pair[0].key), pair[1][-1] == "/")
    )
    site, has_password = entries[name], "@" in urlsplit(source).netloc
    if page_key(name) == page_key(url) and not has_password:
        return site, site
    url = scope.own(url) or url  # credentials go to the listed origin only
    below = Scope(url).root[len(scope.root) :]
    base_url = site.base_url and Scope.at(site.base_url).root + below
    if "@" in (authority := urlsplit(site.source).netloc):
        site = replace(site, crawl={**site.crawl, "auth": unquote(authority.rpartition("@")[0])})
    start = site.start if page_key(url) == page_key(scope.root) else None
    return replace(site, source=source if has_password else url, base_url=base_url, start=start), entries[name]


def _on_a_further_host(
    source: str, url: str, entries: Iterable[_Listed], config: Config
) -> tuple[_Listed, _Listed | None]:
    """It has the settings of the entry whose `hosts` take it in, less the credentials."""
    for entry in entries:
        crawl = _job(entry, config, {}).crawl.without_credentials()
        if Scope(_name(entry.source), crawl.host_patterns()).is_further(url):
            return _Listed(source, crawl=asdict(crawl), content=entry.content), entry
    return _Listed(source), None


def _job(site: _Listed, config: Config, overrides: Mapping[str, Any]) -> Job:
    common = config.table("crawl", CrawlSettings)
    if common.has_credentials:
        raise CalaError(f"{config.path}: credentials in [crawl] would go to every site; put them in [sites.crawl].")
    source, crawl = site.source, {**_files_beside_config(asdict(common), config), **site.crawl, **overrides}
    for table in ("headers", "cookies"):
        with suppress(TypeError):  # which `_settings` reports
            crawl[table] = {**getattr(common, table), **site.crawl.get(table, {}), **overrides.get(table, {})}
    if _is_url(source):
        if not (source := normalize(site.source) or ""):
            raise CalaError(f"{site.source.rpartition('@')[2]} is not a valid address.")
        if "@" in (authority := urlsplit(site.source).netloc):
            crawl["auth"] = unquote(authority.rpartition("@")[0])
    content = site.content or config.table("content", ContentSelectors)
    return Job(source=source, base_url=site.base_url, start=site.start, crawl=_settings(crawl), content=content)


def _given(job: Job, overrides: Mapping[str, Any]) -> Given:
    crawl = asdict(job.crawl.without_credentials())
    crawl |= {name: str(Path(crawl[name]).absolute()) for name in _FILES if crawl[name]}
    # A proxy's address may hold a password.
    kept = {name: crawl[name] for name in overrides if name != "proxy" or "@" not in (crawl[name] or "")}
    return Given(base_url=job.base_url, start=job.start, crawl=kept)


def _settings(values: Mapping[str, Any]) -> CrawlSettings:
    try:
        return msgspec.convert(values, CrawlSettings)
    except msgspec.ValidationError as error:
        raise CalaError(f"A crawl setting is wrong: {error}.") from error


def _continues(job: Job, other: Job) -> bool:
    """Whether `other` only brings more of `job`'s site."""
    if job.listed != other.listed:
        return False
    if job.is_url or other.is_url:
        return job.is_url and other.is_url and Scope(job.source).own(other.source) is not None
    if not (Path(job.source).is_file() and Path(other.source).is_file()):
        return False
    from indexer.sources.warc import Warc

    try:
        first, second = (Warc([Path(each.source)]).scope for each in (job, other))
        return first.key == second.key or bool(matching(job.crawl.host_patterns(), second.root))
    except CalaError:
        return True  # a part without pages adds redirects at most; a damaged one must keep the whole from being indexed

"""A crawl's first request: where the start URL leads sets the scope."""

from collections.abc import Callable

from msgspec import Struct

from cala_core.errors import CalaError
from cala_core.urls import origin
from indexer.extraction.file_types import is_page
from indexer.sources.http.fetcher import Fetcher, Response
from indexer.sources.http.hosts import is_same_site
from indexer.sources.limits import MAX_REDIRECTS
from indexer.sources.scope import Scope
from indexer.workspace.records import StoredCopy


class Landing(Struct):
    scope: Scope
    response: Response  # of the start page
    conditions: dict[str, str]  # that it was asked for with
    redirects: dict[str, str]


def conditions(copy: StoredCopy | None) -> dict[str, str]:
    """The headers that let a server answer that `copy` is still good."""
    headers = {"If-None-Match": copy.etag, "If-Modified-Since": copy.modified} if copy else {}
    return {name: value for name, value in headers.items() if value}


def land(fetcher: Fetcher, recall: Callable[[str], StoredCopy | None], *, private: bool) -> Landing:
    url = fetcher.url
    redirects: dict[str, str] = {}
    for _ in range(MAX_REDIRECTS + 1):
        asked = conditions(recall(url))
        response = fetcher.request(url, headers=asked, wanted=is_page)
        if not (target := response.location):
            _check(response, fetcher.url, private=private)
            return Landing(_scope(fetcher.url, url, private=private), response, asked, redirects)
        if not is_same_site(target, fetcher.url):
            raise CalaError(
                f"{fetcher.url} redirects to another site, {origin(target)}: "
                "index that address if the site has moved, or give credentials if that is a login."
            )
        redirects[url] = target
        url = target
    raise CalaError(f"{fetcher.url} redirects more than {MAX_REDIRECTS} times.")


def _check(response: Response, given: str, *, private: bool) -> None:
    url, status = response.url, response.status
    if status in (401, 403):
        if not private:
            cure = "give credentials with --auth, --header or --cookie"
        elif origin(url) != origin(given):
            cure = f"the credentials are for {origin(given)} alone, so start from {url}"
        else:
            cure = "the credentials were refused"
        raise CalaError(f"{url} answers {status}: {cure}.")
    if status not in (200, 304):
        raise CalaError(f"{url} answers {status}, so there is no page to start from.")
    if status == 200 and not is_page(response.content_type):
        raise CalaError(f"{url} is not an HTML page.")


def _scope(given: str, landed: str, *, private: bool) -> Scope:
    """The folder that was asked for, on the host that answered; failing that, the folder that it moved to."""
    asked = origin(landed) + given[len(origin(given)) :].partition("?")[0]
    if landed.startswith(f"{asked}/"):
        return Scope(f"{asked}/")
    if Scope(asked).own(landed.partition("?")[0]):
        return Scope(asked)
    if private:
        raise CalaError(f"{given} redirects to {landed.partition('?')[0]}: if that is a login, renew the credentials.")
    return Scope(landed)

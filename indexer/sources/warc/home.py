"""Which page of a recording is the site's home page. It is often, but not always, the first one recorded."""

from collections import Counter
from collections.abc import Iterable, Sequence

from cala_core.model.page import Page
from cala_core.urls import folder_keys, host_key, origin, page_key, path_key
from indexer.extraction.file_types import is_html
from indexer.sources.crawl.soft_404 import is_error_title
from indexer.sources.fetch_log import end_of
from indexer.sources.warc.captures import Capture

_FEWEST_VOTES = 3


def site_pages(captures: Sequence[Capture]) -> list[str]:
    """The HTML pages of the host that was recorded, less error pages.

    That is the first page's host, unless that lacks a root page and a larger one has it: then the first page was
    something met on the way, such as a consent form.
    """
    html = [capture for capture in captures if capture.body is not None and is_html(capture.content_type)]
    typed = [capture for capture in html if capture.content_type] or html
    urls = [capture.url for capture in typed if not is_error_title(capture.title)]
    if not urls:
        return []
    sizes, host = Counter(map(host_key, urls)), host_key(urls[0])
    rooted = [host_key(url) for url in urls if path_key(url) == "/"]
    if host not in rooted:
        host = max([host, *rooted], key=sizes.__getitem__)
    return [url for url in urls if host_key(url) == host]


def top_page(pages: Sequence[str], captures: Sequence[Capture]) -> str | None:
    """The page at the root of the host, or where that redirects to, or at the top of a folder that holds most pages."""
    redirects = {capture.url: capture.location for capture in captures if capture.location}
    known = set(pages)
    in_folder = Counter(folder for url in pages for folder in folder_keys(url))
    for url in sorted((*pages, *redirects), key=lambda url: (len(path_key(url)), url not in known, len(url))):
        if 2 * in_folder[page_key(url).rstrip("/")] > len(pages) and (end := end_of(redirects, url)) in known:
            return end
    return None


def likeliest_home(pages: Iterable[Page]) -> str | None:
    """The page that most pages link to first, as from a logo; failing that, the first one that has links."""
    first_links, urls = {}, {}
    for page in pages:
        urls[page_key(page.url)] = page.url
        own = (link.url for link in page.links() if origin(link.url) == origin(page.url))
        if link := next(own, None):
            first_links[page.url] = page_key(link)
    for key, votes in Counter(first_links.values()).most_common(1):
        if key in urls and votes >= _FEWEST_VOTES and 2 * votes > len(urls):
            return urls[key]
    return next(iter(first_links), None)

"""Each page's own picture. A logo, a banner or a stand-in gives itself away by being on many pages."""

from collections.abc import Sequence

from cala_core.extract.pictures import is_furniture
from cala_core.model.page import Page
from cala_core.site.lines import pages_showing
from cala_core.urls import host_key, origin

_MOST_PAGES_FOR_A_PICTURE = 3
_MOST_OF_A_SMALL_SITE = 0.5


def page_images(pages: Sequence[Page]) -> dict[str, str]:
    """By URL. Only pictures on the site's own hosts count, so that a search tells nobody else of its visitor."""
    origins = {host_key(page.url): origin(page.url) for page in reversed(pages)}
    counts = pages_showing((page, map(_file, _candidates(page))) for page in pages)
    most = max(1, min(_MOST_PAGES_FOR_A_PICTURE, _MOST_OF_A_SMALL_SITE * len(pages)))
    counts[_file(pages[0].metadata.image)] += len(pages)  # the home page's pictures are the whole site's
    images = {}
    for page in pages[1:]:
        own = (url for url in _candidates(page) if counts[_file(url)] <= most and host_key(url) in origins)
        if url := next(own, None):
            images[page.url] = origins[host_key(url)] + url.removeprefix(origin(url))
    return images


def _candidates(page: Page) -> list[str]:
    declared = "" if is_furniture(page.metadata.image) else page.metadata.image
    return list(filter(None, (declared, *(picture.url for picture in page.pictures))))


def _file(url: str) -> str:
    return url.removeprefix(origin(url))

"""Pages that say "not found" with status 200."""

import re

from cala_core.model.page import Page
from cala_core.urls import page_key
from indexer.sources.crawl.traps import url_words, words

PROBE = "cala-checks-how-a-missing-page-is-answered"
ABOUT_ERRORS = re.compile(r"404|not.?found|error", re.IGNORECASE)
_TITLE = re.compile(
    r"(?:^| [|–—·-] )"  # a whole part of the title, beside the site's name
    r"(?:(?:error )?404\W{0,3}(?:error|(?:page |file )?not found)?|page not found(?:\W{0,3}404)?|^not found)"
    r"\W?(?:$| [|–—·-] )",
    re.IGNORECASE,
)
_ECHO = 1000  # characters by which two answers may differ in length, since they quote their URLs


def is_error_title(title: str) -> bool:
    return bool(_TITLE.search(title))


def is_titled_missing(url: str, title: str) -> bool:
    """A page about errors, such as `/http/404`, may have such a title by right."""
    return is_error_title(title) and not ABOUT_ERRORS.search(url)


class Soft404:
    """Knows them by their title, or by their likeness to the answer for a URL that cannot exist."""

    def __init__(self, home: Page, probe: Page | None = None, error_url: str | None = None) -> None:
        self._home = home
        self._probe = None if probe is None or probe.needs_script else probe
        self._error_url = error_url  # where the probe was redirected to
        self._shows_home = self._probe is not None and _alike(self._probe, home)

    def matches(self, page: Page) -> bool:
        return not page.is_file and self._looks_missing(page) and page_key(page.url) != page_key(self._home.url)

    def _looks_missing(self, page: Page) -> bool:
        if page.url == self._error_url or is_titled_missing(page.url, page.title):
            return True
        if self._probe is None:
            return False
        return page.text == self._probe.text if self._shows_home else _alike(page, self._probe)


def _alike(page: Page, other: Page) -> bool:
    if abs(len(page.text) - len(other.text)) > _ECHO:
        return False
    echoed = url_words(page.url) | url_words(other.url)

    def wording(text: str) -> list[str]:
        return [word for word in words(text) if word.isalpha() and word not in echoed]

    return wording(page.title) == wording(other.title) and wording(page.text) == wording(other.text)

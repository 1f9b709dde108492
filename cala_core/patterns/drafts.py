"""A class in the making."""

from collections.abc import Sequence
from functools import cached_property

from cala_core.patterns.evidence import Fetched, SeenUrl, spread
from cala_core.patterns.layouts import Layout

_SAMPLE = 40  # pages, to know a draft's layout


class Draft:
    """`template` and `listed` are as `template` and `pages` of a `UrlClass`."""

    def __init__(
        self, patterns: Sequence[str], urls: Sequence[SeenUrl], template: str = "", listed: Sequence[Fetched] = ()
    ) -> None:
        self.patterns, self.urls, self.template, self.listed = tuple(patterns), urls, template, listed
        self.pages = list(dict.fromkeys(url.page for url in urls if url.page))

    @cached_property
    def layout(self) -> Layout:
        return Layout(page.parts for page in spread(self.pages, _SAMPLE))

"""Splits a class whose URLs look alike, but whose pages are of several kinds."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache

from cala_core.patterns.drafts import Draft
from cala_core.patterns.evidence import Fetched, grouped, spread
from cala_core.patterns.layouts import LINKED_FROM, Layout, Parts, layouts_among
from cala_core.patterns.naming import template_name
from cala_core.patterns.shapes import stem_and_extension, type_of
from cala_core.patterns.syntax import compose

_SAMPLE = 200  # pages of a class, among which its layouts are sought
_FEWEST_IN_FOLDER = 10  # pages, for a folder to be a collection
_FEWEST_DIFFERENCES = 5  # fewer parts may be no more than a section's own menu

_PAGER = re.compile(r"pag(?:er|ed|ing|ina)|page[-_]?(?:nav|num)", re.IGNORECASE)
_NUMBERED_ID = re.compile(r"(#[^\s.#:0-9]*)[0-9]+")


def by_folder(draft: Draft, site_wide: Parts) -> Iterator[Draft]:
    """Give a pattern to each collection in a tree of pages, such as `/about/newsletters/{slug}` within `/{path}`."""
    rest = []
    for folder, urls in grouped(draft.urls, lambda url: url.segments[:-1]).items():
        if folder and len(urls) >= _FEWEST_IN_FOLDER and not any(map(type_of, folder)):
            extension = stem_and_extension(urls[0].segments[-1])[1]
            collection = Draft([compose((*folder, f"{{slug}}{extension}"))], urls)
            if len(collection.pages) >= _FEWEST_IN_FOLDER and _stands_out(collection.layout, draft.layout, site_wide):
                yield collection
                continue
        rest += urls
    yield Draft(draft.patterns, rest)


def _stands_out(folder: Layout, whole: Layout, site_wide: Parts) -> bool:
    return folder.differences(whole) >= max(_FEWEST_DIFFERENCES, len(folder.shared(whole) - site_wide) / 2)


def by_template(draft: Draft, site_wide: Parts) -> Iterator[Draft]:
    """Part the products at `/tea-pot` from the categories at `/kitchen`. The commonest kind keeps the patterns."""
    places: defaultdict[Fetched | None, list[str]] = defaultdict(list)
    for url in draft.urls:
        places[url.page] += url.labels

    def parts_of(page: Fetched) -> Parts:
        parts = (page.read_parts() - site_wide).union(LINKED_FROM + place for place in places[page])
        return Parts(filter(None, map(_as_evidence, parts)))

    commonest, *others = layouts = layouts_among([parts_of(page) for page in spread(draft.pages, _SAMPLE)])
    if not others:
        yield draft
        return
    nearest = {page: _nearest(layouts, parts_of(page)) for page in draft.pages}
    members = grouped(draft.urls, lambda url: nearest[url.page] if url.page else commonest)
    taken = {""}
    for layout in layouts:
        taken.add(name := "" if layout is commonest else template_name(layout.own_parts(commonest), taken))
        pages = [page for page in draft.pages if nearest[page] is layout]
        yield Draft(draft.patterns, members.get(layout, []), name, pages)


def _nearest(layouts: list[Layout], page: Parts) -> Layout:
    return min(layouts, key=lambda layout: layout.distance(page))


@lru_cache(maxsize=4096)
def _as_evidence(part: str) -> str:
    """A long list has a pager and a short one has none. `#book-314` and `#book-466` are one element in two books."""
    return "" if _PAGER.search(part) else _NUMBERED_ID.sub(r"\1", part)

"""Joins classes whose URLs differ, but whose pages are of one kind.

A shared template alone proves nothing: tags and authors have one, and so may news and events. The less two patterns
have in common, the more of the template must be special to their pages.
"""

from collections import Counter
from itertools import chain, takewhile

from cala_core.patterns.drafts import Draft
from cala_core.patterns.evidence import Sightings, Traits, spread
from cala_core.patterns.layouts import Parts
from cala_core.patterns.shapes import LANGUAGE, NAMESPACE
from cala_core.patterns.syntax import parts

# Parts that two classes must share, and that most other classes lack:
_FEW_PARTS = 2  # where their patterns are nearly the same,
_SOME_PARTS = 4  # where they lie in one section,
_MANY_PARTS = 12  # and where they have nothing in common.
_TOLERANCE = 1 / 4  # differences for each shared part
_TOLERANCE_IN_SUBSECTION = 1 / 2
_FEWEST_PAGES = 5  # with fewer, what they all have may be chance
_MOUNT_SHARE = 0.8  # a folder with this share of the pages is where the site is mounted, and no section of it
_LIST_SAMPLE = 10


def join(drafts: list[Draft], urls: Sightings, site_wide: Parts) -> list[Draft]:
    """Each joins the largest class of its kind. No likeness is passed on through a third."""
    judge = _Judge(drafts, urls, site_wide)
    kinds: dict[Draft, list[Draft]] = {}
    for draft in sorted(drafts, key=lambda draft: -len(draft.pages)):
        largest = next((other for other in kinds if judge.are_one_kind(other, draft)), draft)
        kinds.setdefault(largest, []).append(draft)
    return list(map(_as_one, kinds.values()))


def _as_one(drafts: list[Draft]) -> Draft:
    with_patterns = [draft for draft in drafts if not draft.template] or drafts[:1]
    return Draft(
        [pattern for draft in with_patterns for pattern in draft.patterns],
        [url for draft in drafts for url in draft.urls],
        with_patterns[0].template,
        [page for draft in drafts for page in draft.listed],
    )


class _Judge:
    def __init__(self, drafts: list[Draft], urls: Sightings, site_wide: Parts) -> None:
        self._site_wide = site_wide
        users = Counter(chain.from_iterable(draft.layout.usual for draft in drafts))
        self._common = {part for part, count in users.items() if count > len(drafts) / 2}
        self._routes = {draft: parts(draft.patterns[0])[0] for draft in drafts}
        self._draft_of = {url.url: draft for draft in drafts for url in draft.urls}
        self._page_at = {url.segments: url.page for url in urls if url.page and not url.query}
        self._pages_in = Counter(path[:end] for path in self._page_at for end in range(len(path) + 1))

    def are_one_kind(self, large: Draft, small: Draft) -> bool:
        ours, theirs = self._routes[large], self._routes[small]
        shared = large.layout.shared(small.layout) - self._site_wide
        if len(shared) < _FEW_PARTS or large.patterns == small.patterns or not _may_be_one_route(ours, theirs):
            return False
        if small.template and _noun(ours) and _noun(theirs) and _noun(ours) != _noun(theirs):
            return False  # some pages of /tags/{slug} may look like those of /category/{slug}, and are still tags
        is_sure = len(small.pages) >= _FEWEST_PAGES
        differences = large.layout.differences(small.layout) if is_sure else len(large.layout.own_parts(small.layout))
        special, sections = len(shared - self._common), self._shared_sections(ours, theirs)
        if differences > len(shared) * (_TOLERANCE_IN_SUBSECTION if sections > 1 else _TOLERANCE):
            return False
        if self._is_list(large) or self._is_list(small):
            return sections > 0 and (self._lies_in_its_like(large) or self._lies_in_its_like(small))
        if not all(route and "{" in route[-1] for route in (ours, theirs)):  # a page with a pattern to itself
            return sections > 0 and special >= _MANY_PARTS
        if sections > 1:  # /about/staff/maths/{slug} and /about/staff/arts/{slug}
            return True
        is_variant = ours[:-1] == theirs[:-1] and len(small.pages) <= len(large.pages) / 2  # /{slug}, /top-{number}
        if is_variant or _noun(ours) & _noun(theirs):
            return special >= _FEW_PARTS
        if sections:  # /docs/basics/{slug} and /docs/advanced/{slug}
            return special >= _SOME_PARTS
        return special >= _MANY_PARTS and Traits(small.urls).mingle_with(Traits(large.urls))

    def _shared_sections(self, ours: list[str], theirs: list[str]) -> int:
        """How many folders both routes lie in. Languages and the site's own folder don't count."""
        pairs = zip(ours[:-1], theirs[:-1], strict=False)
        folders = tuple(one for one, _ in takewhile(lambda pair: pair[0] == pair[1], pairs))
        most = _MOUNT_SHARE * self._pages_in[()]
        return sum(
            "{" not in name and not LANGUAGE.fullmatch(name) and self._pages_in[folders[:end]] < most
            for end, name in enumerate(folders, 1)
        )

    def _is_list(self, draft: Draft) -> bool:
        """Whether most of its pages mainly link to a larger class with another template, as tags do to posts."""

        def is_listed(other: Draft) -> bool:
            return len(other.pages) > len(draft.pages) and bool(other.layout.own_parts(draft.layout))

        sample = spread(draft.pages, _LIST_SAMPLE)
        linked = ([self._draft_of[url] for url in page.own_links() if url in self._draft_of] for page in sample)
        return sum(sum(map(is_listed, drafts)) > len(drafts) / 2 for drafts in linked) > len(sample) / 2

    def _lies_in_its_like(self, draft: Draft) -> bool:
        """Whether its folder is a page like its own, as a category is to its subcategories."""
        folder = self._page_at.get(draft.urls[0].segments[:-1])
        return bool(folder and draft.layout.distance(folder.parts) <= len(draft.layout.usual - self._site_wide) / 2)


def _may_be_one_route(ours: list[str], theirs: list[str]) -> bool:
    """`/{slug}/reviews` and `/Talk:{slug}` are never `/{slug}`, whatever their pages look like."""
    if any(map(NAMESPACE.match, ours + theirs)):
        return False
    return _actions(ours) == _actions(theirs) or bool(_noun(ours) & _noun(theirs))


def _actions(route: list[str]) -> list[tuple[int, str]]:
    """The words that follow a value, each with its distance from the end."""
    first_value = next((at for at, segment in enumerate(route) if "{" in segment), len(route))
    return [(len(route) - at, word) for at, word in enumerate(route) if at > first_value and "{" not in word]


def _noun(route: list[str]) -> set[str]:
    """The word before the last value, if there is one: `products` in `/sale/products/{slug}`."""
    return {word for word in route[-2:-1] if "{" not in word and "{" in route[-1]}

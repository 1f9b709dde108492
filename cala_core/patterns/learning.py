"""Learning a site's URL classes: from a whole crawl, or from hubs alone."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence

from msgspec.structs import replace

from cala_core.page import Page
from cala_core.patterns import approaches
from cala_core.patterns.builder import build
from cala_core.patterns.classes import UrlClass, UrlClasses
from cala_core.patterns.classifier import Classifier
from cala_core.patterns.evidence import HUBS, Sighting, gather, grouped, host_of, spread
from cala_core.patterns.naming import suggest_name
from cala_core.patterns.own import OwnClasses, overlay
from cala_core.patterns.paging import strip_paging
from cala_core.patterns.places import Places
from cala_core.patterns.relationships import relationships
from cala_core.site import Site

_EXAMPLES = 3


def learn_classes(site: Site, own: OwnClasses = {}) -> UrlClasses:
    """Learn from every page of a site, and from the URLs that they link to."""

    def page_at(url: str) -> Page | None:
        number = site.number(url)
        return None if number is None else site.pages[number]

    learnt = _Learnt(site.pages, page_at, own)
    return learnt.described(approaches.from_links(site.link_graph, learnt.class_of))


def learn_from_hubs(start: Page, hubs: Sequence[Page], own: OwnClasses = {}) -> UrlClasses:
    """Learn from the links of result or list pages, none of which need have been followed."""
    pages = {page.url: page for page in (start, *hubs)}
    learnt = _Learnt([start, *hubs], pages.get, own)
    searched = [learnt.class_of.get(hub.url) for hub in hubs]
    search = searched[0] if len(set(searched)) == 1 else None
    return learnt.described(approaches.from_hubs(learnt.members, search))


class _Learnt:
    def __init__(self, pages: Sequence[Page], page_at: Callable[[str], Page | None], own: OwnClasses) -> None:
        self._pages, self._own = pages, own
        self._places = Places(spread(pages, HUBS))
        urls = gather(pages, page_at, self._places)
        paging = strip_paging(urls)
        kinds, preferred = overlay(build(urls, next(url for url in urls if url.url == pages[0].url)), own)

        # Members are what the classifier finds, so that sizes and examples cannot disagree with it.
        drafts = (*(UrlClass("", tuple(kind)) for kind in kinds), *(UrlClass(name, tuple(own[name])) for name in own))
        numbered = tuple(replace(draft, name=str(number)) for number, draft in enumerate(drafts))
        self._site = UrlClasses(host_of(pages[0].url), numbered, paging, preferred)
        classify = Classifier(self._site)
        found = grouped(urls, lambda url: classify(url.url))

        self.members: dict[str, list[Sighting]] = {}
        self._patterns: dict[str, tuple[str, ...]] = {}
        taken = set(own)
        # Names go to short patterns first, not to large classes, so that they stay as the site grows.
        for number, draft in sorted(enumerate(drafts), key=lambda pair: _naming_order(pair[1].patterns[0])):
            if (members := found.get(str(number), [])) or draft.name:
                taken.add(name := draft.name or suggest_name(draft.patterns[0], taken))
                self.members[name], self._patterns[name] = members, draft.patterns
        self.class_of = {url.url: name for name, members in self.members.items() for url in members}

    def described(self, reached_from: Mapping[str, set[str]]) -> UrlClasses:
        classes = [
            UrlClass(name, self._patterns[name], len(urls), _examples(urls), tuple(sorted(reached_from.get(name, ()))))
            for name, urls in self.members.items()
        ]
        pages = defaultdict(list)
        for page in self._pages:
            if name := self.class_of.get(page.url):
                pages[name].append(page)
        return replace(
            self._site,
            classes=tuple(sorted(classes, key=lambda entry: -entry.size)),
            relationships=tuple(relationships(pages, self.class_of, self._places)),
        )


def _naming_order(pattern: str) -> tuple[bool, int, str]:
    return "{" not in pattern and "?" not in pattern, len(pattern), pattern


def _examples(urls: list[Sighting]) -> tuple[str, ...]:
    """Plain URLs of fetched pages, where there are such."""
    ranked = grouped(urls, lambda url: (not url.page, url.paged, len(url.query)))
    return tuple(url.url for url in spread(ranked[min(ranked)], _EXAMPLES)) if urls else ()

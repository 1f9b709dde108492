"""Learning a site's URL classes: from a whole crawl, or from hubs alone."""

from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from cala_core.model.page import Page
from cala_core.patterns import approaches
from cala_core.patterns.builder import build
from cala_core.patterns.classes import UrlClass, UrlClasses
from cala_core.patterns.classifier import Classifier
from cala_core.patterns.endings import mark_actions, strip_paging
from cala_core.patterns.evidence import Branches, SeenUrl, gather, grouped, host_of, spread
from cala_core.patterns.naming import suggest_name
from cala_core.patterns.own import OwnClasses, overlay
from cala_core.patterns.relationships import relationships
from cala_core.site import Site

_EXAMPLES = 3


def learn_classes(site: Site, own: Mapping[str, Sequence[str]] = {}) -> UrlClasses:
    """Learn from every page of a site, and from the URLs that they link to."""
    learnt = _Learnt(site, own)
    return learnt.described(approaches.from_links(site.link_graph, learnt.class_of))


def learn_from_hubs(start: Page, hubs: Sequence[Page], own: Mapping[str, Sequence[str]] = {}) -> UrlClasses:
    """Learn from the links of result or list pages, none of which need have been followed."""
    learnt = _Learnt(Site([start, *hubs], aliases=[]), own)
    return learnt.described(approaches.from_hubs(learnt.members))


class _Learnt:
    def __init__(self, site: Site, own: OwnClasses) -> None:
        self._site, self._own = site, own
        urls = gather(site)
        paging = strip_paging(urls)
        mark_actions(urls)
        kinds, preferred = overlay(build(urls), own)

        # Until it has a name, a class goes by its first pattern. Its members are what the classifier finds, so that
        # sizes and examples cannot disagree with it.
        drafts = {patterns[0]: tuple(patterns) for patterns in (*kinds, *own.values())}
        unnamed = tuple(UrlClass(first, patterns) for first, patterns in drafts.items())
        self._draft = UrlClasses(host_of(urls[0].url), unnamed, paging, preferred)
        classify = Classifier(self._draft)
        found = grouped(urls, lambda url: classify(url.url) or "")

        names = {name: patterns[0] for name, patterns in own.items()}
        learnt = [patterns[0] for patterns in kinds if patterns[0] in found]
        # `/books/{number}` has the first claim to the name `books`, before the list at `/books`.
        for first in sorted(learnt, key=lambda first: ("{" not in first.rpartition("/")[2], -len(found[first]))):
            names[suggest_name(first, names)] = first
        self._patterns = {name: drafts[first] for name, first in names.items()}
        self.members: Branches = {name: found.get(first, []) for name, first in names.items()}
        self.class_of = {url.url: name for name, members in self.members.items() for url in members}

    def described(self, reached_from: Mapping[str, set[str]]) -> UrlClasses:
        classes = [
            UrlClass(
                name,
                self._patterns[name],
                size=len(urls),
                examples=_examples(urls),
                reached_from=tuple(sorted(reached_from.get(name, ()))),
                named_by_owner=name in self._own,
            )
            for name, urls in self.members.items()
        ]
        return replace(
            self._draft,
            classes=tuple(sorted(classes, key=lambda entry: -entry.size)),
            relationships=tuple(relationships(self._site, self.class_of)),
        )


def _examples(urls: list[SeenUrl]) -> tuple[str, ...]:
    """Plain URLs of fetched pages, where there are such."""
    ranked = grouped(urls, lambda url: (not url.page, url.paged, len(url.query)))
    return tuple(url.url for url in spread(ranked[min(ranked)], _EXAMPLES)) if urls else ()

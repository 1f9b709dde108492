"""Learning a site's URL classes: from a whole crawl, or from hubs alone."""

from collections.abc import Collection, Mapping, Sequence

from msgspec.structs import replace

from cala_core.model.page import Page
from cala_core.patterns import approaches
from cala_core.patterns.builder import build
from cala_core.patterns.classes import UrlClass, UrlClasses
from cala_core.patterns.classifier import Classifier
from cala_core.patterns.drafts import Draft
from cala_core.patterns.endings import mark_actions, strip_paging
from cala_core.patterns.evidence import Branches, SeenUrl, Sightings, gather, grouped, host_of, spread
from cala_core.patterns.joining import join
from cala_core.patterns.layouts import Parts
from cala_core.patterns.naming import suggest_name
from cala_core.patterns.own import OwnClasses, overlay
from cala_core.patterns.relationships import relationships
from cala_core.patterns.splitting import by_folder, by_template
from cala_core.site import Site
from cala_core.urls import path_key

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
        self._site = site
        urls = gather(site)
        paging = strip_paging(urls)
        mark_actions(urls)
        kinds, preferred = overlay(build(urls), own)
        self._frame = UrlClasses(host_of(urls[0].url), (), paging, preferred)
        given = [UrlClass(name, tuple(patterns), named_by_owner=True) for name, patterns in own.items()]

        by_url = [UrlClass("", tuple(patterns)) for patterns in kinds]
        found = self._members([*by_url, *given], urls)
        drafts = [Draft(entry.patterns, found[entry.key]) for entry in by_url if entry.key in found]
        learnt = list(map(_unnamed_class, _corrected(drafts, urls, preferred)))

        # Members are what the classifier finds, so that sizes and examples cannot disagree with it.
        found = self._members([*learnt, *given], urls)
        self._classes = {entry.name: entry for entry in given}
        # `/books/{number}` has the first claim to the name `books`, before the list at `/books`.
        for entry in sorted(
            (entry for entry in learnt if entry.key in found),
            key=lambda entry: ("{" not in entry.patterns[0].rpartition("/")[2], -len(found[entry.key])),
        ):
            name = suggest_name(entry.patterns[0], self._classes, entry.template)
            self._classes[name] = replace(entry, name=name)
        self.members: Branches = {name: found.get(entry.key, []) for name, entry in self._classes.items()}
        self.class_of = {url.url: name for name, members in self.members.items() for url in members}

    def described(self, reached_from: Mapping[str, set[str]]) -> UrlClasses:
        classes = [
            replace(
                self._classes[name],
                size=len(urls),
                examples=_examples(urls),
                reached_from=tuple(sorted(reached_from.get(name, ()))),
            )
            for name, urls in self.members.items()
        ]
        return replace(
            self._frame,
            classes=tuple(sorted(classes, key=lambda entry: -entry.size)),
            relationships=tuple(relationships(self._site, self.class_of)),
        )

    def _members(self, classes: list[UrlClass], urls: Sightings) -> Branches:
        """By the key of their class."""
        classify = Classifier(replace(self._frame, classes=tuple(classes)))
        return grouped(urls, lambda url: classify(url.url) or "")


def _corrected(drafts: list[Draft], urls: Sightings, preferred: Collection[str]) -> list[Draft]:
    """Split and join what the URLs suggest, by the pages that were fetched. A query's action is taken at its word."""
    site_wide = urls[0].page.parts if urls[0].page else Parts()
    with_query = [pattern for draft in drafts for pattern in draft.patterns if "?" in pattern]
    # A folder's pattern would take the URLs of `/{path}?action=edit` too, and would lose to a preferred one.
    whole = {*preferred, *(pattern.partition("?")[0] for pattern in with_query)}
    left, split = [], []
    for draft in drafts:
        if not draft.pages or not set(draft.patterns).isdisjoint(with_query):
            left.append(draft)
        elif "{" not in draft.patterns[0]:
            split.append(draft)
        else:
            for part in by_folder(draft, site_wide) if whole.isdisjoint(draft.patterns) else [draft]:
                split += by_template(part, site_wide)
    return left + join(split, urls, site_wide)


def _unnamed_class(draft: Draft) -> UrlClass:
    pages = {path_key(url) for page in draft.listed for url in page.urls}
    return UrlClass("", draft.patterns, template=draft.template, pages=tuple(sorted(pages)))


def _examples(urls: list[SeenUrl]) -> tuple[str, ...]:
    """Plain URLs of fetched pages, where there are such."""
    ranked = grouped(urls, lambda url: (not url.page, url.paged, len(url.query)))
    return tuple(url.url for url in spread(ranked[min(ranked)], _EXAMPLES)) if urls else ()

"""All that is derived from a site's pages: its tree, its URL classes, and each page's facts and own content."""

from collections.abc import Iterator
from itertools import chain

from msgspec.structs import replace

from cala_core.extract.selectors import ContentSelectors
from cala_core.facts import add_facts
from cala_core.mining import mine
from cala_core.model.mined_site import MinedSite
from cala_core.overrides.applying import ShownDocuments, overrule
from cala_core.overrides.unmet import NO_SUCH_READING, NO_SUCH_URL, Unmet
from cala_core.patterns.classes import UrlClass, UrlClasses
from cala_core.patterns.classifier import Classifier
from cala_core.patterns.evidence import gather
from cala_core.patterns.learning import learn_classes
from cala_core.site import Site
from cala_core.site.content import Documents
from indexer.pipeline.version import SiteVersion


def mine_site(site: Site, version: SiteVersion) -> MinedSite:
    given = version.classes
    classes = UrlClasses.from_json(given) if given else learn_classes(site, version.decisions.classes)
    verdicts = version.decisions.overrides.readings.get(version.record.key, {})
    tree, roles, readings = mine(site, verdicts, Classifier(classes))
    add_facts(site, tree, classes)
    tree = overrule(tree, version.decisions.overrides, version.decisions.imported)
    unmet = [Unmet("readings", name, NO_SUCH_READING) for name in verdicts if name not in readings]
    unmet += (Unmet("classes", pattern, NO_SUCH_URL) for pattern in _unused_patterns(site, classes))
    documents, name = (
        ShownDocuments(Documents(site, roles), tree),
        version.decisions.content.site_name or str(site.name),
    )
    unmatched = _unmatched(site, version.decisions.content)
    return MinedSite(
        version.record.key, tree, site.link_graph, classes, documents, version.is_private, name, unmatched, tuple(unmet)
    )


def _unused_patterns(site: Site, classes: UrlClasses) -> Iterator[str]:
    """The owner's that match neither a page nor a URL that one links to."""

    def linked() -> Iterator[str]:
        yield from (seen.url for seen in gather(site))

    for pattern in (pattern for entry in classes.classes if entry.named_by_owner for pattern in entry.patterns):
        matches = Classifier(replace(classes, classes=(UrlClass(pattern, (pattern,)),), preferred=()))
        if not any(map(matches, chain(site.link_graph.urls, linked()))):
            yield pattern


def _unmatched(site: Site, selectors: ContentSelectors) -> tuple[str, ...]:
    return tuple(
        f'{meaning} = "{selector}"'
        for meaning, selector in selectors.given.items()
        if not any(meaning.marks(block.path) for page in site.pages for block in page.blocks)
    )

"""All that is derived from a site's pages: its tree, its URL classes, and each page's facts and own content."""

from cala_core.extract.selectors import ContentSelectors
from cala_core.facts import add_facts
from cala_core.mining import mine
from cala_core.model.mined_site import MinedSite
from cala_core.patterns.classes import UrlClasses
from cala_core.patterns.classifier import Classifier
from cala_core.patterns.learning import learn_classes
from cala_core.site import Site
from cala_core.site.content import Documents
from indexer.pipeline.version import SiteVersion


def mine_site(site: Site, version: SiteVersion) -> MinedSite:
    given = version.classes
    classes = UrlClasses.from_json(given) if given else learn_classes(site, version.decisions.classes)
    tree, roles = mine(site, version.decisions.pins, Classifier(classes))
    add_facts(site, tree, classes)
    documents, name = Documents(site, roles), version.decisions.content.site_name or str(site.name)
    unmatched = _unmatched(site, version.decisions.content)
    return MinedSite(version.record.key, tree, site.link_graph, classes, documents, version.is_private, name, unmatched)


def _unmatched(site: Site, selectors: ContentSelectors) -> tuple[str, ...]:
    return tuple(
        f'{meaning} = "{selector}"'
        for meaning, selector in selectors.given.items()
        if not any(meaning.marks(block.path) for page in site.pages for block in page.blocks)
    )

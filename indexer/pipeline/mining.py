"""All that is derived from a site's pages: its tree, its URL classes, and each page's facts and own content."""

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
    tree, roles = mine(site, version.decisions.pins)
    given = version.classes
    classes = UrlClasses.from_json(given) if given else learn_classes(site, version.decisions.classes)
    classify = Classifier(classes)
    for page in site.pages:
        tree.nodes[page.url].url_class = classify(page.url)
    add_facts(site, tree, classes)
    documents, name = Documents(site, roles), version.decisions.content.site_name or str(site.name)
    return MinedSite(version.record.key, tree, site.link_graph, classes, documents, version.is_private, name)

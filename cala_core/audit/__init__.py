"""What is amiss in a site's structure, told from its tree and its stored pages."""

from collections.abc import Iterable, Sequence

from cala_core.audit import structure
from cala_core.audit.findings import Audit, Visits, weightiest_first
from cala_core.audit.links import Follow, check_links
from cala_core.model.link_graph import LinkGraph
from cala_core.model.page import Page
from cala_core.model.tree import Hierarchy


def examine(
    tree: Hierarchy,
    graph: LinkGraph,
    pages: Sequence[Page],
    follow: Follow,
    inbound: Iterable[str],
    visits: Visits | None,
) -> Audit:
    """`pages` are all that were fetched, duplicates included. `inbound` are the URLs that other sites link to."""
    own = [page for page in pages if page.url in tree.nodes]
    broken, chains = check_links(own, follow, visits)
    return Audit(
        broken_links=weightiest_first(broken),
        redirect_chains=weightiest_first(chains),
        orphans=weightiest_first(structure.orphans(tree, own, inbound, visits)),
        duplicate_titles=weightiest_first(structure.duplicate_titles(tree, own, visits)),
        trail_conflicts=weightiest_first(structure.trail_conflicts(tree, visits)),
        deep_pages=weightiest_first(structure.deep_pages(tree, graph, visits)),
        overloaded_pages=weightiest_first(structure.overloaded_pages(tree, graph, visits)),
    )

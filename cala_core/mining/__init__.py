"""From a site's pages to its hierarchy."""

from collections.abc import Mapping

from cala_core.hierarchy import Hierarchy, Node
from cala_core.site import Site


def mine(site: Site, pins: Mapping[str, str | None] | None = None) -> Hierarchy:
    parents, queue = {0: 0}, [0]
    for page in queue:
        for target in site.link_graph.targets(page):
            if target not in parents:
                parents[target] = page
                queue.append(target)
    urls = site.link_graph.urls
    nodes = [
        Node(url, site.titles[n], url, subsite=urls[0], aliases=site.aliases[n], indexed=not site.pages[n].noindex)
        for n, url in enumerate(urls)
    ]
    for page in queue[1:]:
        nodes[page].parent, nodes[page].confidence, nodes[page].witnesses = urls[parents[page]], 0.4, ("link",)
        nodes[parents[page]].children += (urls[page],)
    return Hierarchy.of(urls[0], nodes)

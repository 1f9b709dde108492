"""The links under a hit: its children, the site's top pages, or what visitors were seen to choose."""

from collections.abc import Mapping, Sequence
from itertools import chain

from cala_core.model.tree import Node
from cala_core.overrides.names import stands_in_for
from cala_core.search.catalog import Catalog, Ref
from cala_core.search.indexing.records import NodeRecord
from cala_core.search.results import Child, PageLink
from cala_core.search.settings import SearchSettings
from cala_core.urls import page_key, resolve

MOST_CHILDREN = 50  # listed under a hit


def child_links(record: NodeRecord, ranks: Mapping[int, int], shown: int) -> list[Child]:
    """Those that match, by their `ranks`, and then the others. Of those that read alike, only the first."""
    matching = sorted((child for child in record.children if child[0] in ranks), key=lambda child: ranks[child[0]])
    links: dict[str, Child] = {}
    for page_id, url, name in chain(matching, record.children):
        links.setdefault(name.casefold(), Child(url, name, matches=page_id in ranks, shown=len(links) < shown))
        if len(links) == MOST_CHILDREN:
            break
    return list(links.values())


def chosen_links(catalog: Catalog, refs: Sequence[Ref], settings: SearchSettings) -> list[list[PageLink]]:
    """What the owner chose for each page, less the pages that have gone since."""
    homes = {catalog.sites[site].home for site, _ in refs}
    chosen = {
        page_key(resolve(home, page) or page): links for home in homes for page, links in settings.child_links.items()
    }

    def links_of(ref: Ref, page: Node) -> list[PageLink]:
        home = catalog.sites[ref[0]].home
        names = (url for url in (page.key, *page.aliases) if page_key(url) in chosen)
        name = next((url for url in names if not stands_in_for(url, page.key, home)), page.key)
        urls = [resolve(page.key, link) or link for link in chosen.get(page_key(name), ())]
        found = catalog.find(urls, [ref[0]])
        return _page_links(catalog, [found[url] for url in urls if url in found], ref, len(urls))

    return [links_of(ref, record.node) for ref, record in zip(refs, catalog.nodes(refs), strict=True)]


def learnt_links(catalog: Catalog, refs: Sequence[Ref], shown: int) -> list[list[PageLink]]:
    """What a log study chose for each page, less the pages that have gone since."""
    urls = {ref: record.node.key for ref, record in zip(refs, catalog.nodes(refs), strict=True)}
    links: dict[Ref, list[PageLink]] = {}
    for site in {site for site, _ in refs}:
        learnt = catalog.snapshot.learnt_links(site, [url for ref, url in urls.items() if ref[0] == site])
        found = catalog.find({target for targets in learnt.values() for target in targets}, [site])
        catalog.nodes(list(found.values()))  # in one batch
        for ref, url in urls.items():
            if ref[0] == site:
                targets = [found[target] for target in learnt.get(url, ()) if target in found]
                links[ref] = _page_links(catalog, targets, ref, shown)
    return [links[ref] for ref in refs]


def top_links(catalog: Catalog, ref: Ref, shown: int) -> list[PageLink]:
    """The pages of the same sub-site that have the highest PageRank."""
    [record] = catalog.nodes([ref])
    ids = catalog.sites[ref[0]].top_pages.get(record.node.subsite, ())
    return _page_links(catalog, [(ref[0], page_id) for page_id in ids], ref, shown)


def _page_links(catalog: Catalog, targets: Sequence[Ref], source: Ref, shown: int) -> list[PageLink]:
    nodes = (record.node for record in catalog.nodes([target for target in dict.fromkeys(targets) if target != source]))
    links: dict[str, PageLink] = {}
    for node in nodes:
        if node.url and node.indexed:
            links.setdefault(node.name.casefold(), PageLink(node.url, node.name))
    return list(links.values())[:shown]

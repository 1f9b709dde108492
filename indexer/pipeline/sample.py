"""A few dozen stored pages that stand in for their site, so that some of its pages can be read as a full run would."""

from collections.abc import Collection, Iterable, Iterator
from itertools import chain, islice
from typing import NamedTuple

from msgspec import msgpack
from msgspec.structs import replace

from cala_core.errors import CalaError
from cala_core.mining.grafting import Graft
from cala_core.model.document import Document
from cala_core.model.mined_site import MinedSite
from cala_core.model.page import Page
from cala_core.model.tree import NOTHING_OVERRULED, Hierarchy, Node
from cala_core.model.tree_edit import TreeEdit
from cala_core.overrides import Overrides
from cala_core.overrides.applying import as_mined, as_shown, overrule
from cala_core.search.indexing.amendment import Amendment
from cala_core.search.indexing.stored_site import StoredSite
from cala_core.site import assemble
from cala_core.urls import origin, page_key, resolve, split
from indexer.config.decisions import Decisions
from indexer.embedding import is_on
from indexer.pipeline.embedding import embedding_of_pages
from indexer.pipeline.mining import mine_site
from indexer.pipeline.version import SiteVersion
from indexer.sources.crawl.page_refresh import addresses_to_fetch
from indexer.workspace import decode_hierarchy
from indexer.workspace.partial_store import PartialStore
from indexer.workspace.records import Contents

_SPREAD = 16  # pages from all over the site, which show what its template is
_MAIN_MENU = 8  # of its entries
_NEIGHBOURS = 5  # on either side of a page, by URL and among its siblings; they show where its kind keeps a date
_LINKED = 16
_LONGEST_TRAIL = 8  # links


class Sample(NamedTuple):
    site: MinedSite
    pages: dict[str, Page]


def amendment_for(store: PartialStore, version: SiteVersion, site: StoredSite, urls: Collection[str]) -> Amendment:
    """What the new answers of `urls` change in the published `site`. Raises `CalaError` if only mining can tell."""
    earlier = {url: store.page(store.live[url]) for url in urls if url in store.live}
    known = [node.key for node in site.find(urls)]
    sample = mine_sample(store, version, site, urls)
    graft = Graft(sample.site.tree, sample.pages, earlier, urls)
    if any(key not in sample.site.tree.nodes and _is_mainstay(site, key) for key in known):
        raise CalaError("Other pages' places depend on a page that has gone.")
    graft.apply(tree := TreeEdit(site.tree), known)
    nodes, decisions = tree.changed, version.decisions
    if (nodes or tree.removed) and (decisions.imported or _meets_overrides(tree, site, decisions.overrides)):
        # Overrides lie over what was mined, and reach anywhere. So the whole tree is read, though not mined.
        before = decode_hierarchy(store.mined("hierarchy") or b"")
        graft.apply(tree := TreeEdit(as_mined(before)), known)
        mined = Hierarchy(tree.home, {key: node for key, node in tree.nodes.items() if key not in tree.removed})
        after = overrule(mined, decisions.overrides, decisions.imported, decisions.parents_elsewhere)
        nodes = {key: node for key, node in after.nodes.items() if node != before.nodes.get(key)}

    read, documents = list(sample.site.documents), {}
    for document in read:
        node, was = nodes.get(key := document.url) or site.get(key), site.get(key)
        is_due = node and key not in tree.removed and (key in urls or not (was and was.indexed))
        if node and is_due and (shown := as_shown(_with_known_names(document, node, site), node)):
            documents[key] = shown
    return Amendment(
        store.key, nodes, tree.removed, documents, embedding_of_pages(site.info, version.decisions.semantic, read)
    )


def read_again(store: PartialStore, decisions: Decisions, site: StoredSite, urls: Collection[str]) -> list[Document]:
    """Stored pages whose text the index lacks, since the owner had hidden them."""
    assert store.record
    store.include(urls)
    version = SiteVersion(store.record, store.contents(), decisions, None, has_vectors=is_on(decisions.semantic))
    return [one for one in mine_sample(store, version, site, urls).site.documents if one.url in urls]


def _meets_overrides(tree: TreeEdit, site: StoredSite, overrides: Overrides) -> bool:
    """Whether the owner's word may bear on a node that the edit touches."""

    def named(*names: str) -> set[str]:
        return {page_key(resolve(tree.home, name.partition("#")[0]) or name) for name in names if name}

    def addresses(nodes: Iterable[Node]) -> set[str]:
        return {page_key(url) for node in nodes for url in (node.key, *node.aliases)}

    touched = [*tree.changed.values(), *filter(None, map(site.get, [*tree.changed, *tree.removed]))]
    above = (step for node in tree.changed.values() for step in tree.ancestors(node))
    pins = overrides.pins({})
    anywhere = named(
        *pins, *filter(None, pins.values()), *chain(*overrides.order), *overrides.titles, *overrides.hidden
    )
    return (
        bool(overrides.kinds)
        or any(node.overruled != NOTHING_OVERRULED for node in touched)
        or not anywhere.isdisjoint(addresses(touched))
        or not named(*overrides.hidden).isdisjoint(addresses(above))
    )


def _is_mainstay(site: StoredSite, key: str) -> bool:
    """The home page, the root of a sub-site, or the first page of a list."""
    record = site.record(key)
    return bool(record and (record.sequels or key in (site.info.home, record.node.subsite)))


def _with_known_names(document: Document, node: Node, site: StoredSite) -> Document:
    """Only the whole site knows what its links call a page."""
    if not (stored := site.document(node.key)):
        return document
    is_same_title = site[node.key].title == node.title and not node.overruled.title
    return replace(document, link_labels=stored.link_labels, title=stored.title if is_same_title else document.title)


def mine_sample(store: PartialStore, version: SiteVersion, site: StoredSite, urls: Collection[str]) -> Sample:
    """The pages at `urls` as `version` has them, amid their likely parents and peers. No override is applied."""
    given, tree = version.contents, site.tree
    pages = [store.page(given.copies[url]) for url in urls if url in given.copies]
    own, home = site.find(urls), site[tree.home]
    near = [url for page in pages for url in (*_leads(page, site), *store.next_to(page.url, _NEIGHBOURS))]
    near += (key for node in own for key in (*_siblings(node, site), *node.children[:_NEIGHBOURS]))
    near += filter(None, map(given.redirects.get, urls))
    nodes = [*own, *site.find([*near, *store.spread(_SPREAD), *home.children[:_MAIN_MENU]]), home]
    nodes += [site[node.continues] for node in nodes if node.continues]
    nodes += [step for node in nodes for step in tree.ancestors(node)]

    names = {*urls, *chain(*map(addresses_to_fetch, own)), *(node.key for node in nodes)}
    unseen = names - given.copies.keys() - set(urls)
    store.include(unseen)
    copies = {url: given.copies[url] for url in names & given.copies.keys()}
    copies |= {url: store.live[url] for url in unseen & store.live.keys()}
    redirects = {alias: node.key for node in nodes for alias in node.aliases if alias not in names}
    redirects |= {url: given.redirects[url] for url in names & given.redirects.keys()}

    decisions = replace(
        version.decisions, imported={}, overrides=Overrides(readings=version.decisions.overrides.readings)
    )
    contents = Contents(copies, redirects, given.hidden)
    sample = replace(version, contents=contents, decisions=decisions, classes=store.mined("url_classes"))
    pages = sample.pages(store)
    roles = msgpack.decode(store.mined("roles") or msgpack.encode({}))
    return Sample(mine_site(assemble(pages, redirects, home.key), sample, roles), {page.url: page for page in pages})


def _leads(page: Page, site: StoredSite) -> Iterator[str]:
    """Where its parent or its original may be. A trail is a short block, and comes early."""
    yield from filter(None, (page.canonical, page.refresh, *page.declared_trail, *(url for _, url in page.relations)))
    steps = split(page.url)[1].strip("/").split("/")
    yield from (f"{origin(page.url)}/{'/'.join(steps[:depth])}" for depth in range(len(steps)))
    short = (block.links for block in page.blocks if len(block.links) <= _LONGEST_TRAIL)
    linked = site.find(link.url for links in short for link in links if link.url)
    yield from (node.key for node in islice(filter(lambda node: node.children, linked), _LINKED))


def _siblings(node: Node, site: StoredSite) -> Iterable[str]:
    siblings = site[node.parent].children if node.parent else (node.key,)
    at = siblings.index(node.key)
    return siblings[max(0, at - _NEIGHBOURS) : at + _NEIGHBOURS + 1]

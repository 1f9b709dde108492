"""The layer that turns a site as it is published into the site as it has just been mined."""

from cala_core.model.mined_site import MinedSite
from cala_core.search.indexing.layers import GONE, Layer, Tables
from cala_core.search.indexing.publication import Publication
from cala_core.search.indexing.records import FORMAT, addresses_of, page_tables, unpack_node
from cala_core.search.layered import LayeredSnapshot

_SMALL_SITE = 100  # pages; it is written whole as fast
# An engine goes on counting the words of the pages that layers replace, and readers hold layers in memory.
_MOST_SUPERSEDED = 0.1  # of a site's pages
_LARGEST = 10_000  # of all its layers, by `Layer.size`


def difference(snapshot: LayeredSnapshot, site: MinedSite) -> Layer | None:
    """None if the site is better written whole."""
    info, model = snapshot.sites.get(site.key), site.embedding.encoder.model if site.embedding else None
    if not info or info.pages < _SMALL_SITE:
        return None
    if (info.format, info.private, info.model, info.home) != (FORMAT, site.private, model, site.tree.home):
        return None
    old = {record.id: record for record in map(unpack_node, snapshot.scan(site.key, "node"))}
    publication = Publication(site, {record.node.key: record.position for record in old.values()})
    records: Tables = {table: {} for table in ("site", *page_tables(info))}
    records["node"] = dict.fromkeys(map(str, old), GONE)
    records["address"] = {address: GONE for record in old.values() for address in addresses_of(record.node)}
    changed, unmet, room = set(), {one for one, record in old.items() if record.node.indexed}, _room(snapshot, site.key)
    for page in publication.pages():
        unmet.discard(page_id := page.record.id)
        if page_id not in old or old[page_id].digest != page.record.digest:
            changed.add(page_id)
            if len(changed) > room:
                return None
            for table in page_tables(info):
                records[table][str(page_id)] = page.records.get(table, GONE)
    for table in page_tables(info):
        records[table] |= dict.fromkeys(map(str, unmet), GONE)
    for table, key, value in publication.records():
        if table in records:  # the batches of vectors stay as they are: readers apply the changed pages' own
            records[table][key] = value
    return Layer.over(snapshot, publication.info(), changed | unmet, records)


def is_small(snapshot: LayeredSnapshot, layer: Layer) -> bool:
    """Whether to add it, rather than write the site whole."""
    site = layer.info.key
    size = sum(each.size for each in (*snapshot.layers(site), layer))
    return len(layer.pages) <= _room(snapshot, site) and size <= _LARGEST


def is_full(snapshot: LayeredSnapshot, site: str) -> bool:
    """Whether even a single page should no longer be added, although the site then has to be mined."""
    layers = snapshot.layers(site)
    has_many = _room(snapshot, site) < 0 and sum(len(layer.pages) for layer in layers) >= _SMALL_SITE
    return has_many or sum(layer.size for layer in layers) > _LARGEST


def _room(snapshot: LayeredSnapshot, site: str) -> float:
    return _MOST_SUPERSEDED * snapshot.sites[site].pages - sum(len(layer.pages) for layer in snapshot.layers(site))

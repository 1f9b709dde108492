"""Mines a generated site and says where the result differs from the truth."""

import json
from io import BytesIO

from warcio import StatusAndHeaders, WARCWriter

from cala_core.extract.html import extract
from cala_core.mining import mine
from cala_core.site import assemble
from cala_search import index


def mined(site):
    pages = [extract(url, html, "text/html") for url, html in site.pages.items()]
    return mine(assemble(pages, {}, site.tree.home)).tree


def write_labelled(site, folder):
    """A workspace as `benchmarks.fit_hierarchy` reads it."""
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "site.warc").open("wb") as file:
        writer = WARCWriter(file, gzip=False)
        for url, html in site.pages.items():
            headers = StatusAndHeaders("200 OK", [("Content-Type", "text/html")], "HTTP/1.1")
            writer.write_record(writer.create_warc_record(url, "response", BytesIO(html), http_headers=headers))
    index(folder / "site.warc", data=folder, start=site.tree.home)
    parents = {node.url: site.tree.parent_page(node) for node in site.tree.nodes.values() if node.url}
    labels = {"parents": {url: [parent.url] for url, parent in parents.items() if parent}, "main_menu": site.main_menu}
    (folder / "labels.json").write_text(json.dumps(labels))


def faults(site, found):
    """A line for each wrong parent, order of children, main menu and trail."""
    lines = []
    for node in site.tree.nodes.values():
        if not node.url:
            continue
        if not (twin := found.find(node.url)):
            lines.append(f"missing: {node.url}")
            continue
        parent, found_parent = site.tree.parent_page(node), found.parent_page(twin)
        if parent and parent.url != (found_parent and found_parent.url):
            lines.append(f"parent of {node.url}: {found_parent and found_parent.url}, not {parent.url}")
        children = [child.url for child in site.tree.child_pages(node)]
        found_children = [child.url for child in found.child_pages(twin) if child.url in children]
        if found_children != sorted(found_children, key=children.index):
            lines.append(f"order under {node.url}: {[children.index(url) for url in found_children]}")
        trail = [url for url in twin.breadcrumb or () if url not in (site.tree.home, node.subsite, node.url)]
        if trail != site.trails.get(node.url, []):
            lines.append(f"trail of {node.url}: {trail}, not {site.trails.get(node.url)}")
    main_menu = {node.url for node in found.nodes.values() if node.main_menu and node.url} - {site.tree.home}
    if site.main_menu is not None and main_menu != set(site.main_menu):
        lines.append(f"main menu: {sorted(main_menu)}, not {sorted(site.main_menu)}")
    return lines

"""Mines a generated site and says where the result differs from the truth."""

from cala_core.extract.html import extract
from cala_core.mining import mine
from cala_core.site import assemble


def mined(site):
    pages = [extract(url, html, "text/html") for url, html in site.pages.items()]
    return mine(assemble(pages, {}, site.tree.home)).tree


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
        trail = [url for url in twin.breadcrumb or () if url not in (node.subsite, node.url)]
        if trail != site.trails.get(node.url, []):
            lines.append(f"trail of {node.url}: {trail}, not {site.trails.get(node.url)}")
    main_menu = {node.url for node in found.nodes.values() if node.main_menu and node.url} - {site.tree.home}
    if site.main_menu is not None and main_menu != set(site.main_menu):
        lines.append(f"main menu: {sorted(main_menu)}, not {sorted(site.main_menu)}")
    return lines

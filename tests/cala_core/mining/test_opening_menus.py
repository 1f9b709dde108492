from cala_core.mining import mine
from tests.cala_core.tiny_sites import html, links, name, path_of, site_of


def test_a_long_menu_that_opens_the_current_section_is_held_once_and_still_shows_the_children():
    sections = {f"/s{n}": [f"/k{n}x{k}" for k in range(n % 3 + 1)] for n in range(80)}

    def page(path, current=None):
        items = (f'<li><a href="{s}">{name(s)}</a>{links(*sections[s]) if s == current else ""}</li>' for s in sections)
        return html(name(path), f"<ul>{''.join(items)}</ul><p>About {path}.</p>")

    site = site_of({"/": page("/")} | {path: page(path, s) for s in sections for path in (s, *sections[s])})
    assert sum(len(links.links) > 60 for links in site.template.link_sets) == 1
    parents = {path_of(node.url): path_of(node.parent) for node in mine(site).tree.nodes.values()}
    assert parents == {"/": None} | dict.fromkeys(sections, "/") | {k: s for s in sections for k in sections[s]}

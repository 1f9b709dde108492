"""A long menu that differs a little from page to page."""

import sqlite3
from contextlib import closing

import pytest

from cala_core.site import assemble
from indexer.pipeline import index
from indexer.pipeline.republishing import republish
from indexer.workspace import Workspace, database, read_sites
from indexer.workspace.export import export
from tests.cala_core.tiny_sites import documents

SECTION = 10  # pages


def label(number):
    return "Topic " + "".join("bcdfghjklm"[int(digit)] + "a" for digit in str(number))


def link(number, text=None):
    return f'<a href="/p{number}.html">{text or label(number)}</a>'


# By name: what the menu begins with on page `n` of `size`, and how it shows that page.
VARIATIONS = {
    "none": lambda n, size: ("", link(n)),
    "rotating": lambda n, size: (link(n * 7 % size, f"Featured {n}"), link(n)),
    "repeating an entry": lambda n, size: (link((n + 1) % size), link(n)),
    "outside": lambda n, size: (f'<a href="https://ads.example/{n}">Featured</a>', link(n)),
    "parameter": lambda n, size: (f'<a href="/login?next=/p{n}.html">Featured</a>', link(n)),
    "query": lambda n, size: (f'<a href="?print={n}">Featured</a>', link(n)),
    "unlinked": lambda n, size: ("", f"<b>{label(n)}</b>"),
    "unlinked as another": lambda n, size: ("", "<b>You are here</b>"),
    "relabelled": lambda n, size: ("", link(n, "This page")),
    "annotated": lambda n, size: ("", f"{link(n)} (here)"),
    "both": lambda n, size: (link(n * 7 % size, f"Featured {n}"), "<b>You are here</b>"),
}


def write_site(folder, variation, size=200, listed=200):
    """Pages in sections of ten, of which the menu lists the first `listed`."""
    folder.mkdir()

    def page(title, first, entries):
        items = [f'<li class="item-{n}">{entry}' for n, entry in enumerate(entries)]
        sections = (f"{items[n]}<ul>{'</li>'.join(items[n + 1 : n + SECTION])}</ul>" for n in range(0, listed, SECTION))
        menu = f"<ul>{first and f'<li>{first}</li>'}{'</li>'.join(sections)}</ul>"
        return f"<title>{title}</title><div>{menu}</div><div><h1>{title}</h1><p>All about {title}.</p></div>"

    entries = [link(n) for n in range(listed)]
    (folder / "index.html").write_text(page("Home", "", entries))
    for n in range(size):
        first, own = VARIATIONS[variation](n, size)
        (folder / f"p{n}.html").write_text(page(label(n), first, [*entries[:n], own, *entries[n + 1 :]][:listed]))
    return folder


def indexed(folder, variation):
    folder.mkdir(exist_ok=True)
    index(str(write_site(folder / "site", variation)), data=folder / "data")
    return folder / "data"


def stored_bytes(data):
    with closing(sqlite3.connect(data / database.FILE_NAME)) as connection:
        sizes = "SELECT length(page) FROM pages UNION ALL SELECT length(packed) FROM blocks"
        return sum(size for (size,) in connection.execute(sizes))


def stored_site(data):
    with database.connect(data) as connection:
        (record,) = read_sites(connection)
    return assemble(Workspace(data).pages(record.key), {}, record.start)


def tree(data):
    return [(page.url, page.parent, page.children) for page in export(data)]


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    return indexed(tmp_path_factory.mktemp("plain"), "none")


@pytest.mark.parametrize("variation", list(VARIATIONS)[1:])
def test_it_is_stored_and_mined_once(tmp_path, plain, variation):
    data = indexed(tmp_path, variation)
    assert stored_bytes(data) < stored_bytes(plain) + 200 * 400  # the menu alone is 10,000 bytes a page
    site = stored_site(data)
    assert sum(len(links.links) for links in site.template.link_sets) < 1000
    assert tree(data) == tree(plain)
    assert not any("Featured" in section.text for document in documents(site) for section in document.sections)


def test_each_page_keeps_its_own_links_through_a_refresh_and_a_new_publication(tmp_path):
    data = indexed(tmp_path, "outside")
    (tmp_path / "site/index.html").write_text("<title>Home</title>" + link(0))
    index(str(tmp_path / "site"), data=data)
    republish(data)
    firsts = {next(page.links()).url for page in stored_site(data).pages[1:]}
    assert firsts == {f"https://ads.example/{n}" for n in range(200)}

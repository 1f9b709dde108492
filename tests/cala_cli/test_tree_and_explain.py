import json
import shutil

import lxml.etree
import lxml.html
import networkx as nx
import pytest
from click.testing import CliRunner

from cala_cli import example_site
from cala_cli.main import main
from cala_cli.tree_formats import sitemap
from indexer.config import Config
from indexer.pipeline import index

SITE = "https://town.example"


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    """The example site's HTML, with the true parents pinned: these tests are not about mining."""
    folder = tmp_path_factory.mktemp("data")
    parents = {node.key: node.parent for _, node in example_site.true_tree(SITE).walk() if node.parent}
    with example_site.serving() as origin:
        config = Config({"hierarchy": {"parents": parents}, "crawl": {"exclude": ["/static/"]}})
        index(f"{origin}/", data=folder, base_url=f"{SITE}/", config=config)
    return folder


@pytest.fixture(scope="module")
def two_sites(data, tmp_path_factory):
    folder = shutil.copytree(data, tmp_path_factory.mktemp("two") / "data")
    (site := folder.parent / "site").mkdir()
    (site / "index.html").write_text("<title>Handbook</title><p>Welcome")
    index(site, data=folder, base_url="https://docs.example/handbook/")
    return folder


def cala(data, *arguments, status=0):
    result = CliRunner().invoke(main, [*map(str, arguments), "--data", str(data)], catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.stderr if status else result.stdout


def locations(xml):
    return lxml.etree.fromstring(xml.encode()).xpath("//*[local-name()='loc']/text()")


def test_tree_shows_a_branch_to_a_depth(data):
    assert cala(data, "tree", "/info/parking-and-travel", "--depth", 1).splitlines() == [
        "Parking and travel  https://town.example/info/parking-and-travel",
        "├── Parking permits  /info/parking-permits  (+4)",
        "├── Car parks  /info/car-parks  (+3)",
        "└── Buses, bikes and ferries  /info/getting-around  (+3)",
    ]


def test_the_ending_of_the_file_chooses_the_form(data, tmp_path):
    for name in ("a.txt", "a.json", "a.graphml", "a.xml", "a.HTML"):
        assert cala(data, "tree", "--out", tmp_path / name) == ""
    truth = example_site.true_tree(SITE)
    urls = [node.url for _, node in truth.walk()]
    assert (tmp_path / "a.txt").read_text(encoding="utf-8") == cala(data, "tree")
    assert json.loads((tmp_path / "a.json").read_bytes())["trees"][0]["pages_below"] == len(urls) - 1
    assert set(nx.read_graphml(tmp_path / "a.graphml").edges) == {(truth.nodes[url].parent, url) for url in urls[1:]}
    assert locations((tmp_path / "a.xml").read_text()) == urls
    assert lxml.html.parse(tmp_path / "a.HTML").xpath("//a/@href") == urls


def test_a_file_that_cannot_be_written_is_one_sentence(data, tmp_path):
    assert "Cannot write" in cala(data, "tree", "--out", tmp_path / "missing" / "a.json", status=1)


def test_a_large_sitemap_becomes_an_index_with_its_parts_beside_it(data, tmp_path, monkeypatch):
    monkeypatch.setattr(sitemap, "MAX_URLS", 50)
    assert "give --out" in cala(data, "tree", "--format", "sitemap", status=1)
    cala(data, "tree", "--out", tmp_path / "map.xml")
    assert locations((tmp_path / "map.xml").read_text()) == [f"{SITE}/map-1.xml", f"{SITE}/map-2.xml"]
    assert [len(locations((tmp_path / f"map-{n}.xml").read_text())) for n in (1, 2)] == [50, 29]


def test_a_sitemap_never_lists_the_made_up_address_of_a_folder(tmp_path):
    (tmp_path / "index.html").write_text("<title>Handbook</title><p>Welcome")
    index(tmp_path, data=tmp_path / "data")
    assert "--base-url" in cala(tmp_path / "data", "tree", "--format=sitemap", status=1)


def test_several_sites_are_shown_together_but_never_share_a_sitemap(two_sites):
    assert len(cala(two_sites, "tree", "--depth", 0).splitlines()) == 2
    assert "name one of town.example/, docs.example/handbook/" in cala(two_sites, "tree", "--format=sitemap", status=1)
    handbook = cala(two_sites, "tree", "docs.example/handbook/", "--format=sitemap")
    assert locations(handbook) == ["https://docs.example/handbook/"]


@pytest.mark.parametrize("name", ["/place/7", "place/7", "town.example/place/7", "http://www.town.example/place/7/#a"])
def test_explain_finds_a_page_by_any_spelling(two_sites, name):
    facts = json.loads(cala(two_sites, "explain", name, "--json"))
    assert (facts["title"], facts["parent"]["url"]) == ("Harbour car park", f"{SITE}/info/car-parks")


def test_explain_gives_the_place_and_the_witnesses(data):
    text = cala(data, "explain", "/place/7")
    assert "Parking and travel › Car parks › Harbour car park" in text
    assert f'Its parent is "Car parks" ({SITE}/info/car-parks), with confidence 100%.' in text
    assert "The site's owner chose or confirmed this place." in text


def test_explain_names_the_nearest_page_to_a_mistyped_one(data):
    assert f"Did you mean {SITE}/info/car-parks?" in cala(data, "explain", "/info/carparks", status=1)
    assert "`cala tree` lists the pages" in cala(data, "explain", "https://elsewhere.example/", status=1)


@pytest.mark.parametrize("arguments", [["tree"], ["explain", "/"]])
def test_a_missing_workspace_is_one_sentence(tmp_path, arguments):
    assert "Nothing has been indexed" in cala(tmp_path, *arguments, status=1)


def test_a_corrected_reading_takes_effect_on_publishing_and_a_vain_selector_is_named(tmp_path, monkeypatch):
    def cala(*words):
        return CliRunner().invoke(main, words, catch_exceptions=False).output

    monkeypatch.chdir(tmp_path)
    (tmp_path / "site").mkdir()
    menu = '<ul><li><a href="tea.html">Tea</a></li><li><a href="pot.html">Pot</a></li></ul>'
    for page, more in {"index": "", "tea": "", "pot": '<p id="here"><a href="tea.html">Tea</a></p>'}.items():
        (tmp_path / "site" / f"{page}.html").write_text(f"<title>{page.title()}</title>{menu}{more}<p>On {page}.</p>")
    cala("index", "site", "--base-url", SITE)
    assert 'Its parent is "Index"' in cala("explain", "/pot.html")
    (tmp_path / "cala.toml").write_text('[content]\ntrail = "#here"\nmain_menu = ".gone"\n')
    assert 'main_menu = ".gone"' in cala("publish")
    facts = json.loads(cala("explain", "/pot.html", "--json"))
    assert facts["parent"]["title"] == "Tea"
    assert facts["reading"] == "a trail that ends at the page (as given in cala.toml)"


def test_a_heading_is_explained_by_name_and_the_suggested_pin_keeps_a_page_under_it(tmp_path):
    def listed(*names):
        return "".join(f'<li><a href="/{name}.html">{name}</a></li>' for name in names)

    menu = f"<nav><ul>{listed('roads', 'news')}<li><span>Services</span><ul>{listed('bins', 'parks')}</ul></ul></nav>"
    (site := tmp_path / "site").mkdir()
    for name in ("index", "roads", "news", "bins", "parks"):
        (site / f"{name}.html").write_text(f"<title>{name}</title>{menu}<h1>{name}</h1><p>All about {name}.")
    cala(data := tmp_path / "data", "index", str(site), "--base-url", "https://a.example/")
    assert cala(data, "explain", "/#Services").startswith("Services\n")
    assert cala(data, "explain", "/#top").startswith("index\n")
    assert cala(data, "explain", "/bins.html").endswith(' = "https://a.example/#Services"\n')

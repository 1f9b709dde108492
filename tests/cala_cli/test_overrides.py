import tomllib

from click.testing import CliRunner

from cala_cli.main import main
from indexer.edits.history import History, Undo
from indexer.edits.search import Synonyms
from indexer.edits.tree import Rename
from tests.cala_core.tiny_sites import html, links, name
from tests.webui.nursery import SHOP, SITE, index_shop, write_shop

SETTINGS = """
[[sites]]
source = "one"
base_url = "https://one.test/"
[[sites]]
source = "two"
base_url = "https://two.test/"
[hierarchy.parents]
"/ant.html" = "/bee.html"
"/tpyo.html" = "/bee.html"
"/bee.html" = ""
[classes]
insects = ["/ant.html", "/wasps/{slug}"]
"""


def test_what_no_site_has_is_reported_once_and_an_unplaced_branch_counts_whole(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for site, paths in {"one": ("/ant.html", "/bee.html"), "two": ("/cow.html",)}.items():
        (tmp_path / site).mkdir()
        for path in ("/index.html", *paths):
            (tmp_path / site / path[1:]).write_text(html(name(path), links("/", *paths) + path))
    (tmp_path / "cala.toml").write_text(SETTINGS)
    first, again = (
        CliRunner().invoke(main, [command], catch_exceptions=False).output for command in ("index", "publish")
    )
    assert "No place     2 pages" in first
    for output in (first, again):
        assert [line.split()[0] for line in output.splitlines() if ": no " in line] == ["/tpyo.html:", "/wasps/{slug}:"]


def test_edits_are_listed_and_written_into_the_whole_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    index_shop(write_shop(tmp_path / "site"), tmp_path / "cala-data")
    (tmp_path / "cala.toml").write_text('[ui]\ntitle = "Nursery"\n[search]\nlinks_shown = 3')
    history = History(tmp_path / "cala-data")
    history.add(Undo(history.add(Synonyms(["a", "b"]), "Alike.")), "Undone.")
    history.add(Rename(SITE, f"{SHOP}/gone", "Fort é"), "Renamed.")
    listed = CliRunner().invoke(main, ["edits"]).output.splitlines()
    assert [line.split("  ")[-1] for line in listed] == [
        *("Alike. [undone]", "Undone.", "Renamed.", f"It no longer applies: {SHOP}/gone: no such page was indexed")
    ]
    written = tomllib.loads(CliRunner().invoke(main, ["edits", "--toml"]).output)
    titles = {f"{SHOP}/gone": "Fort é"}
    assert written == {
        "estate": {},
        "ui": {"title": "Nursery"},
        "search": {"links_shown": 3},
        "hierarchy": {"titles": titles},
    }

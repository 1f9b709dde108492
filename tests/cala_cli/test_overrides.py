from click.testing import CliRunner

from cala_cli.main import main
from tests.cala_core.tiny_sites import html, links, name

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

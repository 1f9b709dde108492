"""`cala index`, `export` and `remove` as a user runs them."""

import json
import re
import socket
import sqlite3
from contextlib import closing

import pytest
from click.testing import CliRunner

import cala_search
from cala_cli.indexing import ProgressLine
from cala_cli.main import main
from indexer.compression import zstd
from tests.indexer.conftest import serve  # noqa: F401
from tests.indexer.live_site import Reply, flat_site, page

NOINDEX = '<meta name="robots" content="noindex">'


@pytest.fixture
def cala(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *words: CliRunner().invoke(main, words, catch_exceptions=False)


@pytest.fixture
def site(serve):  # noqa: F811
    def with_menu(title, *links):
        menu = '<nav><a href="/">Home</a> <a href="/a">Apples</a> <a href="/b">Birches</a></nav>'
        return page(title, *links).replace("<body>", f"<body>{menu}")

    shell = "<div id=app></div><script src=a.js></script>"
    routes = {"/": with_menu("Home"), "/a": with_menu("Apples", "/gone", "/app"), "/b": with_menu("Birches")}
    return serve({**routes, "/app": shell})


def test_index_says_what_it_found_and_export_lists_it(cala, site):
    done = cala("index", site.url, "--header", "X-Key: a: b", "--cookie", "a=1; b=2=3", "--delay", "0")
    assert (done.exit_code, done.stderr) == (0, "")
    for words in ("4 pages", "Apples · Birches", "Sub-sites", "No place", f"/gone, from {site.origin}/a", "--render"):
        assert words in done.stdout
    assert (site.log[-1].headers["X-Key"], site.log[-1].headers["Cookie"]) == ("a: b", "a=1; b=2=3")

    home, apples, *_ = map(json.loads, cala("export").stdout.splitlines())
    fixed = "url title parent children ancestors confidence main_menu breadcrumb class links aliases indexed"
    assert set(fixed.split()) <= set(home)
    assert (home["parent"], home["children"]) == (None, [site.origin + "/a", site.origin + "/b"])
    assert (apples["parent"], apples["main_menu"]) == (site.url, True)
    assert apples["ancestors"] == [{"url": site.url, "title": "Home"}]
    assert apples["links"] == [site.url, site.origin + "/b", site.origin + "/app"]

    assert cala("remove", site.origin + "/b").exit_code == 0
    assert len(cala("export").stdout.splitlines()) == 3
    assert json.loads(cala("index", site.url, "--json").stdout)["outline"]["pages"] == 4


def test_only_the_first_run_names_the_next_command(cala, site):
    assert cala("index", site.url, "--data", "my data").stdout.endswith("run `cala serve --data 'my data'`.\n")
    assert "cala serve" not in cala("index", site.url, "--data", "my data").stdout


def test_ctrl_c_says_that_the_next_run_goes_on_and_it_does(cala, serve, monkeypatch):  # noqa: F811
    def press_ctrl_c(self, step, site, done, total):
        if done >= 50:
            raise KeyboardInterrupt

    site = serve(flat_site(60))
    with monkeypatch.context() as patch:
        patch.setattr(ProgressLine, "__call__", press_ctrl_c)
        stopped = cala("index", site.url)
    assert stopped.exit_code == 1
    assert "Run the same command again" in stopped.stderr
    site.log.clear()
    assert "61 pages" in cala("index", site.url).stdout
    assert len(site.log) < 40


def test_publish_lists_all_changes_on_request(cala, serve, tmp_path):  # noqa: F811
    cala("index", serve(flat_site(12)).url)
    (tmp_path / "cala.toml").write_text("[hierarchy.parents]\n" + "".join(f'"/p{n}" = "/gone"\n' for n in range(12)))
    assert "and 2 more; --verbose lists all" in cala("publish").stdout
    assert cala("publish", "--verbose").stdout.count("/gone") == 12


def test_every_run_says_what_it_changed(cala, site):
    assert f"Added (4):\n    {site.url}\n" in cala("index", site.url).stdout
    site.routes["/b"] = page("Birches", "/c", text="Silver bark. " * 30)
    site.routes |= {"/c": page("Cedars"), "/app": Reply(status=410)}
    said = cala("index", site.url).stdout
    for heading, path in {"Added": "/c", "Replaced": "/b", "Removed": "/app"}.items():
        assert f"{heading} (1):\n    {site.origin}{path}\n" in said
    site.routes |= {"/b": page("Birches", "/c"), "/c": page("Cedars", head=NOINDEX)}
    said = cala("index", site.url, "--auth", "me:pw").stdout
    for heading, path in {"No longer in results": "/c", "Lost most of their text": "/b"}.items():
        assert f"{heading} (1):\n    {site.origin}{path}\n" in said
    assert "It was public, and is now private" in said
    assert not re.search("Added|Replaced|Removed|It was", cala("index", site.url, "--auth", "me:pw").stdout)


def test_an_outage_in_a_part_of_the_site_is_named_and_fails_the_run(cala, serve):  # noqa: F811
    site = serve(flat_site(20))
    cala("index", site.url)
    site.routes |= {f"/p{number}": Reply(status=403) for number in range(5)}
    done = cala("index", site.url)
    assert (done.exit_code, "5 kept as last seen" in done.stdout) == (1, True)
    assert "5 known pages" in done.stderr and "(status 403)" in done.stderr


def test_a_site_in_which_nothing_can_be_found_says_so_and_what_to_do(cala, site):
    site.routes = {path: NOINDEX + html for path, html in site.routes.items()}
    for _run in range(2):
        assert re.search("Nothing can be found.*noindex.*--ignore-noindex", cala("index", site.url).stdout)
    assert "Nothing can be found" not in cala("index", site.url, "--ignore-noindex").stdout
    cala("publish")
    assert f"{site.origin}/b" in cala("search", "birches").stdout


def test_bad_input_gets_one_sentence_and_harms_nothing(cala, site, tmp_path):
    assert "Nothing has been indexed in cala-data" in cala("export").stderr
    assert cala("remove", site.url).exit_code == 1
    assert not (tmp_path / "cala-data").exists()
    cala("index", site.url)
    before = cala("export").stdout
    (tmp_path / "empty").mkdir()
    (tmp_path / "notes.txt").write_text("Just some notes.")
    (tmp_path / "cut.warc").write_text(f"WARC/1.0\r\nWARC-Type: response\r\nWARC-Target-URI: {site.url}\r\nCon")
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        for source, words in {
            f"http://me:sesame@127.0.0.1:{unused.getsockname()[1]}/": "connection refused",
            site.origin + "/none": "cannot be added (not found)",
            site.origin + "/none/": "answers 404",
            "nowhere": "nowhere does not exist",
            "empty": "holds no HTML",
            "notes.txt": "not a WARC",
            "cut.warc": "truncated",
        }.items():
            done = cala("index", source)
            assert (done.exit_code, done.stdout, len(done.stderr.splitlines())) == (1, "", 1)
            assert words in done.stderr
            assert "sesame" not in done.stderr
    assert cala("export").stdout == before


@pytest.mark.parametrize("words", [[], ["x", "--header", "sesame"], ["x", "--cluster", "tcp://127.0.0.1:0"]])
def test_misuse_exits_with_2(cala, words):
    done = cala("index", *words)
    assert done.exit_code == 2
    assert "sesame" not in done.stderr


def test_progress_is_drawn_on_a_terminal_only_and_as_plain_text(capsys, monkeypatch):
    ProgressLine()("Reading", "site.test/", 1, 2)
    assert capsys.readouterr().err == ""
    monkeypatch.setattr("sys.stderr.isatty", lambda: True)
    ProgressLine()("Reading", "site.test/\a", 1200, 2400)
    drawn = capsys.readouterr().err
    assert "1,200 of 2,400" in drawn
    assert "\a" not in drawn


def test_publish_names_a_page_that_can_no_longer_be_read(cala, site, tmp_path):
    cala("index", site.url)
    with closing(sqlite3.connect(tmp_path / "cala-data/workspace.sqlite")) as database, database:
        database.execute("UPDATE bodies SET body=?", (zstd.compress(bytes(100)),))
    (tmp_path / "cala.toml").write_text('[content]\nignore = ["aside"]')
    assert f"{site.origin}/a: it is said to be HTML, but is not text" in cala("publish").stdout


def test_python_and_the_command_classify_a_site_within_another_alike(cala, tmp_path):
    for folder, base_url in (("shop", "https://shop.test/"), ("shop/docs", "https://shop.test/docs/")):
        (built := tmp_path / folder.replace("/", "-")).mkdir()
        links = [f"{number}.html" if "/" in folder else f"/docs/{word}.html" for number, word in enumerate("abcde")]
        (built / "index.html").write_text(page(folder, *links))
        cala("index", str(built), "--base-url", base_url)
    url = "https://shop.test/docs/7.html"
    assert CliRunner().invoke(main, ["classify"], input=url).stdout == f"{url}\t/docs/{{number}}.html\n"
    assert cala_search.classifier()(url) == "/docs/{number}.html"

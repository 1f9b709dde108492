"""What `cala static` writes and refuses. The search itself is tested in a browser."""

import gzip
import sys

import pytest
from click.testing import CliRunner

from cala_cli.main import main
from cala_search import export_text
from tests.cluster.foreign import PAGES, html_pages, workspace, write_site
from tests.secretive import UNQUOTED
from webui.serverless.rendering import PHRASES
from webui.web.words import Translations


def cala(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)))


def all_written(folder):
    files = (path.read_bytes() for path in folder.rglob("*") if path.is_file())
    return b"".join(gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data for data in files).lower()


def test_no_file_holds_a_word_of_a_private_noindex_or_hidden_page(secretive, tmp_path):
    result = cala("static", "--data", secretive, "--out", tmp_path)
    assert "9 pages" in result.stdout
    assert result.stderr == "secret-staff.test is private, and is left out.\n"
    written = all_written(tmp_path)
    assert (b"sleeps aloft" in written, b"secret" in written) == (True, False)
    assert (b"worms" in written, UNQUOTED.encode() in written) == (True, False)


def test_a_noindex_home_page_lends_the_build_no_title(tmp_path):
    pages = html_pages([PAGES[0], PAGES[1], PAGES[5]])
    pages["/"] = pages["/"].replace(">Zoo</title>", ">Secret</title>").replace(">Zoo</h1>", ">Secret</h1>")
    write_site(tmp_path / "site", pages | {"/": pages["/"] + '<meta name="robots" content="noindex">'})
    cala("index", tmp_path / "site", "--data", tmp_path / "data", "--base-url", "https://park.test/")
    assert "2 pages" in cala("static", "--data", tmp_path / "data", "--out", tmp_path / "out").stdout
    assert b"secret" not in all_written(tmp_path / "out")


def test_a_build_takes_the_place_of_an_earlier_one_and_of_nothing_else(secretive, tmp_path):
    out = tmp_path / "out"
    assert cala("static", "--data", workspace(tmp_path), "--out", out).exit_code == 0
    (out / "CNAME").write_text("zoo.test")
    assert b"furry" in all_written(out)
    assert cala("static", "--data", workspace(tmp_path / "fewer", PAGES[:5]), "--out", out).exit_code == 0
    assert b"furry" not in all_written(out)

    refused = cala("static", "--data", secretive, "--site", "secret-staff.test", "--out", out)
    assert (refused.exit_code, "no public page" in refused.stderr) == (1, True)
    assert [path.name for path in out.iterdir()] == ["CNAME"]
    (tmp_path / "site/cala-static.json").touch()  # as if the site had been written over a build
    refused = cala("static", "--data", secretive, "--out", tmp_path / "site")
    assert (refused.exit_code, "has its own index.html" in refused.stderr) == (1, True)


def test_a_build_within_the_sites_folder_changes_no_page_of_the_next_run(tmp_path):
    data = workspace(tmp_path)
    before = list(export_text(data))
    assert cala("static", "--data", data, "--out", tmp_path / "site/search").exit_code == 0
    assert list(export_text(workspace(tmp_path))) == before


def test_the_scripts_phrases_are_among_those_that_are_translated():
    assert all(map(Translations({}).find("de").has, PHRASES))


def test_links_to_a_made_up_address_are_warned_of(tmp_path):
    write_site(tmp_path / "site", html_pages())
    cala("index", tmp_path / "site", "--data", tmp_path / "data")
    assert "--base-url" in cala("static", "--data", tmp_path / "data", "--out", tmp_path / "out").stderr


@pytest.mark.parametrize(("module", "command"), [("pagefind", ["static", "--out", "nowhere"]), ("mcp", ["mcp"])])
def test_a_missing_extra_says_what_to_install(monkeypatch, module, command):
    monkeypatch.setitem(sys.modules, module, None)
    result = cala(*command)
    assert (result.exit_code, f"pip install 'cala-search[{command[0]}]'" in result.stderr) == (1, True)

import json

import pytest
from click.testing import CliRunner

from cala_cli.main import main
from cala_search import export_text, index
from indexer.backends.embedded import EmbeddedBackend
from tests.cluster.foreign import ORIGIN, html_pages, write_site
from tests.indexer.backends.contract.sites import P, site
from tests.recipes import run_commands
from tests.secretive import LONG, UNQUOTED

OWL = f"{ORIGIN}/birds/owl.html"


@pytest.fixture(autouse=True)
def _beside_the_workspace(secretive, monkeypatch):
    monkeypatch.chdir(secretive.parent)


def rows(output):
    return [json.loads(line) for line in output.splitlines()]


def export(*arguments):
    return CliRunner().invoke(main, ["export", *arguments])


def test_the_manuals_commands_give_pages_and_parts_with_their_trails():
    whole, split = run_commands("assistants.md", "cala export")
    pages = {page["title"]: page for page in rows(whole)}
    assert list(pages) == ["Zoo", "Birds", "Owl", "Heron", "Kite", "Swift", "Mammals", "Otter", "Mole"]
    assert pages["Owl"]["text"] == f"Owl\nIt hunts mice at night.\n\nFacts\n{LONG}"
    assert [step["title"] for step in pages["Swift"]["ancestors"]] == ["Zoo", "Birds"]
    assert (pages["Swift"]["sections"], pages["Mole"]["nosnippet"]) == ({"lvl0": "Birds"}, True)

    parts = [part for part in rows(split) if part["page"] == OWL]
    assert [(part["url"], part["heading"], part["text"]) for part in parts] == [
        (OWL, "Owl", "It hunts mice at night."),
        (f"{OWL}#facts", "Facts", LONG),
    ]
    assert [part["ancestors"] for part in parts] == [pages["Owl"]["ancestors"]] * 2
    assert "secret" not in (whole + split).lower()
    assert UNQUOTED not in whole + split


@pytest.mark.parametrize("call", ["hoot()", '<a href="/birds/">hoot</a>()'])
def test_a_block_of_code_keeps_its_lines(tmp_path, call):
    code = "for hour in night:\n    if hour.is_dark and not hour.is_wet:\n\n        {}"
    pages = html_pages()
    pages["/birds/owl.html"] += f"<p>Do\n  this:</p><pre>\n<code>{code.format(call)}\n</code></pre><p>Then\nrest.</p>"
    write_site(tmp_path / "site", pages)
    index(tmp_path / "site", data=tmp_path / "data", base_url=ORIGIN)
    [owl] = (page for page in export_text(tmp_path / "data") if page.url == OWL)
    assert owl.text.endswith(f"\nDo this:\n{code.format('hoot()')}\nThen rest.")


def test_a_page_that_two_sites_have_comes_with_the_text_of_each(tmp_path):
    for key, text in (("example.test", "Sign in."), ("example.test/members/", "Welcome back.")):
        EmbeddedBackend(tmp_path).publish(site([P("/members/", "Members", text)], key=key, private="/" in key))
    texts = {page.site: page.text for page in export_text(tmp_path, private=True) if page.title == "Members"}
    assert texts == {"example.test": "Members\nSign in.", "example.test/members/": "Members\nWelcome back."}


def test_private_sites_come_only_on_request():
    assert "--private: secret-staff.test" in export("--text").stderr
    asked = export("--text", "--private", "--site", "secret-staff.test")
    assert ([page["title"] for page in rows(asked.stdout)], asked.stderr) == (["Home", "Secret pay"], "")


def test_a_mistake_is_named():
    assert "--split needs --text" in export("--split").stderr
    assert "holds no site else.test" in export("--text", "--site", "else.test").stderr

import json
import re
from pathlib import Path

import pytest
from click.testing import CliRunner

from cala_cli.main import main
from tests.indexer.hubs.library import Library, serving


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def cala(*words, stdin=None, code=0):
    result = CliRunner().invoke(main, words, input=stdin, catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result


def test_learning_from_a_form_and_classifying():
    with serving(Library()) as origin:
        learnt = cala("patterns", "learn", origin, "--out", "p.json")
    assert "/book/{number}" in learnt.stdout
    assert "from 100 hubs" in learnt.stderr
    lines = b"\xef\xbb\xbf/book/123456\r\n\n/caf\xe9/x\n" + f"{origin}/shelf/9".encode()
    answer = cala("classify", "--patterns", "p.json", stdin=lines).stdout_bytes
    assert answer == b"/book/123456\t/book/{number}\n\t\n/caf\xe9/x\t\n%b/shelf/9\t/shelf/{number}\n" % origin.encode()
    Path("p.json").write_text(Path("p.json").read_text(), encoding="utf-16")
    answer = cala("classify", "--patterns", "p.json", stdin="/book/1\r\n".encode("utf-16")).stdout
    assert answer == "/book/1\t/book/{number}\n"


def test_learning_says_when_it_cannot_search():
    with serving(Library(robots="Disallow: /search")) as origin:
        assert "list pages as hubs, because robots.txt forbids" in cala("patterns", "learn", origin).stderr
    assert (
        cala("classify", "--patterns", "cala-patterns.json", stdin="/book/999").stdout == "/book/999\t/book/{number}\n"
    )


def test_classes_can_be_listed_edited_and_kept_through_indexing():
    with serving(Library()) as origin:
        cala("index", origin)
        assert re.search(r"book +160 URLs\n +/book/\{number\}\n +http", cala("patterns", "show").stdout)
        Path("cala.toml").write_text(cala("patterns", "show", "--format", "toml").stdout.replace('"book"', '"Título"'))
        cala("index", origin)
    assert cala("classify", stdin="/book/999").stdout == "/book/999\tTítulo\n"
    rules = dict(line.split("\t") for line in cala("patterns", "show", "--format", "regex").stdout.splitlines())
    assert re.match(rules["Título"], f"{origin}/book/5")

    Path("p.json").write_text(cala("patterns", "show", "--format", "json").stdout)
    model = json.loads(cala("patterns", "model", "--patterns", "p.json").stdout)
    assert [(link["source"], link["target"]) for link in model["relationships"]] == [("shelf", "Título")]
    cala("patterns", "model", "--out", "model.mmd")
    assert Path("model.mmd").read_text().startswith("classDiagram")


@pytest.mark.parametrize(("table", "expected"), [("", "/book/{number}"), ('title = "/book/{number}"', "title")])
def test_every_command_gives_a_page_the_same_class(table, expected):
    Path("cala.toml").write_text(f"[classes]\n{table}")
    with serving(Library()) as origin:
        cala("index", origin)
    page = next(page for page in map(json.loads, cala("export").stdout.splitlines()) if "/book/" in page["url"])
    hit = json.loads(cala("search", page["title"], "--class", expected, "--json").stdout)["hits"][0]
    assert page["class"] == hit["class"] == cala("classify", stdin=page["url"]).stdout.split()[1] == expected
    assert page["class_name"] == ("title" if table else "book")


@pytest.mark.parametrize("shelves", ["shelf", "/shelf/{number}"])
def test_a_focused_crawl_leaves_unwanted_pages_unfetched(shelves):
    with serving(library := Library()) as origin:
        cala("patterns", "learn", origin)
        cala("index", origin, "--only-class", shelves, "--patterns", "cala-patterns.json")
    fetched = [target for _, target in library.requests]
    assert "/shelf/3" in fetched
    assert not any(target.startswith("/book/") for target in fetched)


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ('a = "book/{number}"', "must start with a slash"),
        ('a = "/book/*"', "unknown wildcard"),
        ('a = "/book/{id}"', "unknown wildcard"),
        ('a = "/book/"\nb = ["/book"]', "in both 'a' and 'b'"),
        ('"a\\tb" = "/book"', "cannot be the name"),
        ("a = []", "has no pattern"),
        ("a = 5", "Expected `str | array`"),
    ],
)
def test_a_faulty_table_is_refused_before_any_request(table, message):
    Path("cala.toml").write_text(f"[classes]\n{table}")
    with serving(library := Library()) as origin:
        error = cala("patterns", "learn", origin, code=1).stderr
    assert "cala.toml, table [classes]" in error
    assert message in error
    assert not library.requests


def test_misuse():
    Path("p.json").write_text("[]")
    assert "p.json is not a set of URL classes" in cala("classify", "--patterns", "p.json", code=1).stderr
    assert "Nothing has been indexed" in cala("classify", code=1).stderr
    assert "takes the place of --data" in cala("classify", "--patterns", "p.json", "--data", "d", code=2).stderr
    assert "must start with http" in cala("patterns", "learn", "some/folder", code=2).stderr

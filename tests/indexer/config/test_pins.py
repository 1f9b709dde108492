import pytest

from cala_core.errors import CalaError
from cala_core.mining import mine
from indexer.config import Config
from indexer.config.pins import load_pins, unmet_pins
from tests.cala_core.tiny_sites import ORIGIN, html, links, name, path_of, site_of

PATHS = ("/", "/a", "/b", "/c")


def mined(pins):
    return mine(site_of({path: html(name(path), links(*PATHS) + path) for path in PATHS}), pins).tree


def imported(folder, text, **settings):
    (folder / "tree").write_text(text, encoding="utf-8")
    return load_pins(Config({"hierarchy": {"import": "tree", **settings}}, folder / "cala.toml"))


@pytest.mark.parametrize(
    "text",
    [
        "url,parent\n/c,/a\n/b,\n",
        "\ufeffOur pages\r\nParent;URL\r\n/a;/c\r\n\r\n;/b\r\n",
        '[{"url": "/c", "parent": "/a"}, {"url": "/b", "parent": null}]',
        '{"url": "/c", "parent": "/a"}\n{"url": "/b", "parent": ""}\n',
    ],
)
def test_imports(tmp_path, text):
    assert list(imported(tmp_path, text).items()) == [("/c", "/a"), ("/b", None)]
    assert imported(tmp_path, text, parents={"/c": "/b"})["/c"] == "/b"


def test_a_second_parent_is_refused(tmp_path):
    with pytest.raises(CalaError, match="line 3 gives /c a second parent"):
        imported(tmp_path, "url,parent\n/c,/a\n/c,/b")


def test_pins_fix_parent_and_order():
    tree = mined({"/c": "/a", "/b": f"{ORIGIN}/a/"})
    assert [path_of(key) for key in tree.find(f"{ORIGIN}/a").children] == ["/c", "/b"]


def test_pins_that_cannot_be_followed_are_explained():
    pins = {"/gone": "/a", "/c": "/gone", "/": "/a", "/a": "/b", "/b": "/a", "https://other.example/x": None}
    *unknown, loop = unmet_pins(mined(pins), pins, f"{ORIGIN}/")
    assert unknown == [
        "/gone: no such page was indexed",
        "/c: its parent /gone was not indexed",
        "/: the home page has no parent",
    ]
    assert loop.endswith("it would be its own ancestor")

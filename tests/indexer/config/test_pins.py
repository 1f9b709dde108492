import pytest

from cala_core.errors import CalaError
from indexer.config import Config
from indexer.config.decisions import Decisions


def imported(folder, text, **settings):
    (folder / "tree").write_text(text, encoding="utf-8")
    return Decisions.load(Config({"hierarchy": {"import": "tree", **settings}}, folder / "cala.toml")).pins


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

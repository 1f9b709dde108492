import pkgutil
import re
from pathlib import Path

import pandas
import pytest

import cala_search
from cala_cli.example_site import serving

ROOT = Path(__file__).parents[1]


@pytest.fixture(scope="module")
def town(tmp_path_factory):
    data = tmp_path_factory.mktemp("town") / "data"
    with serving() as home:
        cala_search.index(home, data=data)
    return data


def test_the_manual_s_example_runs(tmp_path, monkeypatch, capsys):
    example = re.search(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(encoding="utf-8"), re.DOTALL)[1]
    monkeypatch.chdir(tmp_path)
    with serving() as home:
        exec(example.replace("https://www.example.org/", home), {})
    printed = capsys.readouterr().out
    assert printed.startswith("Alder Bay Council › Parking and travel › Parking permits http://")
    assert "\n      Resident permits\n" in printed


def test_search_export_augment_and_classifier_agree_on_a_page(town):
    hit = cala_search.search("parking permits", town, limit=1).hits[0]
    (page,) = (page for page in cala_search.export(town) if page.url == hit.url)
    (augmented,) = cala_search.augment([{"url": hit.url}], town)
    assert page.children == [child["url"] for child in augmented["cala"]["children"]]
    assert set(page.children) == {child.url for child in hit.children}
    assert len(page.children) == 4
    assert cala_search.classifier(town)(hit.url) == hit.url_class is not None


def test_a_study_with_the_tree_and_without_reads_the_same_lines(town):
    logs = sorted(ROOT.glob("sample_logs/*.log*"))
    with_tree, without = cala_search.study(*logs, data=town), cala_search.study(*logs)
    assert with_tree.lines == without.lines > 0
    assert with_tree.child_preference != without.child_preference


def test_an_unknown_site_is_refused_with_the_known_ones(town):
    with pytest.raises(cala_search.CalaError, match=r"The sites in .* are 127\.0\.0\.1"):
        cala_search.hierarchy(town, site="elsewhere.example")


def test_results_can_be_read_in_a_notebook(town):
    pages = pandas.DataFrame(cala_search.export(town)).set_index("url")
    results = cala_search.search("parking permits", town, limit=2)
    hits = pandas.DataFrame(results.hits)
    assert list(pages.loc[hits["url"], "class"]) == list(hits["class"]) == [hit.url_class for hit in results.hits]
    assert pages.loc[hits["url"][0], "ancestors"][-1]["title"] == "Parking and travel"
    assert repr(results).splitlines()[:2] == [
        f"<Results for 'parking permits': 2 of {results.total}",
        f"  <Hit Alder Bay Council › Parking and travel › Parking permits {results.hits[0].url}>",
    ]
    assert repr(cala_search.hierarchy(town)) == f"<Hierarchy of {pages.index[0]}: {len(pages)} pages>"


@pytest.mark.parametrize(
    "path",
    [
        "webui.app.create_app",
        "webui.blueprint.create_blueprint",
        "indexer.searcher.Searcher",
        "indexer.workspace.Workspace",
        "cala_core.menus.MENU_FUNCTIONS",
        "cala_core.patterns.classifier.Classifier",
        "cala_core.patterns.classes.UrlClasses",
    ],
)
def test_what_an_earlier_manual_imported_is_still_there(path):
    assert pkgutil.resolve_name(path) is getattr(cala_search, path.rpartition(".")[2])

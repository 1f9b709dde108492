import csv
import gzip
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import lxml.html
import pytest
from click.testing import CliRunner

from cala_cli.commands.logs import command
from cala_cli.main import main
from indexer.logs.samples import sample_logs
from indexer.logs.settings import LogSettings
from tests.indexer.logs.logs import GOOGLE, SITE, hierarchy_file, line, write
from tests.indexer.logs.town import index_town

VISIT = [line("/a", 0, GOOGLE), line("/a/1", 1, "/a")]
SAMPLES = [file.path for file in sample_logs()]


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def cala(*arguments, code=0):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result


def test_compressed_logs_may_be_piped_in(tmp_path):
    piped = subprocess.run(
        [sys.executable, "-m", "cala_cli", "logs", "-", "--json", "--hierarchy", hierarchy_file(tmp_path)],
        input=gzip.compress("\n".join(VISIT).encode()),
        env=os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"},
        capture_output=True,
        check=True,
    )
    report = json.loads(piped.stdout)
    assert (report["lines"], report["search_sessions_continued"], report["shortcuts"][0]["child_links"]) == (2, 1, 1)
    assert report["child_preference"]["search"]["rate"] == 0.5


def test_the_summary_leads_with_the_verdict(tmp_path):
    summary = cala("logs", write(tmp_path / "log", VISIT)).stdout
    assert summary.startswith("Too few clicks for a verdict")
    assert "URL folders stand in" in summary


def test_text_from_logs_and_sites_stays_text(tmp_path):
    titles = {"/": "Home", "/a": "=SUM(A1);@cmd", "/b": "<script>alert(1)</script>\x1b[2J"}
    pages = [{"url": SITE + path, "title": title, "parent": f"{SITE}/", "links": []} for path, title in titles.items()]
    pages[0]["parent"] = None
    tree = write(tmp_path / "tree", map(json.dumps, pages))
    log = write(tmp_path / "log", [line("/a"), line("/b", 1, "/a"), line("/%3Cimg%20src=x%3E%1B"), "<b>\x1b[2J"])

    summary = cala("logs", log, "--hierarchy", tree, "--html", "report.html", "--csv", "tables").stdout

    assert "<script>" in summary
    assert "\x1b" not in summary
    page = lxml.html.parse("report.html").getroot()
    assert "<script>alert(1)</script>" in page.text_content()
    assert page.xpath("//script | //img | //link | //b | //*[@src]") == []
    tables = {path.stem: path.read_text("utf-8-sig").splitlines() for path in Path("tables").iterdir()}
    assert "'=SUM(A1);'@cmd" in [row["name"] for row in csv.DictReader(tables["sections"])]
    for delimiter in ",;":
        cells = [cell for lines in tables.values() for row in csv.reader(lines, delimiter=delimiter) for cell in row]
        assert not any(cell.startswith(("=", "+", "-", "@")) for cell in cells)


def test_applied_links_show_under_results_and_outlive_indexing(tmp_path):
    def links():
        hits = json.loads(cala("search", "parking permits", "--data", data, "--json").stdout)["hits"]
        return [link["url"] for link in hits[0]["top_links"]]

    data = index_town(tmp_path / "data")
    report = json.loads(cala("logs", *SAMPLES, "--data", data, "--json").stdout)
    assert [entry["page"]["url"] for entry in report["unmatched"]] == ["/search"]
    assert (report["skipped"], len({file["formats"][0] for file in report["files"]})) == (0, 3)
    assert len(report["classes"]) > 3
    assert links() == []

    assert "now show learnt links" in cala("logs", *SAMPLES, "--data", data, "--apply").stderr
    learnt = links()
    assert len(learnt) == 6
    index_town(data)
    assert links() == learnt
    assert (
        "nothing was applied" in cala("logs", write(tmp_path / "log", VISIT), "--data", data, "--apply", code=1).stderr
    )
    assert links() == learnt
    cala("logs", "--data", data, "--unapply")
    assert links() == []
    assert not any(re.search(rb"198\.18\.|Mozilla", path.read_bytes()) for path in (data / "logs").iterdir())

    saved = next((data / "logs").glob("*.json"))
    saved.write_text('{"format": 99}')
    assert "newer version" in cala("logs", *SAMPLES, "--data", data, code=1).stderr
    assert saved.read_text() == '{"format": 99}'


def test_studies_are_named_added_to_compared_listed_and_deleted(tmp_path):
    data = ("--data", index_town(tmp_path / "data"))
    for sample in SAMPLES:
        assert "Kept as the study nightly" in cala("logs", sample, *data, "--add", "nightly").stderr
    at_once = json.loads(cala("logs", *SAMPLES, *data, "--study", "whole", "--json").stdout)
    assert json.loads(cala("logs", *data, "--study", "nightly", "--json").stdout) == at_once
    assert at_once["site_searches"]["replay"]["first_hit"] > 50
    summary = cala("logs", *data, "--study", "nightly", "--until", "2026-06-14", "--compare", "2026-06-08").stdout
    assert summary.startswith("Nothing has clearly changed.")
    cala("logs", *data, "--delete", "whole")
    assert [row.split()[0] for row in cala("logs", *data, "--list").stdout.splitlines()] == ["Study", "nightly"]
    assert "The latest are: nightly" in cala("logs", *data, "--study", "whole", code=1).stderr


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        ("log --apply", 2, "need --data"),
        ("log --since soon", 1, "no day"),
        ("log --data d --list", 2, "does not go with --list"),
        ("log --data d --hierarchy h", 2, "not both"),
        ("nothing.log", 1, "no file nothing.log"),
        ("log --html none/report.html", 1, "Cannot write none/report.html"),
    ],
)
def test_mistakes_are_explained(tmp_path, arguments, code, message):
    write(tmp_path / "log", VISIT)
    assert message in cala("logs", *arguments.split(), code=code).stderr


def test_a_workspace_that_was_not_used_is_pointed_out(tmp_path):
    write(tmp_path / "log", VISIT)
    assert "add --data" not in cala("logs", "log").stderr
    index_town(tmp_path / "cala-data")
    assert "add --data cala-data" in cala("logs", "log").stderr


def test_options_override_the_settings(tmp_path):
    write(tmp_path / "cala.toml", ["[logs]", 'hosts = ["a.example"]'])
    write(tmp_path / "log", [f"{host}.example:80 {line('/')}" for host in "abb"])
    assert json.loads(cala("logs", "log", "--json").stdout)["page_views"] == 1
    assert json.loads(cala("logs", "log", "--json", "--host", "b.example").stdout)["page_views"] == 2


def test_the_manual_names_every_option_and_setting():
    manual = (Path(__file__).parents[2] / "docs" / "logs.md").read_text(encoding="utf-8")
    options = [name for parameter in command.params for name in parameter.opts if name.startswith("--")]
    assert [name for name in [*options, *LogSettings.__struct_fields__] if f"`{name}" not in manual] == []

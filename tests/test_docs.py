"""Holds the manual to the code."""

import re
from pathlib import Path

import click
import msgspec
import pytest

import cala_search
from cala_cli.main import COMMANDS, main
from cala_core.estate.profiles import Profile
from cala_core.extract.selectors import ContentSelectors
from cala_core.mining.witnesses import WITNESSES
from cala_core.overrides import Overrides
from cala_core.search.semantic import SemanticSettings
from cala_core.search.settings import SearchSettings
from indexer.config import TABLES
from indexer.logs.settings import LogSettings
from indexer.sources.settings import CrawlSettings
from webui.settings import UiSettings

ROOT = Path(__file__).parents[1]
PAGES = {path: path.read_text(encoding="utf-8") for path in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")))}
REFERENCE = PAGES[ROOT / "docs/reference.md"]
SETTINGS = {
    "crawl": CrawlSettings,
    "content": ContentSelectors,
    "hierarchy": Overrides,
    "estate": Profile,
    "search": SearchSettings,
    "semantic": SemanticSettings,
    "ui": UiSettings,
    "logs": LogSettings,
}
OPTION = re.compile(r"(?<![\w-])--[a-z][a-z-]+")


def explanation_of(name):
    """The reference, and the pages that its row for `name` points to."""
    (row,) = (line for line in REFERENCE.splitlines() if re.match(rf"\| `\[*{name}\]*` ", line))
    return REFERENCE + "".join(PAGES[ROOT / "docs" / page] for page in re.findall(r"\((\w+\.md)\)", row))


def options_of(name):
    command = main.get_command(click.Context(main), name)
    parameters = (p for each in (command, *getattr(command, "commands", {}).values()) for p in each.params)
    return {option for p in parameters for option in (*p.opts, *p.secondary_opts) if option.startswith("--")}


@pytest.mark.parametrize("name", COMMANDS)
def test_every_option_is_explained(name):
    assert options_of(name) - set(OPTION.findall(explanation_of(f"cala {name}"))) == set()


def test_examples_use_only_options_that_exist():
    examples = re.findall(r"(?<![\w/-])cala ([a-z]+)\b([^`|#\n]*)", "\n".join(PAGES.values()))
    used = {
        (name, option)
        for name, rest in examples
        if name in COMMANDS
        for option in OPTION.findall(rest.split(" -- ")[0])
    }
    assert used
    assert {(name, option) for name, option in used if option not in {*options_of(name), "--help"}} == set()


@pytest.mark.parametrize("table", TABLES)
def test_every_setting_is_explained(table):
    keys = [field.encode_name for field in msgspec.structs.fields(SETTINGS[table])] if table in SETTINGS else []
    explanation = explanation_of(table)
    assert [key for key in keys if not re.search(rf"`{key}\b|^{key} =|\.{key}\]", explanation, re.MULTILINE)] == []


def test_every_name_of_the_python_api_is_explained():
    assert [name for name in cala_search.__all__ if f"`{name}" not in PAGES[ROOT / "docs/python.md"]] == []


def test_every_witness_is_explained():
    assert [name for name in WITNESSES if f"| {name} |" not in PAGES[ROOT / "docs/architecture.md"]] == []


def test_the_readme_lists_every_page():
    listed = set(re.findall(r"\(docs/(\w+\.md)", PAGES[ROOT / "README.md"]))
    assert listed == {path.name for path in PAGES if path.parent.name == "docs"}


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_links_lead_to_files_and_headings(path):
    for file, fragment in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", PAGES[path]):
        target = (path.parent / file).resolve() if file else path
        assert target.exists()
        headings = re.findall(r"^#+ (.*)", PAGES.get(target, ""), re.MULTILINE)
        assert not fragment or fragment in [re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings]

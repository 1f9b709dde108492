"""`pyproject.toml` names what the code imports, and nothing else. `make test-oldest` checks its lower bounds."""

import ast
import re
import sys
import tomllib
from pathlib import Path

from indexer.pipeline import index
from tests.indexer.live_site import found, page

ROOT = Path(__file__).parent.parent
PYPROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
OWN = PYPROJECT["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]
# Where a distribution is not named like its module.
DISTRIBUTIONS = {
    "ada_url": "ada-url",
    "backports": "backports.zstd",
    "crawleruseragents": "crawler-user-agents",
    "huggingface_hub": "huggingface-hub",
    "opensearchpy": "opensearch-py",
    "Stemmer": "pystemmer",
    "tomli_w": "tomli-w",
}


def modules_used():
    for path in (path for package in OWN for path in (ROOT / package).rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_bytes())):
            match node:
                case ast.Import(names):
                    yield from (alias.name for alias in names)
                case ast.ImportFrom(module, level=0) | ast.Call(ast.Name("find_spec"), [ast.Constant(module)]):
                    yield module


def test_every_import_is_declared_and_every_dependency_is_used_and_bounded():
    project = PYPROJECT["project"]
    extras = [needs for name, needs in project["optional-dependencies"].items() if name not in ("bench", "dev")]
    requirements = [requirement for needs in (project["dependencies"], *extras) for requirement in needs]
    standard = {*sys.stdlib_module_names, "compression"}  # from Python 3.14
    foreign = {module.partition(".")[0] for module in modules_used()} - standard - {*OWN}
    declared = {re.match(r"[\w.-]+", requirement)[0] for requirement in requirements}
    assert {DISTRIBUTIONS.get(module, module) for module in foreign} == declared
    assert [requirement for requirement in requirements if ">=" not in requirement] == []


def test_a_page_in_undeclared_windows_1252_can_be_searched(tmp_path):
    (tmp_path / "site").mkdir()
    text = "Unsere Öffnungszeiten für Gäste: täglich, außer im März. Größere Gruppen müssen früh buchen."
    (tmp_path / "site/index.html").write_bytes(page("Zoo", text=text).encode("cp1252"))
    index(str(tmp_path / "site"), data=tmp_path / "data")
    assert found(tmp_path / "data", "Öffnungszeiten") == ["/"]

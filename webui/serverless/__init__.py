"""`cala static`: Pagefind finds and ranks, and the search page and the dialog show its results as they show ours.

index.html, assets/   the search page, and the scripts and styles that a server would send
pagefind/             Pagefind's index, in which a page is known by a number
hits/                 each page as a result, with its trail and child links, by that number
static.js             which answers in the server's place
cala-static.json      the dialog, the words and the sections, for that script
"""

import os
import shutil
from collections import Counter
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec import Struct, json

from cala_core.errors import CalaError
from cala_core.model.tree import Node
from cala_core.search.results.pages import Content
from indexer.config import Config
from indexer.searcher import Searcher
from indexer.sources.folder import made_up_address
from indexer.text_export import chosen_sites, findable_pages
from indexer.workspace import Workspace
from webui.serverless.pagefind_index import build_index, document
from webui.serverless.rendering import SIGN_OF_A_BUILD, Renderer
from webui.serverless.sections import Sections

MANIFEST = "cala-static.json"
_OWN = ("index.html", "static.js", "assets", "hits", "pagefind", MANIFEST)
_HITS_A_FILE = 8  # a page of results needs up to ten such files
_LEAST_SHARE, _LEAST_PAGES = 0.1, 50  # a language with either has an index of its own


class StaticBuild(Struct):
    pages: int
    notes: list[str]


def write_static(
    out: str | Path, data: str | Path = "cala-data", config: Config | None = None, site: str | None = None
) -> StaticBuild:
    """Write a search of the public sites, or of one, into the folder `out`, in place of an earlier one."""
    if not find_spec("pagefind"):
        raise CalaError("This needs Pagefind: pip install 'cala-search[static]'.")
    out, config = Path(out), config or Config()
    try:
        _check_is_ours(out)
        with TemporaryDirectory(prefix="cala-static-") as folder:
            build = _build(Path(folder), out, Path(data), config, site)
            _clear(out)
            if not build.pages:
                raise CalaError("There is no public page that may be searched, so no search was written.")
            shutil.copytree(Path(folder) / "out", out, dirs_exist_ok=True)
    except OSError as error:
        raise CalaError(f"Cannot write the search to {out}: {error.strerror or error}.") from error
    return build


def _build(folder: Path, out: Path, data: Path, config: Config, site: str | None) -> StaticBuild:
    searcher = Searcher.open(data, config)
    named = chosen_sites(searcher, site)
    keys = [key for key in named if not searcher.sites()[key].private]
    notes = [f"{key} is private, and is left out." for key in named if key not in keys]
    pages = [page for key in keys for page in findable_pages(searcher, key, private=False)]
    if not pages:
        return StaticBuild(0, notes)

    relative_roots = {}
    for record in (record for record in Workspace(data).sites() if record.key in keys):
        source = Path(record.source)
        if source.is_dir() and out.resolve().is_relative_to(source.resolve()):
            relative_roots[record.root] = f"./{Path(os.path.relpath(source.resolve(), out.resolve())).as_posix()}/"
        elif record.root == made_up_address(source.resolve()):
            notes.append(f"Links lead to {record.root}. Index with --base-url, or put --out inside {source}.")
    sections = Sections([content.place for _, content in pages], [searcher.sites()[key].home for key in keys])
    _write(folder, pages, sections, Renderer(data, config, searcher, site and keys[0], relative_roots))
    return StaticBuild(len(pages), notes)


def _write(folder: Path, pages: list[tuple[Node, Content]], sections: Sections, renderer: Renderer) -> None:
    documents, out = folder / "documents", folder / "out"
    for each in (documents, out / "hits"):
        each.mkdir(parents=True)
    languages, hits = _languages([node for node, _ in pages]), []
    for number, (node, content) in enumerate(pages):
        language = node.language if node.language in languages else languages[0]
        html = document(content, language, sections.holding(content.place), is_titled=not node.continues)
        (documents / f"{number}.html").write_text(html, encoding="utf-8")
        hits.append(renderer.hit(content, language))
    build_index(documents, out / "pagefind")
    for number, start in enumerate(range(0, len(hits), _HITS_A_FILE)):
        (out / "hits" / f"{number}.json").write_bytes(json.encode(hits[start : start + _HITS_A_FILE]))
    interfaces = {language: renderer.interface(language) for language in languages}
    manifest = {"hitsAFile": _HITS_A_FILE, "languages": interfaces, "sections": sections.listed}
    (out / MANIFEST).write_bytes(json.encode(manifest))
    (out / "index.html").write_text(renderer.search_page(languages[0]), encoding="utf-8")
    renderer.copy_scripts_and_styles(out)


def _languages(pages: list[Node]) -> list[str]:
    """The commonest first. Pagefind searches one at a time, so a few stray pages join the commonest."""
    counts = Counter(page.language for page in pages if page.language).most_common()
    least = min(_LEAST_SHARE * len(pages), _LEAST_PAGES, counts[0][1]) if counts else 0
    return [language for language, count in counts if count >= least] or ["en"]


def _check_is_ours(out: Path) -> None:
    page = out / "index.html"
    is_ours = SIGN_OF_A_BUILD.encode() in page.read_bytes() if page.is_file() else (out / MANIFEST).exists()
    if not is_ours and (taken := [name for name in _OWN if (out / name).exists()]):
        raise CalaError(f"{out} has its own {taken[0]}. Give the search a folder for itself, such as {out / 'search'}.")


def _clear(out: Path) -> None:
    """An earlier build may hold pages that have since gone, or turned private."""
    for path in (out / name for name in _OWN):
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)

"""The server's own pages and results, rendered once for a folder that may be served under any path."""

import shutil
from collections.abc import Mapping
from pathlib import Path

import lxml.html
from msgspec import Struct, structs

from cala_core.search.results import Hit, Results
from cala_core.search.results.pages import Content
from indexer.config import Config
from indexer.searcher import Searcher
from webui.app import create_app
from webui.views.listing import Listing
from webui.web.rendering import render
from webui.web.service import Service

SIGN_OF_A_BUILD = 'data-results="./static.js"'  # in its search page
_STATIC = Path(__file__).parents[1] / "static"
_NEEDING_A_SERVER = ".masthead nav, .start > .muted, .applied, form [type=hidden], .links .all"
PHRASES = (
    *("Sections", "Everywhere", "Narrow the results", "Skip to the filters", "Remove this filter", "Search everywhere"),
    *("No results", "Nothing found for “{query}”", "Check the spelling, or try fewer or more general words."),
    *("Pages", "Previous", "Next"),
)


class Interface(Struct):
    """In one language. All is HTML."""

    dialog: str
    language: str  # of the words, which may not be there in that of the pages
    words: dict[str, str]
    counts: dict[str, str]  # "{count} results", by plural form


class Renderer:
    """`relative_roots` has the way from the output to each site whose folder it lies in."""

    def __init__(
        self, data: Path, config: Config, searcher: Searcher, site: str | None, relative_roots: Mapping[str, str]
    ) -> None:
        self._app = create_app(data, config, searcher=searcher)
        self._app.testing = True  # a fault in the owner's templates must not be written as an error page
        self._service: Service = self._app.extensions["cala"]
        self._site = site or ""
        self._replacements = {**relative_roots, "/own.css": "./assets/own.css", "/": "./"}

    def hit(self, content: Content, language: str) -> str:
        """static.js puts the words that matched in place of the snippet."""
        snippet = "" if content.text.nosnippet else "…"
        hit = Hit(**structs.asdict(content.place), snippet=snippet, highlights=[], title_highlights=[])
        with self._app.test_request_context(query_string=self._parameters(language)):
            html = render("static_hit.html", listing=Listing(Results(query="", hits=[hit]), "", {}))
        return self._serialised(lxml.html.fragment_fromstring(html.strip()))

    def interface(self, language: str) -> Interface:
        words = self._service.translations.choose([self._parameters(language)["locale"]])
        parts = lxml.html.fragment_fromstring(self._page("/dialog", language), create_parent=True)
        phrases = {phrase: str(words.say(phrase)) for phrase in PHRASES}
        return Interface(
            self._serialised(parts), words.language, phrases, words.forms("{count} result", "{count} results")
        )

    def search_page(self, language: str) -> str:
        page = lxml.html.document_fromstring(self._page("/", language))
        page.set("lang", language)  # Pagefind chooses its index by this
        for links in page.cssselect(".starts"):  # the next `cala index` of the folder could take them for a menu
            links.drop_tree()
        page.xpath("head")[0].append(page.makeelement("meta", name="robots", content="noindex"))
        return f"<!doctype html>\n{self._serialised(page)}"

    def copy_scripts_and_styles(self, out: Path) -> None:
        folder = shutil.copytree(_STATIC, out / "assets", copy_function=shutil.copyfile)
        (folder / "static.js").rename(out / "static.js")  # the links in its answers are relative to it
        if self._service.stylesheet:
            shutil.copyfile(self._service.stylesheet, folder / "own.css")

    def _parameters(self, language: str) -> dict[str, str]:
        return {"locale": self._service.settings.language or language, "site": self._site}

    def _page(self, path: str, language: str) -> str:
        return self._app.test_client().get(path, query_string=self._parameters(language)).text

    def _serialised(self, element: lxml.html.HtmlElement) -> str:
        for unwanted in element.cssselect(_NEEDING_A_SERVER):
            unwanted.drop_tree()
        for form in element.cssselect("form[data-results]"):
            form.set("data-results", "./static.js")
        element.rewrite_links(self._relative, resolve_base_href=False)
        return lxml.html.tostring(element, encoding="unicode")

    def _relative(self, url: str) -> str:
        start = next((start for start in self._replacements if url.startswith(start)), None)
        return self._replacements[start] + url.removeprefix(start) if start else url

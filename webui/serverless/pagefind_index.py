"""Pages as Pagefind reads them, and its index of them."""

import asyncio
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from markupsafe import Markup

from cala_core.errors import CalaError
from cala_core.search.results.pages import Content
from cala_core.search.text.segmentation import is_ideographic, segments


def document(content: Content, language: str, sections: Sequence[int], is_titled: bool) -> str:
    """The title is searched as metadata, and so stays out of snippets. Page 2 of a list goes without."""
    title, text = content.place.title, content.text
    parts = [Markup('<html lang="{}"><head><meta charset="utf-8">').format(language)]
    parts += [
        Markup('<meta data-pagefind-meta="title[content]" content="{}">').format(_spaced(title, language) * is_titled)
    ]
    parts += [Markup('<meta data-pagefind-filter="section[content]" content="{}">').format(n) for n in sections]
    parts += [Markup("</head><body>")]
    if not any(section.text for section in text.sections):  # a page without words would be left out
        parts += [Markup("<h1>{}</h1>").format(title)]
    for section in text.sections:
        if section.heading not in ("", title):
            parts += [Markup('<h2 id="{}">{}</h2>').format(section.anchor, section.heading)]
        parts += [Markup("<p>{}</p>").format(line) for line in section.text.splitlines()]
    if text.description and not any(text.description in section.text for section in text.sections):
        parts += [Markup("<p>{}</p>").format(text.description)]
    return "\n".join([*parts, Markup("<p>{}</p>").format(text.unquoted)])


def _spaced(title: str, language: str) -> str:
    """Pagefind splits Chinese and Japanese queries into words, but not metadata."""
    parts = title.split()
    words = (word for part in filter(is_ideographic, parts) for _, word, _ in segments(part, [language]))
    return " ".join([*parts, *words])


def build_index(documents: Path, out: Path) -> None:
    """From a folder, since Pagefind's client waits a tenth of a second for each page that is sent by itself."""
    from pagefind.index import IndexConfig, PagefindIndex

    async def build() -> None:
        async with PagefindIndex(IndexConfig(output_path=str(out))) as index:
            await index.add_directory(str(documents))

    try:
        with ThreadPoolExecutor(1) as pool:  # the caller's thread may have an event loop, as a notebook's does
            pool.submit(asyncio.run, build()).result()
    except FileNotFoundError as error:
        raise CalaError("Pagefind's program is missing: pip install 'cala-search[static]'.") from error
    for unused in (*out.glob("*ui.js"), *out.glob("*ui.css"), *out.glob("*highlight.js")):
        unused.unlink()

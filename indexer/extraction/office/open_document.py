"""The visible paragraphs of an OpenDocument text, spreadsheet or presentation."""

from collections.abc import Container, Iterator
from zipfile import ZipFile

from lxml import etree
from lxml.etree import _Element as Element

from indexer.extraction.documents import Paragraph
from indexer.extraction.office.parts import SPACES, UNPUBLISHED, attribute, elements, name_of

# How a sheet, a section or some text, a slide, and a row or column say that they are hidden, themselves or by a style.
_HIDING = {
    *(("display", value) for value in ("false", "none")),
    *(("visibility", value) for value in ("hidden", "collapse", "filter")),
}
_CELLS = ("table-cell", "covered-table-cell")


def paragraphs(archive: ZipFile) -> Iterator[Paragraph]:
    hidden_styles: set[str] = set()
    for element in _in_visible_columns(archive):
        if name_of(element) == "style":
            if any(_is_hidden(properties, ()) for properties in element):
                hidden_styles.add(attribute(element, "name"))
        elif not any(_is_hidden(each, hidden_styles) for each in (element, *element.iterancestors())):
            yield Paragraph(_visible_text(element, hidden_styles), is_heading=name_of(element) == "h")


def _in_visible_columns(archive: ZipFile) -> Iterator[Element]:
    """Paragraphs and headings, after the styles. Neither columns nor cells say where they are, so they are counted."""
    yield from elements(archive, "styles.xml", "style")
    hidden_columns: list[range] = []
    declared = column = 0
    for element in elements(archive, "content.xml", "style", "p", "h", "table", "table-column", "table-row", *_CELLS):
        name, width = name_of(element), int(attribute(element, "number-columns-repeated") or 1)
        if name == "table-column":
            if _is_hidden(element, ()):
                hidden_columns.append(range(declared, declared + width))
            declared += width
        elif name in _CELLS:
            column += width
        elif name == "table-row":
            column = 0
        elif name == "table":
            hidden_columns, declared = [], 0
        elif not any(column in columns for columns in hidden_columns):
            yield element


def _is_hidden(element: Element, hidden_styles: Container[str]) -> bool:
    attributes = {(key.rpartition("}")[2], value) for key, value in element.items()}
    return not _HIDING.isdisjoint(attributes) or any(
        name == "style-name" and value in hidden_styles for name, value in attributes
    )


def _visible_text(paragraph: Element, hidden_styles: Container[str]) -> str:
    etree.strip_elements(paragraph, *UNPUBLISHED, with_tail=False)
    for span in [span for span in paragraph.iter("{*}span") if _is_hidden(span, hidden_styles)]:
        span.clear(keep_tail=True)
    for space in paragraph.iter(*SPACES):
        space.text = " "
    return etree.tostring(paragraph, method="text", encoding=str, with_tail=False)

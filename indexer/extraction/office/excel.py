"""The visible cells of an Excel workbook."""

import re
from collections.abc import Iterator
from datetime import datetime, timedelta
from functools import reduce
from zipfile import ZipFile

from lxml.etree import _Element as Element

from indexer.extraction.documents import Paragraph
from indexer.extraction.office.parts import FALSE, attribute, elements, name_of, numbered, text_of_runs

_SHEET = re.compile(r"xl/worksheets/sheet(\d+)\.xml")
# A date is stored as a number of days. Only the number format of its cell tells it from other numbers.
_BUILT_IN_FORMATS = {**dict.fromkeys((14, 15, 16, 17), "d"), **dict.fromkeys((18, 19, 20, 21), "h"), 22: "d h"}
_LITERALS = re.compile(r'"[^"]*"|\[[^]]*]|[\\_*].')
_DAY_ZERO, _DAY_ZERO_OF_1904 = datetime(1899, 12, 30), datetime(1904, 1, 1)
_LAST_DAY = 2_957_000  # late in the year 9999


def cells(archive: ZipFile) -> Iterator[Paragraph]:
    strings = list(map(text_of_runs, elements(archive, "xl/sharedStrings.xml", "si")))
    time_formats, day_zero = _time_formats(archive), _day_zero(archive)

    def shown(cell: Element) -> str:
        if not (value := cell.findtext("{*}v")):
            return text_of_runs(cell)
        kind = cell.get("t", "n")
        if kind == "n" and (time_format := time_formats.get(cell.get("s", ""))) and 0 <= float(value) < _LAST_DAY:
            return format(day_zero + timedelta(seconds=round(float(value) * 86_400)), time_format)
        return strings[int(value)] if kind == "s" else value

    hidden = _hidden_sheets(archive)
    for sheet in numbered(archive, _SHEET):
        if sheet.rpartition("/")[2] not in hidden:
            yield from (Paragraph(shown(cell)) for cell in _visible_cells(archive, sheet))


def _visible_cells(archive: ZipFile, sheet: str) -> Iterator[Element]:
    hidden_columns: list[range] = []
    for element in elements(archive, sheet, "col", "row"):
        is_hidden = element.get("hidden", "0") not in FALSE
        if name_of(element) == "col":
            if is_hidden:
                hidden_columns.append(range(int(element.get("min", 0)), int(element.get("max", 0)) + 1))
        elif not is_hidden:
            column = 0
            for cell in element:
                column = _column(cell.get("r", "")) or column + 1
                if not any(column in columns for columns in hidden_columns):
                    yield cell


def _column(reference: str) -> int:
    """That of "AB7" is 28."""
    return reduce(lambda number, letter: number * 26 + ord(letter) - ord("A") + 1, reference.rstrip("0123456789"), 0)


def _hidden_sheets(archive: ZipFile) -> set[str]:
    """The names of their parts."""
    sheets = elements(archive, "xl/workbook.xml", "sheet")
    ids = {attribute(sheet, "id") for sheet in sheets if sheet.get("state", "visible") != "visible"}
    relationships = elements(archive, "xl/_rels/workbook.xml.rels", "Relationship")
    return {each.get("Target", "").rpartition("/")[2] for each in relationships if each.get("Id") in ids}


def _time_formats(archive: ZipFile) -> dict[str, str]:
    """For `strftime`, by the number of a cell's style. Empty for a style that shows neither day nor time."""
    codes = {str(number): code for number, code in _BUILT_IN_FORMATS.items()}
    for custom in elements(archive, "xl/styles.xml", "numFmt"):
        codes[custom.get("numFmtId", "")] = _LITERALS.sub("", custom.get("formatCode", "")).lower()
    styles = (style for listed in elements(archive, "xl/styles.xml", "cellXfs") for style in listed)
    return {str(number): _time_format(codes.get(style.get("numFmtId", ""), "")) for number, style in enumerate(styles)}


def _time_format(code: str) -> str:
    return " ".join(["%Y-%m-%d"] * ("d" in code or "y" in code) + ["%H:%M"] * ("h" in code))


def _day_zero(archive: ZipFile) -> datetime:
    settings = elements(archive, "xl/workbook.xml", "workbookPr")
    return _DAY_ZERO if all(each.get("date1904", "0") in FALSE for each in settings) else _DAY_ZERO_OF_1904

"""A report as CSV tables, for a spreadsheet."""

import csv
import io
from collections.abc import Iterator, Sequence
from typing import Any

from msgspec import to_builtins

from cala_core.study.report import Report

Row = dict[str, Any]

_FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")


def csv_tables(report: Report) -> dict[str, bytes]:
    """Each table by its file name."""
    return {f"{name}.csv": csv_table(rows) for name, rows in _tables(to_builtins(report)).items()}


def _tables(report: dict[str, Any]) -> dict[str, list[Row]]:
    figures = {name: value for name, value in report.items() if not isinstance(value, list | dict)}
    figures |= dict(_cells({name: report[name] for name in ("left_out", "moves")}))
    figures |= dict(_cells((report["site_searches"] or {}).get("replay") or {}, "replay."))
    own_search = report["own_search"] or {}
    return {
        "summary": [{"figure": name, "value": value} for name, value in figures.items()],
        "preference": [
            {"links": kin, "scope": scope, **row}
            for kin in ("child", "parent")
            for scope, row in report[f"{kin}_preference"].items()
        ],
        "learning": report["learning"]["shortcuts"],
        "bots": [{"name": name, "requests": requests} for name, requests in report["bots"].items()],
        "unclicked": [
            {"parent": entry["parent"], "clicks": entry["clicks"], "child": child}
            for entry in report["unclicked"]
            for child in entry["children"]
        ],
        **{name: [_without(group, "pages") for group in report[name]] for name in ("sections", "classes")},
        "pages": [{"section": group["name"], **page} for group in report["sections"] for page in group["pages"]],
        **{name: report[name] for name in ("shortcuts", "arrivals", "flows", "detours", "unmatched", "weeks")},
        "change": (report["change"] or {}).get("shifts", []),
        "search_terms": (report["site_searches"] or {}).get("terms", []),
        **{name: own_search.get(name, []) for name in ("top_queries", "queries_without_results", "links")},
    }


def _without(row: Row, name: str) -> Row:
    return {column: value for column, value in row.items() if column != name}


def _cells(row: Row, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in row.items():
        if isinstance(value, tuple):
            value = dict(zip(("low", "high"), value, strict=True))
        if isinstance(value, dict):
            yield from _cells(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value


def csv_table(rows: list[Row], columns: Sequence[str] = ()) -> bytes:
    """The byte-order mark tells Excel that the text is UTF-8."""
    cells = [{column: _inert(value) for column, value in _cells(row)} for row in rows]
    text = io.StringIO()
    writer = csv.DictWriter(text, columns or dict.fromkeys(column for row in cells for column in row))
    if cells or columns:
        writer.writeheader()
        writer.writerows(cells)
    return text.getvalue().encode("utf-8-sig")


def _inert(value: object) -> object:
    """Titles, URLs and queries come from outside, and must not run as formulas, even where cells end at semicolons."""
    if not isinstance(value, str):
        return value
    text = "".join(character if character.isprintable() else " " for character in value)
    return ";".join(f"'{part}" if part.lstrip(' "').startswith(_FORMULA_STARTS) else part for part in text.split(";"))

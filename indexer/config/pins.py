"""The parents in the file from a CMS that `[hierarchy]` in `cala.toml` may name."""

import csv
import json
from collections.abc import Iterator
from pathlib import Path

from webencodings import decode

from cala_core.errors import CalaError


def read_pins(path: Path) -> dict[str, str | None]:
    """Page and parent, siblings in their order."""
    try:
        text = decode(path.read_bytes(), "utf-8", "strict")[0]
        rows = _json_rows(text) if text.lstrip().startswith(("{", "[")) else _csv_rows(text)
        return _pins(rows)
    except OSError as error:
        raise CalaError(f"Cannot read the hierarchy in {path}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise CalaError(f"The hierarchy in {path} is not UTF-8; save it with that encoding.") from error
    except (ValueError, csv.Error) as error:
        raise CalaError(f"Cannot read the hierarchy in {path}: {error}.") from error


def _pins(rows: Iterator[tuple[str, object, object]]) -> dict[str, str | None]:
    pins: dict[str, str | None] = {}
    for where, url, parent in rows:
        if not url or not isinstance(url, str) or not isinstance(parent, str | None):
            raise ValueError(f"{where} needs a `url` and a `parent`, which may be empty")
        if pins.setdefault(url, parent or None) != (parent or None):
            raise ValueError(f"{where} gives {url} a second parent")
    return pins


def _json_rows(text: str) -> Iterator[tuple[str, object, object]]:
    """One array, or an object a line as `cala export` writes them."""
    is_array = text.lstrip().startswith("[")
    records = json.loads(text if is_array else f"[{','.join(filter(str.strip, text.split(chr(10))))}]")
    for number, record in enumerate(records, 1):
        fields = record if isinstance(record, dict) else {}
        yield f"record {number}", fields.get("url"), fields.get("parent", ...)


def _csv_rows(text: str) -> Iterator[tuple[str, object, object]]:
    lines = text.splitlines()
    for skipped, line in enumerate(lines):
        for delimiter in ",;\t":
            header = [cell.strip().lower() for cell in next(csv.reader([line], delimiter=delimiter), [])]
            if "url" in header and "parent" in header:
                for number, row in enumerate(csv.reader(lines[skipped + 1 :], delimiter=delimiter), skipped + 2):
                    cells = dict(zip(header, map(str.strip, row), strict=False))
                    if cells.get("url") or cells.get("parent"):
                        yield f"line {number}", cells.get("url"), cells.get("parent")
                return
    raise ValueError("it is neither JSON nor a table with the columns `url` and `parent`")

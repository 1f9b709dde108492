"""Parents that the owner has fixed: `[hierarchy]` in `cala.toml`, and the file from a CMS that it may name."""

import csv
import json
from collections.abc import Iterator, Mapping
from pathlib import Path

from msgspec import Struct, field
from webencodings import decode

from cala_core.errors import CalaError
from cala_core.model.tree import Hierarchy, Node
from cala_core.urls import page_key, resolve
from indexer.config import Config


class HierarchySettings(Struct, frozen=True, forbid_unknown_fields=True):
    parents: dict[str, str] = {}  # page → parent, each a URL or a path; "" for none
    import_from: str | None = field(default=None, name="import")


def load_pins(config: Config) -> dict[str, str | None]:
    """Page → parent, siblings in their order. Pins in `cala.toml` overrule the imported ones."""
    settings = config.table("hierarchy", HierarchySettings)
    imported = _read(config.path.parent / settings.import_from) if settings.import_from else {}
    return imported | {page: parent or None for page, parent in settings.parents.items()}


def unmet_pins(tree: Hierarchy, pins: Mapping[str, str | None], start: str) -> list[str]:
    """Say which pins the mined tree does not follow, and why. Those that concern another site are left out."""
    folder = page_key(resolve(start, ".") or start).rstrip("/") + "/"

    def find(name: str) -> Node | None:
        node = tree.find(resolve(tree.home, name) or name)
        return tree.nodes[node.continues] if node and node.continues else node

    def fault(name: str, parent_name: str | None) -> str | None:
        page, parent = find(name), find(parent_name) if parent_name else None
        if page is None:
            is_ours = parent or page_key(resolve(tree.home, name) or folder).startswith(folder)
            return "no such page was indexed" if is_ours else None
        if parent_name and parent is None:
            return f"its parent {parent_name} was not indexed"
        if tree.parent_page(page) == parent:
            return None
        if page.key == tree.home:
            return "the home page has no parent"
        if parent and page in (parent, *tree.ancestors(parent)):
            return f"below {parent_name} it would be its own ancestor"
        return "another pin names the same page"

    return [f"{name}: {reason}" for name, parent in pins.items() if (reason := fault(name, parent))]


def _read(path: Path) -> dict[str, str | None]:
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

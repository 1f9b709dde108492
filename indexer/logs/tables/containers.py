"""Telling a table from a log by its first bytes, and the SQL that scans it."""

import csv
import glob
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace
from webencodings import decode, iter_decode

from indexer.logs.formats.layout import literal, role_of
from indexer.logs.tables import headings

_LINES_ABOVE = 30  # a title, and the comments that analytics tools put before the header
_DELIMITERS = ",;\t|"
_JSON = re.compile(r'\s*(?:\[\s*)?\{\s*"')
_KEY = re.compile(r'"([\w$ .()-]{1,40})"\s*:')
_EXPORT = re.compile(r"event_params|(?:\w+ \()?actionDetails[\w )]*")  # a column of Google Analytics, or of Matomo
_LONGEST_ROW = 16_000_000


class Table(Struct, frozen=True):
    name: str  # of the file, for people
    container: Literal["CSV", "JSON", "Parquet"]
    columns: tuple[str, ...] = ()  # of JSON, the keys at any depth
    delimiter: str = ""  # of JSON, a comma in an array and nothing between lines
    lines_above: int = 0
    path: Path = Path()
    is_ragged: bool = False  # some rows lack their last cells

    def scan(self, json_types: dict[str, str] | None = None) -> str:
        """Cells of CSV are all text."""
        path = literal(glob.escape(str(self.path.absolute())))
        options = "compression = 'uncompressed', hive_partitioning = false"
        if self.container == "Parquet":
            return f"read_parquet({path}, hive_partitioning = false)"
        if self.container == "JSON":
            types = ", ".join(f"{literal(key)}: {literal(kind)}" for key, kind in (json_types or {}).items())
            form = "format = 'array'" if self.delimiter else "format = 'newline_delimited', ignore_errors = true"
            return f"read_json({path}, columns = {{{types}}}, {form}, {options})"
        columns = ", ".join(f"{literal(name)}: 'TEXT'" for name in self.columns)
        return f"""read_csv({path}, columns = {{{columns}}}, delim = {literal(self.delimiter)}, quote = '"',
            escape = '"', skip = {self.lines_above}, header = true, auto_detect = false, strict_mode = false,
            null_padding = {self.is_ragged}, parallel = {not self.is_ragged}, max_line_size = {_LONGEST_ROW // 4},
            buffer_size = {_LONGEST_ROW}, {options})"""


def table_in(name: str, first_bytes: bytes) -> Table | None:
    if first_bytes.startswith(b"PAR1"):
        return Table(name, "Parquet")
    for table in candidates(name, decode(first_bytes, "utf-8")[0]):
        is_log = table.container == "JSON" and not table.delimiter and "status" in map(role_of, table.columns)
        if any(map(_EXPORT.fullmatch, table.columns)) or not (is_log or headings.missing(table.columns)):
            return table
    return None


def candidates(name: str, head: str) -> Iterator[Table]:
    """The ways in which a text that begins so could be a table."""
    if _JSON.match(head):
        keys = tuple({key.lower(): key for key in reversed(_KEY.findall(head[:100_000]))}.values())
        yield Table(name, "JSON", keys, delimiter="," * head.lstrip().startswith("["))
        return
    for number, line in enumerate(re.split("\r\n?|\n", head, maxsplit=_LINES_ABOVE)[:_LINES_ABOVE]):
        for delimiter in _DELIMITERS if not line.startswith("#") else ():
            if delimiter in line:
                yield Table(name, "CSV", _header(line, delimiter), delimiter, number)


def stored(table: Table, chunks: Iterable[bytes], path: Path) -> Table:
    """A copy that DuckDB can read. It takes only UTF-8, and Matomo, like Excel, writes UTF-16."""
    with path.open("wb") as file:
        file.writelines(chunks if table.container == "Parquet" else map(str.encode, iter_decode(chunks, "utf-8")[0]))
    return replace(table, path=path)


def quoted(column: str) -> str:
    return '"' + column.replace('"', '""') + '"'


def _header(line: str, delimiter: str) -> tuple[str, ...]:
    """A column without a name of its own gets its number."""
    try:
        cells = next(csv.reader([line.replace("\0", "")], delimiter=delimiter, skipinitialspace=True))
    except csv.Error:
        return ()
    names: dict[str, str] = {}
    for number, cell in enumerate(map(str.strip, cells)):
        name = cell if cell and cell.lower() not in names else f"_{number}"
        names[name.lower()] = name
    return tuple(names.values())

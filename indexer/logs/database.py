"""The DuckDB database that a study works in. It spills to a private scratch folder, and both vanish afterwards."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import duckdb

from cala_core.errors import CalaError
from indexer.logs.formats.layout import literal

_BATCH = 20_000
_MB_PER_THREAD = 125  # with less, DuckDB's sorts and joins cannot spill in time


class Database:
    def __init__(self, connection: duckdb.DuckDBPyConnection, scratch: Path) -> None:
        self._connection = connection
        self.scratch = scratch

    def run(self, sql: str, *parameters: object) -> None:
        self._connection.execute(sql, parameters or None)

    def rows(self, sql: str) -> list[tuple[Any, ...]]:
        return self._connection.execute(sql).fetchall()

    def value(self, sql: str) -> Any:
        return self.rows(sql)[0][0]

    def stream(self, sql: str) -> Iterator[tuple[Any, ...]]:
        """Like `rows`, for a result that may be too large to hold. No other query may run until it ends."""
        result = self._connection.execute(sql)
        while batch := result.fetchmany(_BATCH):
            yield from batch

    def load(self, table: str, columns: dict[str, str], rows: Iterable[tuple[int | str, ...]]) -> None:
        """Make a table of numbers and plain words. Going through a file is far quicker than binding Python values."""
        path = self.scratch / f"{table}.csv"
        with path.open("w", encoding="ascii") as file:
            file.writelines(",".join(map(str, row)) + "\n" for row in rows)
        source = f"read_csv({literal(str(path))}, columns = {columns}, header = false, auto_detect = false)"
        self.run(f"CREATE TABLE {table} AS FROM {source}")


@contextmanager
def scratch_database(memory_mb: int) -> Iterator[Database]:
    with TemporaryDirectory(prefix="cala-logs-") as scratch:
        config: dict[str, Any] = {
            "memory_limit": f"{memory_mb}MB",
            "temp_directory": str(Path(scratch, "spill")),
            "threads": min(os.cpu_count() or 1, memory_mb // _MB_PER_THREAD),
            "async_threads": 0,  # they are for remote files, and each reserves address space
            "autoinstall_known_extensions": False,
        }
        try:
            with duckdb.connect(config=config) as connection:
                connection.execute("SET enable_progress_bar = false; SET TimeZone = 'UTC'")
                yield Database(connection, Path(scratch))
        except RuntimeError as error:
            if str(error) == "Query interrupted":  # DuckDB's way of passing on Ctrl-C
                raise KeyboardInterrupt from None
            raise
        except duckdb.OutOfMemoryException as error:
            raise CalaError(f"The study ran out of its {memory_mb} MB, or of disk space in {scratch}.") from error
        except (duckdb.IOException, OSError) as error:
            raise CalaError(f"The study could not use its files (TMPDIR sets their place): {error}") from error

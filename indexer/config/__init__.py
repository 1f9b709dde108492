"""`cala.toml`. Each feature declares its own table as a struct and asks for it here."""

import tomllib
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from webencodings import decode

from cala_core.errors import CalaError

DEFAULT_PATH = Path("cala.toml")
TABLES = ("sites", "crawl", "content", "hierarchy", "estate", "classes", "search", "semantic", "ui", "logs")

T = TypeVar("T")


class Config:
    def __init__(self, tables: dict[str, Any] | None = None, path: Path = DEFAULT_PATH) -> None:
        self._tables = tables or {}
        self.path = path
        self._loaded_at: object = None  # the state of the file, if it was loaded
        for name in self._tables:
            if name not in TABLES:
                raise CalaError(f"{path} has an unknown table [{name}]; the tables are {', '.join(TABLES)}.")

    @classmethod
    def load(cls, path: Path | None = None) -> "Config":
        """Read `path`, or else the current folder's `cala.toml` if there is one."""
        state = _state(path or DEFAULT_PATH)
        config = cls(_read(path or DEFAULT_PATH), path or DEFAULT_PATH) if path or state else cls()
        config._loaded_at = state
        return config

    def latest(self) -> "Config":
        """Itself, unless it was loaded from a file that has changed since."""
        return self if self._loaded_at in (None, _state(self.path)) else self.load(self.path)

    def with_tables(self, tables: dict[str, Any]) -> "Config":
        """These take the place of its own of the same names."""
        return Config(self._tables | msgspec.to_builtins(tables), self.path)

    def as_toml(self) -> str:
        import tomli_w

        return tomli_w.dumps(self._tables)

    def table(self, name: str, shape: type[T]) -> T:
        """Return table `name` as a `shape`, or an empty `shape` where the file has no such table."""
        if name not in self._tables:
            return shape()
        try:
            return msgspec.convert(self._tables[name], shape)
        except msgspec.ValidationError as error:
            raise CalaError(f"{self.path}, table [{name}]: {error}.") from error


def _read(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(decode(path.read_bytes(), "utf-8", "strict")[0])
    except OSError as error:
        raise CalaError(f"Cannot read {path}: {error.strerror}.") from error
    except (ValueError, RecursionError) as error:
        raise CalaError(f"{path} is not TOML in UTF-8: {error}.") from error


def _state(path: Path) -> tuple[int, ...]:
    """Empty if there is no such file."""
    try:
        status = path.stat()
    except OSError:
        return ()
    return status.st_ino, status.st_mtime_ns, status.st_size

"""`cala.toml`. Each feature declares its own table as a struct and asks for it here."""

import tomllib
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from webencodings import decode

from cala_core.errors import CalaError

DEFAULT_PATH = Path("cala.toml")
TABLES = ("sites", "crawl", "content", "hierarchy", "classes", "search", "semantic", "ui", "logs")

T = TypeVar("T")


class Config:
    def __init__(self, tables: dict[str, Any] | None = None, path: Path = DEFAULT_PATH) -> None:
        self._tables = tables or {}
        self.path = path
        for name in self._tables:
            if name not in TABLES:
                raise CalaError(f"{path} has an unknown table [{name}]; the tables are {', '.join(TABLES)}.")

    @classmethod
    def load(cls, path: Path | None = None) -> "Config":
        """Read `path`, or else the current folder's `cala.toml` if there is one."""
        if path is None and not DEFAULT_PATH.exists():
            return cls()
        path = path or DEFAULT_PATH
        try:
            return cls(tomllib.loads(decode(path.read_bytes(), "utf-8", "strict")[0]), path)
        except OSError as error:
            raise CalaError(f"Cannot read {path}: {error.strerror}.") from error
        except ValueError as error:
            raise CalaError(f"{path} is not TOML in UTF-8: {error}.") from error

    def table(self, name: str, shape: type[T]) -> T:
        """Return table `name` as a `shape`, or an empty `shape` where the file has no such table."""
        if name not in self._tables:
            return shape()
        try:
            return msgspec.convert(self._tables[name], shape)
        except msgspec.ValidationError as error:
            raise CalaError(f"{self.path}, table [{name}]: {error}.") from error

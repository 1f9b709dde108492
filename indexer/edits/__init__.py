"""What editors change on the owner's pages. An edit sets entries of a table of `cala.toml`, and overrules the file."""

from collections.abc import Collection, Iterable
from copy import deepcopy
from typing import Any, ClassVar, TypeVar

from msgspec import Struct

from cala_core.overrides import Overrides
from cala_core.search.settings import SearchSettings
from indexer.config import Config

T = TypeVar("T", bound=Struct)


class Edit(Struct, frozen=True, omit_defaults=True, tag_field="edit"):
    """Edits are stored as JSON, with the name of their class: keep the names of classes and fields."""

    table: ClassVar[type[Struct]]
    setting: ClassVar[str]  # a field of that table

    def entries(self) -> dict[str, Any]:
        """What it sets there, by key. None takes an entry out."""
        raise NotImplementedError

    def write(self, setting: Any) -> None:
        for key, value in self.entries().items():
            setting.pop(key, None)  # entries count in the order in which they were made
            if value is not None:
                setting[key] = value


def edited(table: T, edits: Iterable[Edit]) -> T:
    """A copy of `table` with those of `edits` that concern it, the later over the earlier."""
    table = deepcopy(table)
    for edit in edits:
        if isinstance(table, edit.table):
            edit.write(getattr(table, edit.setting))
    return table


def edited_tables(config: Config, edits: Collection[Edit]) -> dict[str, Struct]:
    """By name, all the tables that edits can change."""
    shapes: dict[str, type[Struct]] = {"hierarchy": Overrides, "search": SearchSettings}
    return {name: edited(config.table(name, shape), edits) for name, shape in shapes.items()}

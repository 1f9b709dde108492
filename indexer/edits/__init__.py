"""What editors change on the owner's pages. An edit sets entries of a table of `cala.toml`, and overrules the file."""

from collections.abc import Collection, Iterable
from copy import deepcopy
from typing import Any, ClassVar, TypeVar

from msgspec import Struct

from cala_core.estate.profiles import Profile, by_key
from cala_core.overrides import Overrides
from cala_core.search.settings import SearchSettings
from indexer.config import Config

T = TypeVar("T")


class Edit(Struct, frozen=True, omit_defaults=True, tag_field="edit"):
    """Edits are stored as JSON, with the name of their class: keep the names of classes and fields."""

    table: ClassVar[str]
    setting: ClassVar[str]  # a key of that table; empty if its entries stand right in the table

    def entries(self) -> dict[str, Any]:
        """What it sets there, by key. None takes an entry out."""
        raise NotImplementedError

    def write(self, setting: Any) -> None:
        for key, value in self.entries().items():
            setting.pop(key, None)  # entries count in the order in which they were made
            if value is not None:
                setting[key] = value


def edited(name: str, table: T, edits: Iterable[Edit]) -> T:
    """A copy of the table `name`, with those of `edits` that concern it, the later over the earlier."""
    table = deepcopy(table)
    for edit in edits:
        if edit.table == name:
            edit.write(getattr(table, edit.setting) if edit.setting else table)
    return table


def edited_tables(config: Config, edits: Collection[Edit]) -> dict[str, object]:
    """By name, all the tables that edits can change."""
    tables = {
        "hierarchy": config.table("hierarchy", Overrides),
        "estate": by_key(config.table("estate", dict[str, Profile])),
        "search": config.table("search", SearchSettings),
    }
    return {name: edited(name, table, edits) for name, table in tables.items()}

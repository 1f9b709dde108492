"""Edits of `[hierarchy]` and `[estate]`. They name nodes by key, and take effect when the index has been changed."""

from typing import Any, Literal

from msgspec.structs import replace

from cala_core.estate.profiles import Profile
from cala_core.overrides import Hidden
from cala_core.urls import page_key
from indexer.edits import Edit


class TreeEdit(Edit, frozen=True):
    table = "hierarchy"

    site: str  # its key; "" for all


class Move(TreeEdit, frozen=True):
    """To accept a place is to move a page to where it stands."""

    setting = "moves"

    parents: dict[str, str]  # "" for none

    def entries(self) -> dict[str, Any]:
        return self.parents


class Reorder(TreeEdit, frozen=True):
    """It names only a neighbour, so that two editors can sort one section at once."""

    setting = "order"

    page: str
    after: str  # a sibling, or the parent

    def entries(self) -> dict[str, Any]:
        return {self.page: self.after}

    def write(self, setting: list[list[str]]) -> None:
        setting.append([self.after, self.page])


class Rename(TreeEdit, frozen=True):
    setting = "titles"

    page: str
    title: str  # "" for its own

    def entries(self) -> dict[str, Any]:
        return {self.page: self.title}


class Hide(TreeEdit, frozen=True):
    setting = "hidden"

    page: str
    extent: Hidden | Literal[False]

    def entries(self) -> dict[str, Any]:
        return {self.page: self.extent}


class KindName(TreeEdit, frozen=True):
    setting = "kinds"

    kind: str  # or the key of a URL class
    name: str  # "" for none

    def entries(self) -> dict[str, Any]:
        return {self.kind: self.name}


class Misreading(TreeEdit, frozen=True):
    setting = "readings"

    reading: str

    def entries(self) -> dict[str, Any]:
        return {self.reading: False}

    def write(self, setting: dict[str, dict[str, bool]]) -> None:
        super().write(setting.setdefault(self.site, {}))


class SiteName(TreeEdit, frozen=True):
    table, setting = "estate", ""

    name: str  # "" for its own

    def entries(self) -> dict[str, Any]:
        return {self.site.rstrip("/"): self.name}

    def write(self, setting: dict[str, Profile]) -> None:
        [key] = self.entries()
        setting[key] = replace(setting.get(key, Profile()), name=self.name)


def concerns(edit: Edit, site: str) -> bool:
    """A site also takes the edits of pages at its address, which may have been another site's when they were made."""
    if not isinstance(edit, TreeEdit):
        return False
    return edit.site in ("", site) or any(
        f"{page_key(key)}/".startswith(site) for key in edit.entries() if "://" in key
    )

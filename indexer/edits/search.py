"""Edits of `[search]`. They take effect with the next query."""

from typing import Any

from cala_core.search.settings import Promoted
from cala_core.search.text.analysis import words
from indexer.edits import Edit


class Synonyms(Edit, frozen=True):
    table, setting = "search", "synonyms"

    phrases: list[str]
    is_removal: bool = False

    def entries(self) -> dict[str, Any]:
        return {", ".join(self.phrases): None if self.is_removal else self.phrases}

    def write(self, setting: list[list[str]]) -> None:
        setting[:] = [group for group in setting if set(map(words, group)) != set(map(words, self.phrases))]
        setting += [] if self.is_removal else [self.phrases]


class Promotion(Edit, frozen=True):
    table, setting = "search", "pinned"

    query: str
    result: Promoted
    is_removal: bool = False

    def entries(self) -> dict[str, Any]:
        return {f"{self.query} {self.result.url}": None if self.is_removal else self.result}

    def write(self, setting: dict[str, list[str | Promoted]]) -> None:
        others = [result for result in setting.pop(self.query, []) if Promoted.of(result).url != self.result.url]
        if results := others if self.is_removal else [self.result, *others]:
            setting[self.query] = results


class ChildLinks(Edit, frozen=True):
    table, setting = "search", "child_links"

    page: str
    links: list[str] | None = None  # None leaves the choice to cala again

    def entries(self) -> dict[str, Any]:
        return {self.page: self.links}

"""The sections to narrow a static search to, each with a number for Pagefind's filter."""

from collections.abc import Sequence

from msgspec import Struct

from cala_core.search.results import Crumb, Placement


class Section(Struct):
    key: str
    title: str
    above: int | None


class Sections:
    """Each step of a trail is one. The home page is none, unless there are several sites to choose among."""

    def __init__(self, pages: Sequence[Placement], homes: Sequence[str]) -> None:
        self.listed: list[Section] = []
        self._numbers: dict[str, int] = {}
        for page in pages:
            above = None
            for step in page.ancestors:
                if len(homes) > 1 or step.key not in homes:
                    above = self._number(step, above)

    def holding(self, page: Placement) -> list[int]:
        keys = (page.url, *(step.key for step in page.ancestors))
        return [self._numbers[key] for key in keys if key in self._numbers]

    def _number(self, step: Crumb, above: int | None) -> int:
        if step.key not in self._numbers:
            self._numbers[step.key] = len(self.listed)
            self.listed.append(Section(step.key, step.title, above))
        return self._numbers[step.key]

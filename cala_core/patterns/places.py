"""Places in a site's templates, named alike on every page."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cache

from cala_core.page import Page

_NAME = re.compile(r"[.#][^.# ]*")
_NUMBERED = re.compile(r".*[0-9]")


class Places:
    """Reduces a selector path to tags, each with its first class or id that several of the `sample` pages use.

    The others describe an item or a state (`.post-207`, `.tag-linux`, `.active`), and would split one place in many.
    """

    def __init__(self, sample: Iterable[Page]) -> None:
        self._pages_using = Counter[str]()
        names = cache(_NAME.findall)
        for page in sample:
            paths = {path for block in page.blocks for path in (block.path, *block.styles)}
            self._pages_using.update({name for step in set(" ".join(paths).split()) for name in names(step)})
        self._step = cache(self._reduce)
        self.of = cache(self._of)
        self._parts = cache(self._parts_of)

    def template(self, page: Page) -> frozenset[str]:
        """The places of a page's blocks, and every class and id on the way to them."""
        return frozenset[str]().union(*(self._parts(block.path) for block in page.blocks))

    def _of(self, path: str) -> str:
        return " ".join(map(self._step, path.split()))

    def _parts_of(self, path: str) -> tuple[str, ...]:
        return self.of(path), *_NAME.findall(path)

    def _reduce(self, step: str) -> str:
        tag = _NAME.split(step, 1)[0]
        names = () if tag == "body" else _NAME.findall(step)
        return tag + next((name for name in names if self._pages_using[name] > 1 and not _NUMBERED.match(name)), "")

"""Places in a site's templates, named alike on every page."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cache
from itertools import chain

from cala_core.page import Block, Page

_NAME = re.compile(r"[.#][^.#:]*")
_TAG = re.compile(r"[^.#:]*")
_DIGIT = re.compile("[0-9]")


class Places:
    """Reduces a selector path to tags, each with its first class or id that several of the `sample` pages use.

    The others describe an item or a state (`.post-207`, `.tag-linux`, `.active`), and would split one place in many.
    """

    def __init__(self, sample: Iterable[Page]) -> None:
        self._names = cache(_names)
        self._step = cache(self._reduce_step)
        self._path = cache(self._reduce_path)
        self._templates: dict[str, frozenset[str]] = {}
        self._pages_using = Counter[str]()
        for page in sample:
            styles = chain.from_iterable(block.styles for block in page.blocks)
            self._pages_using.update(self._names_in({block.path for block in page.blocks}.union(styles)))

    def of(self, block: Block) -> list[str]:
        """The place of each of the block's styles of link."""
        start = self._path(block.path)
        return [start + self._path(style) for style in block.styles]

    def template(self, page: Page) -> frozenset[str]:
        """The places of a page's blocks, and every class and id on the way to them."""
        if page.url not in self._templates:
            paths = {block.path for block in page.blocks}
            self._templates[page.url] = frozenset(self._names_in(paths).union(map(self._path, paths)))
        return self._templates[page.url]

    def _names_in(self, paths: Iterable[str]) -> set[str]:
        return set(chain.from_iterable(map(self._names, set(" ".join(paths).split()))))

    def _reduce_path(self, path: str) -> str:
        return "".join(map(self._step, path.split()))

    def _reduce_step(self, step: str) -> str:
        tag = _TAG.findall(step)[0]
        names = () if tag == "body" else self._names(step)
        return f" {tag}{next((name for name in names if self._pages_using[name] > 1), '')}"


def _names(step: str) -> list[str]:
    return [name for name in _NAME.findall(step) if not _DIGIT.search(name)]

"""Selector token paths (Keller §5.3.1.4), such as "body div#top.wide ul.menu li.active a": a step for each element."""

import re
from functools import lru_cache

TOKEN = re.compile(r"[.#:][^.#:\s]+")  # a class, an id or a table's column
CLASS = re.compile(r"\.[^.#:\s]+")
_TOKENS_OF_A_STEP = re.compile(r"[.#:]\S*")
_LONGEST_STEP = 200  # utility classes run to thousands of characters, and every path below would repeat them


@lru_cache(maxsize=1 << 14)
def step(tag: str, classes: str | None, identifier: str | None) -> str:
    """With its leading space, ready to be added to a path."""
    if tag == "html":
        return ""
    tokens = [f".{name}" for name in (classes or "").split()] + [f"#{name}" for name in (identifier or "").split()]
    text = "".join(tokens)
    # State is usually added last.
    return f" {tag}{text if len(text) <= _LONGEST_STEP else text[: _LONGEST_STEP // 2] + text[-_LONGEST_STEP // 2 :]}"


@lru_cache(maxsize=1 << 14)
def tags_only(path: str) -> str:
    return _TOKENS_OF_A_STEP.sub("", path)

"""What the owner has said about the tree. It is applied last, to the mined tree, and can be taken off again."""

from collections.abc import Mapping
from typing import Literal

from msgspec import Struct, field

Pins = Mapping[str, str | None]  # page and parent
Hidden = Literal["page", "branch"]


class Overrides(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """The table `[hierarchy]` of `cala.toml`. It names a page by URL or path, and a heading as `page#Heading`."""

    import_from: str | None = field(default=None, name="import")
    parents: dict[str, str] = {}  # page and parent, "" for none; siblings take this order
    moves: dict[str, str] = {}  # likewise, but a page that arrives goes last, and the others stay as they stand
    order: list[list[str]] = []  # each page goes right after the one before it, or first if that is its parent
    titles: dict[str, str] = {}
    hidden: dict[str, Hidden | Literal[False]] = {}
    kinds: dict[str, str] = {}  # a kind or a URL class, and what to call its pages
    readings: dict[str, dict[str, bool]] = {}  # by site: whether a reading of its template is right

    def pins(self, imported: Pins) -> dict[str, str | None]:
        """All given parents. Those that overrule come later."""
        pins = dict(imported)
        for page, parent in (*self.parents.items(), *self.moves.items()):
            pins.pop(page, None)
            pins[page] = parent or None
        return pins

"""Takes a site's edits along when it gets another address, or becomes a part of another site."""

from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from cala_core.urls import host_key, moved, origin
from indexer.edits import Edit
from indexer.edits.tree import SiteName, TreeEdit


class Relocation(Struct, frozen=True, tag_field="edit"):
    """A row of the history, which changes the edits before it."""

    site: str
    new_site: str
    roots: tuple[str, str] | None  # the old and the new; None if its pages keep their addresses

    def applied_to(self, edit: Edit) -> Edit:
        if isinstance(edit, TreeEdit) and edit.site == self.site:
            if isinstance(edit, SiteName) and not self.roots:  # a part does not give the whole its name
                return edit
            edit = replace(edit, site=self.new_site)
        elif isinstance(edit, TreeEdit) and edit.site.startswith(self.site):  # a site within it stays where it is
            return edit
        return msgspec.convert(self._readdressed(msgspec.to_builtins(edit)), type(edit))

    def _readdressed(self, value: Any) -> Any:
        match value:
            case dict():
                return {self._readdressed(key): self._readdressed(item) for key, item in value.items()}
            case list():
                return list(map(self._readdressed, value))
            case str() if self.roots and "://" in value and host_key(value) == host_key(old := self.roots[0]):
                # The edit may be older than a change of scheme.
                return moved(value, (origin(value) + old.removeprefix(origin(old)), self.roots[1]))
        return value

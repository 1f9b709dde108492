"""What a site's owner has decided. It is stored apart from what was mined, and overrules that."""

from collections.abc import Iterable

from msgspec import Struct
from msgspec.structs import replace

from cala_core.estate.profiles import Profile, by_key
from cala_core.extract.selectors import ContentSelectors
from cala_core.overrides import Overrides
from cala_core.search.semantic import SemanticSettings
from indexer.config import Config
from indexer.config.classes import load_own_classes
from indexer.config.pins import read_pins
from indexer.edits import Edit, edited
from indexer.edits.tree import concerns


class Decisions(Struct, frozen=True):
    content: ContentSelectors
    classes: dict[str, list[str]]  # name and patterns
    semantic: SemanticSettings = SemanticSettings()
    imported: dict[str, str | None] = {}  # page and parent, from a CMS
    written: Overrides = Overrides()  # as in `cala.toml`
    overrides: Overrides = Overrides()  # those with the edits
    written_profiles: dict[str, Profile] = {}  # by site or host, as in `cala.toml`
    profiles: dict[str, Profile] = {}  # those with the edits
    parents_elsewhere: tuple[str, ...] = ()  # the pinned parents that other sites have, by `page_key`

    @classmethod
    def load(cls, config: Config) -> "Decisions":
        """Those for all sites. A listed site may have its own `content`."""
        content, semantic = config.table("content", ContentSelectors), config.table("semantic", SemanticSettings)
        written = config.table("hierarchy", Overrides)
        imported = read_pins(config.path.parent / written.import_from) if written.import_from else {}
        profiles = by_key(config.table("estate", dict[str, Profile]))
        return cls(content, load_own_classes(config), semantic, imported, written, written, profiles, profiles)

    def edited(self, site: str, edits: Iterable[Edit]) -> "Decisions":
        """With `edits` in place of any earlier ones."""
        own = [edit for edit in edits if concerns(edit, site)]
        overrides, profiles = edited("hierarchy", self.written, own), edited("estate", self.written_profiles, own)
        return replace(self, overrides=overrides, profiles=profiles)

    def need_mining_after(self, earlier: "Decisions") -> bool:
        """Whether they differ from `earlier` in more than what is laid over the mined tree."""
        now, before = (
            (one.content, one.classes, one.semantic, one.profiles, one.overrides.readings) for one in (self, earlier)
        )
        return now != before

    @property
    def pins(self) -> dict[str, str | None]:
        """Page and parent."""
        return self.overrides.pins(self.imported)

"""What a site's owner has decided. It is stored apart from what was mined, and overrules that."""

from msgspec import Struct

from cala_core.extract.selectors import ContentSelectors
from cala_core.search.semantic import SemanticSettings
from indexer.config import Config
from indexer.config.classes import load_own_classes
from indexer.config.pins import load_pins


class Decisions(Struct, frozen=True):
    content: ContentSelectors
    pins: dict[str, str | None]  # page and parent
    classes: dict[str, list[str]]  # name and patterns
    semantic: SemanticSettings = SemanticSettings()

    @classmethod
    def load(cls, config: Config) -> "Decisions":
        """Those for all sites. A listed site may have its own `content`."""
        content, semantic = config.table("content", ContentSelectors), config.table("semantic", SemanticSettings)
        return cls(content, load_pins(config), load_own_classes(config), semantic)

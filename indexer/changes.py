"""What a run has changed for a site's visitors."""

from collections.abc import Sequence

from cala_core.hierarchy import Node
from indexer.report import Changes
from indexer.workspace import decode_hierarchy
from indexer.workspace.records import Contents
from indexer.workspace.store import SiteStore

_SUBSTANTIAL = 200  # characters of text, for the loss of most of them to be worth a word


class Baseline:
    """A site, and the sites whose place it takes, just before `contents` is published."""

    def __init__(self, store: SiteStore, predecessors: Sequence[SiteStore], contents: Contents) -> None:
        self._store = store
        self._records = [site.record for site in (store, *predecessors) if site.record]
        self._trees = [tree for site in (*predecessors, store) if (tree := site.mined("hierarchy"))]
        edits = {
            url: (old, new)
            for url, new in contents.copies.items()
            if (old := store.live.get(url)) and old.digest != new.digest
        }
        self._edited = edits.keys()
        self._shortened = {
            url
            for url, (old, new) in edits.items()
            if (had := len(store.page(old).text)) >= _SUBSTANTIAL and 4 * len(store.page(new).text) < had
        }

    def changes(self) -> Changes:
        before, now = _pages(self._trees), _pages([self._store.mined("hierarchy") or b""])
        return Changes(
            added=[url for url in now if url not in before],
            removed=[url for url in before if url not in now],
            replaced=[url for url in now if url in self._edited and url in before],
            hidden=[url for url, page in now.items() if url in before and before[url].indexed and not page.indexed],
            shortened=[url for url in now if url in self._shortened and url in before],
        )

    def notes(self) -> list[str]:
        """On what visitors have lost or been given, other than pages."""
        now = self._store.record
        assert now
        found = {
            "It was public, and is now private, since pages of it were fetched with credentials.": now.private
            and any(not earlier.private for earlier in self._records),
            "It was private, and is now public, since all its pages were fetched without credentials.": not now.private
            and any(earlier.private for earlier in self._records),
            "Its main menu is no longer found.": not now.outline.main_menu
            and any(earlier.outline.main_menu for earlier in self._records),
        }
        moved = [
            f"Its home page was {earlier.start}, and is now {now.start}."
            for earlier in self._records
            if earlier.key == now.key and earlier.start != now.start
        ]
        return [note for note, applies in found.items() if applies] + moved


def _pages(trees: Sequence[bytes]) -> dict[str, Node]:
    return {node.url: node for tree in trees for _, node in decode_hierarchy(tree).walk() if node.url}

"""What a run has changed for a site's visitors."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from cala_core.model.page import Page
from cala_core.model.tree import Node
from cala_core.site.lines import plain_lines
from indexer.pipeline.version import SiteVersion
from indexer.report import Changes, IndexReport, Move
from indexer.workspace import decode_hierarchy
from indexer.workspace.store import SiteStore

_SUBSTANTIAL = 200  # characters of text, for the loss of most of them to be worth a word
_LITTLE_LEFT = 0.25
_NOW_PRIVATE = "It was public, and is now private, since pages of it were fetched with credentials."
_NOW_PUBLIC = "It was private, and is now public, since all its pages were fetched without credentials."


class Baseline:
    """A site, and the sites whose place it takes, just before its next version is published."""

    def __init__(self, store: SiteStore, version: SiteVersion) -> None:
        self._store = store
        self._records = [site.record for site in (store, *version.predecessors) if site.record]
        self._trees = [tree for site in (*version.predecessors, store) if (tree := site.mined("hierarchy"))]
        self._edited: set[str] = set()
        self._shortened: set[str] = set()
        for url, copy in version.contents.copies.items():
            if (stored := store.live.get(url)) and stored.digest != copy.digest:
                old, new = store.page(stored), store.page(copy)
                if _as_seen(old) != _as_seen(new):
                    self._edited.add(url)
                if len(old.text) >= _SUBSTANTIAL and len(new.text) < _LITTLE_LEFT * len(old.text):
                    self._shortened.add(url)

    def compared(self, report: IndexReport) -> IndexReport:
        """`report` with what has changed, once the new version is in place."""
        before, old_parents = _pages(self._trees)
        now, parents = _pages([self._store.mined("hierarchy") or b""])
        changes = Changes(
            added=[url for url in now if url not in before],
            removed=[url for url in before if url not in now],
            moved=[Move(url, old_parents[url], to) for url, to in parents.items() if old_parents.get(url, to) != to],
            replaced=[url for url in now if url in self._edited and url in before],
            hidden=[url for url, page in now.items() if url in before and before[url].indexed and not page.indexed],
            shortened=[url for url in now if url in self._shortened and url in before],
        )
        return replace(report, changes=changes, removed=len(changes.removed), notes=[*report.notes, *self._notes()])

    def _notes(self) -> Iterator[str]:
        """On what visitors have lost or been given, other than pages."""
        now = self._store.record
        assert now
        if any(earlier.private != now.private for earlier in self._records):
            yield _NOW_PRIVATE if now.private else _NOW_PUBLIC
        if not now.outline.main_menu and any(earlier.outline.main_menu for earlier in self._records):
            yield "Its main menu is no longer found."
        for earlier in self._records:
            if earlier.key == now.key and earlier.start != now.start:
                yield f"Its home page was {earlier.start}, and is now {now.start}."


def _as_seen(page: Page) -> tuple[object, ...]:
    """What a visitor would notice, unlike how a page is stored, which an upgrade may change."""
    return page.title, page.description, plain_lines(page), [block.links for block in page.blocks]


def _pages(trees: Sequence[bytes]) -> tuple[dict[str, Node], dict[str, str | None]]:
    """Each page's node, and its parent page's URL."""
    pages, parents = {}, {}
    for tree in map(decode_hierarchy, trees):
        for _, node in tree.walk():
            if node.url:
                parent = tree.parent_page(node)
                pages[node.url], parents[node.url] = node, parent.url if parent else None
    return pages, parents

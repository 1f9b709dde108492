"""What a run has changed for a site's visitors."""

from collections.abc import Iterable, Iterator, Sequence

from msgspec.structs import replace

from cala_core.model.page import Page
from cala_core.model.tree import Hierarchy, Node
from cala_core.site.lines import plain_lines
from indexer.pipeline.version import SiteVersion
from indexer.report import Changes, IndexReport, Move
from indexer.workspace import decode_hierarchy
from indexer.workspace.store import SiteStore

_SUBSTANTIAL = 200  # characters of text, for the loss of most of them to be worth a word
_LITTLE_LEFT = 0.25
_NOW_PRIVATE = "It was public, and is now private, since pages of it were fetched with credentials."
_NOW_PUBLIC = "It was private, and is now public, since all its pages were fetched without credentials."


Places = dict[str, tuple[Node, str | None]]  # by URL: a page's node, and its parent page's URL


class PageChanges:
    """The pages whose content a version changes. It has to be made before that version is stored."""

    def __init__(self, store: SiteStore, version: SiteVersion) -> None:
        self._edited: set[str] = set()
        self._shortened: set[str] = set()
        for url, copy in version.contents.copies.items():
            if (stored := store.live.get(url)) and stored.digest != copy.digest:
                old, new = store.page(stored), store.page(copy)
                if _as_seen(old) != _as_seen(new):
                    self._edited.add(url)
                if len(old.text) >= _SUBSTANTIAL and len(new.text) < _LITTLE_LEFT * len(old.text):
                    self._shortened.add(url)

    def between(self, before: Places, now: Places) -> Changes:
        staying = [url for url in now if url in before]
        return Changes(
            added=[url for url in now if url not in before],
            removed=[url for url in before if url not in now],
            moved=[Move(url, before[url][1], now[url][1]) for url in staying if before[url][1] != now[url][1]],
            replaced=[url for url in staying if url in self._edited],
            hidden=[url for url in staying if before[url][0].indexed and not now[url][0].indexed],
            shortened=[url for url in staying if url in self._shortened],
        )


class Baseline:
    """A site, and the sites whose place it takes, just before its next version is published."""

    def __init__(self, store: SiteStore, version: SiteVersion) -> None:
        self._store = store
        self._records = [site.record for site in (store, *version.predecessors) if site.record]
        self._trees = [tree for site in (*version.predecessors, store) if (tree := site.mined("hierarchy"))]
        self._pages = PageChanges(store, version)

    def compared(self, report: IndexReport) -> IndexReport:
        """`report` with what has changed, once the new version is in place."""
        changes = self._pages.between(_all_places(self._trees), _all_places([self._store.mined("hierarchy") or b""]))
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


def places(tree: Hierarchy, nodes: Iterable[Node]) -> Places:
    return {node.url: (node, parent.url if (parent := tree.parent_page(node)) else None) for node in nodes if node.url}


def _all_places(trees: Sequence[bytes]) -> Places:
    found: Places = {}
    for tree in map(decode_hierarchy, trees):
        found |= places(tree, (node for _, node in tree.walk()))
    return found

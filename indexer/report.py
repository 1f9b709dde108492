"""What indexing a site did and found."""

from collections import Counter
from collections.abc import Callable, Sequence
from operator import add

from msgspec import Struct, field
from msgspec.structs import astuple, replace

from indexer.workspace.records import SiteSummary

# Told the step ("Reading", "Publishing" or "Embedding"), the site, and how many of its URLs or new texts are done.
Progress = Callable[[str, str, int, int], None]


class Move(Struct, frozen=True):
    """A page that has another parent page than before. None stands for no parent."""

    url: str
    old_parent: str | None
    new_parent: str | None

    @property
    def pages(self) -> list[str]:
        return [url for url in (self.url, self.old_parent, self.new_parent) if url]


class Changes(Struct, frozen=True):
    """The URLs of pages, in tree order."""

    added: list[str] = []
    removed: list[str] = []
    moved: list[Move] = []
    replaced: list[str] = []
    hidden: list[str] = []  # they were in the results, and are now kept out
    shortened: list[str] = []  # they have lost most of their text


class IndexReport(Struct, kw_only=True):
    source: str
    site: str = ""  # its key
    error: str = ""  # why the site was left as it was
    faults: list[str] = []  # what needs the owner's attention although it was published: an outage, a cluster
    changes: Changes = field(default_factory=Changes)
    outline: SiteSummary = SiteSummary()
    private: bool = False
    published: bool = False  # False if nothing had changed
    extracted: int = 0
    unchanged: int = 0
    removed: int = 0
    kept: int = 0  # pages that failed and keep their last good copy
    skipped: dict[str, int] = {}  # URLs by reason
    failed: dict[str, str] = {}  # URL and reason
    broken: dict[str, list[str]] = {}  # a URL that leads nowhere, and pages that link to it
    need_script: list[str] = []  # pages that are empty without JavaScript
    notes: list[str] = []

    def __repr__(self) -> str:
        counts = f"{len(self.changes.added):,} added, {len(self.changes.replaced):,} replaced, {self.removed:,} removed"
        return f"<IndexReport {self.site or self.source}: {self.error or f'{self.outline.pages:,} pages, {counts}'}>"

    @property
    def troubles(self) -> list[str]:
        """Why the run counts as failed, if it does."""
        return [self.error, *self.faults] if self.error else self.faults

    def add(self, part: "IndexReport") -> None:
        """Count in what the crawl of one of the site's hosts has met."""
        self.extracted += part.extracted
        self.unchanged += part.unchanged
        self.kept += part.kept
        self.skipped = dict(Counter(self.skipped) + Counter(part.skipped))
        self.failed |= part.failed
        self.broken |= part.broken
        self.faults += part.faults
        self.notes += part.notes

    @classmethod
    def of_hosts(cls, reports: Sequence["IndexReport"]) -> "IndexReport":
        """One for a site whose hosts were refreshed in turn. It has an error only if they all have."""
        good, errors = [one for one in reports if not one.error], [one.error for one in reports if one.error]
        if not good:
            return replace(reports[0], faults=errors[1:])
        whole = cls(source=good[-1].source, site=good[-1].site, outline=good[-1].outline, private=good[-1].private)
        whole.faults += errors
        for part in good:
            whole.add(part)
            whole.published |= part.published
            whole.removed += part.removed
            whole.need_script += part.need_script
            whole.changes = Changes(*map(add, astuple(whole.changes), astuple(part.changes)))
        return whole

    def skip(self, reason: str) -> None:
        self.skipped[reason] = self.skipped.get(reason, 0) + 1

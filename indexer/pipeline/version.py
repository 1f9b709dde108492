"""What a site is about to become."""

from collections.abc import Iterator

from msgspec import Struct, msgpack
from msgspec.structs import replace

from cala_core.model.page import Page
from indexer.config.decisions import Decisions
from indexer.digests import code_version, digest
from indexer.edits.relocation import Relocation
from indexer.workspace.records import Contents, SiteRecord
from indexer.workspace.store import SiteStore


class SiteVersion(Struct, frozen=True):
    record: SiteRecord
    contents: Contents
    decisions: Decisions
    classes: bytes | None  # as JSON, where they are given and not learnt
    predecessors: tuple[SiteStore, ...] = ()  # the sites whose place it takes
    has_vectors: bool = False

    @property
    def is_private(self) -> bool:
        return any(copy.private for copy in self.contents.copies.values())

    def fingerprint(self) -> bytes:
        """Of all that goes into its index."""
        record, contents = self.record, self.contents
        pages = sorted((url, copy.digest) for url, copy in contents.copies.items())
        site = (record.start, self.is_private, pages, sorted(contents.redirects.items()), sorted(contents.hidden))
        choices = (record.ignore_noindex, self.decisions, self.classes, self.has_vectors)
        return digest(code_version(), msgpack.encode((site, choices)))

    def relocations(self) -> Iterator[Relocation]:
        """Of its predecessors. Either most of their pages keep their addresses, or they move with the root."""
        for site in self.predecessors:
            assert site.record
            stays = 2 * len(site.live.keys() & self.contents.copies.keys()) > len(site.live)
            yield Relocation(site.key, self.record.key, None if stays else (site.record.root, self.record.root))

    def pages(self, store: SiteStore) -> list[Page]:
        """With `noindex` set on just those that stay out of results."""
        pages = store.pages(self.contents)
        if self.record.ignore_noindex:
            pages = [replace(page, noindex=False) for page in pages]
        return [replace(page, noindex=True) if page.url in self.contents.hidden else page for page in pages]

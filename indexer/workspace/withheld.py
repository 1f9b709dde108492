"""What was removed from the workspace, and so must stay hidden in someone else's index, where we delete nothing."""

import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

import msgspec

from cala_core.errors import CalaError
from cala_core.model.tree import Hierarchy
from cala_core.urls import host_key, page_key, path_key
from indexer.digests import digest
from indexer.disk import Versioned, read_versioned, replace_durably
from indexer.workspace import Workspace
from indexer.workspace.database import explained

FILE_NAME = "withheld.json"
FORMAT = 1


class Withheld(Versioned):
    """Each entry is a `fingerprint`, so the file does not list what was removed."""

    format: int = FORMAT
    pages: set[str] = set()
    sites: set[str] = set()
    private_sites: set[str] = set()
    private_hosts: set[str] = set()
    private_host_names: set[str] = set()  # without their ports
    private_paths: set[str] = set()

    def is_empty(self) -> bool:
        return not (self.pages or self.sites or self.private_sites)

    def add_pages(self, urls: Iterable[str]) -> None:
        self.pages.update(fingerprint(page_key(url)) for url in urls)

    def add_site(self, site: str, tree: Hierarchy | None, *, private: bool) -> None:
        nodes = tree.nodes.values() if tree else ()
        urls = [f"https://{site}", *(url for node in nodes if node.url for url in (node.url, *node.aliases))]
        self.add_pages(url for url in urls if not f"{page_key(url)}/".startswith(site))  # such as its files
        (self.private_sites if private else self.sites).add(fingerprint(site))
        if private:
            self.add_private(urls)

    def add_private(self, urls: Collection[str]) -> None:
        self.private_hosts.update(map(fingerprint, set(map(host_key, urls))))
        self.private_host_names.update(map(host_fingerprint, urls))
        self.private_paths.update(map(fingerprint, set(map(path_key, urls)) - {"/"}))  # every host has a "/"


def note_removed(data: Path, site: str, urls: Iterable[str] | None, *, private: bool) -> None:
    """Record that the page with these `urls`, or the whole site, is about to go. Needs the workspace's lock."""
    withheld, tree = read_withheld(data), None
    if urls is None:
        with suppress(CalaError):  # a site whose first run was broken off has no tree
            tree = Workspace(data).hierarchy(site)
        withheld.add_site(site, tree, private=private)
    else:
        urls = list(urls)
        withheld.add_pages(urls)
        if private:
            withheld.add_private(urls)
    with explained(data):
        replace_durably(data / FILE_NAME, msgspec.json.encode(withheld, order="deterministic"))


def read_withheld(data: Path) -> Withheld:
    path = data / FILE_NAME
    try:
        return read_versioned(path, Withheld, FORMAT) or Withheld()
    except msgspec.DecodeError as error:
        raise CalaError(f"{path} is damaged. Restore it, or delete it to forget what was removed.") from error


def fingerprint(key: str) -> str:
    """Of a page's or a site's key. Servers often ignore case and doubled slashes, so this does too."""
    return digest(re.sub("/+", "/", key).rstrip("/").casefold().encode(errors="replace")).hex()


def host_fingerprint(url: str) -> str:
    return fingerprint(re.sub(r"\.?(:\d+)?$", "", host_key(url)))


def folders_holding(url: str) -> Iterator[str]:
    """Fingerprints of the sites that `url` could be in, the innermost first."""
    steps = page_key(url).partition("?")[0].split("/")
    return (fingerprint("/".join(steps[:count])) for count in range(len(steps), 0, -1))

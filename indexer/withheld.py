"""What was removed from the workspace, and so must stay hidden in someone else's index, where we delete nothing."""

import re
from collections.abc import Iterable
from pathlib import Path

import msgspec

from cala_core.errors import CalaError
from cala_core.urls import page_key
from indexer.digests import digest
from indexer.disk import sync_folder, write_durably
from indexer.workspace.database import explained

FILE_NAME = "withheld.json"
FORMAT = 1


class Withheld(msgspec.Struct, kw_only=True):
    """Each entry is a `fingerprint`, so the file does not list what was removed."""

    format: int
    pages: set[str] = set()
    sites: set[str] = set()
    private_sites: set[str] = set()
    private_hosts: set[str] = set()


def note_removed(data: Path, site: str, urls: Iterable[str] | None, *, private: bool) -> None:
    """Record that the page with these `urls`, or the whole site, is about to go. Needs the workspace's lock."""
    withheld = read_withheld(data)
    if urls is not None:
        withheld.pages.update(fingerprint(page_key(url)) for url in urls)
    elif private:
        withheld.private_sites.add(fingerprint(site))
        withheld.private_hosts.add(fingerprint(site.partition("/")[0]))
    else:
        withheld.sites.add(fingerprint(site))
    draft = data / f"{FILE_NAME}.new"
    with explained(data):
        write_durably(draft, msgspec.json.encode(withheld, order="deterministic"))
        draft.replace(data / FILE_NAME)
        sync_folder(data)


def read_withheld(data: Path) -> Withheld:
    path = data / FILE_NAME
    with explained(data):
        try:
            withheld = msgspec.json.decode(path.read_bytes(), type=Withheld)
        except FileNotFoundError:
            return Withheld(format=FORMAT)
        except msgspec.DecodeError as error:
            raise CalaError(f"{path} is damaged. Restore it, or delete it to forget what was removed.") from error
    if withheld.format > FORMAT:
        raise CalaError(f"{path} was written by a newer cala: upgrade cala.")
    return withheld


def fingerprint(key: str) -> str:
    """Of a page's or a site's key. Servers often ignore case and doubled slashes, so this does too."""
    return digest(re.sub("/+", "/", key).rstrip("/").casefold().encode(errors="replace")).hex()

"""The one file that says which folders make up the index."""

from pathlib import Path

import msgspec
from msgspec import Struct, structs
from xxhash import xxh3_64_hexdigest

from cala_core.errors import CalaError
from cala_core.search.indexing.records import FORMAT
from cala_core.search.snapshot import Damaged, SiteInfo
from indexer.backends.embedded.integrity import Checksum
from indexer.disk import Versioned, replace_durably


class Published(Struct):
    folder: str
    info: SiteInfo
    layers: list[str] = []  # the folders of what has changed since, the oldest first

    @property
    def folders(self) -> list[str]:
        return [self.folder, *self.layers]


class Manifest(Versioned):
    sites: dict[str, Published] = {}
    links: dict[str, str] = {}  # the folder of each site's learnt links
    stray_links: list[str] = []  # folders that a lost manifest named, until their sites are published again
    checksums: dict[str, dict[str, Checksum]] = {}  # by folder and file
    digest: str = ""  # of this file's bytes, with this value empty

    def folders(self) -> set[str]:
        """Those that searches read."""
        return {*(name for site in self.sites.values() for name in site.folders), *self.links.values()}


def read_manifest(path: Path) -> Manifest:
    content = path.read_bytes()
    try:
        if msgspec.json.decode(content, type=Versioned).format > FORMAT:
            raise CalaError(f"The index in {path.parent} was made by a newer cala; upgrade to use it.")
        manifest = msgspec.json.decode(content, type=Manifest)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise Damaged(str(path)) from error
    if manifest.digest and manifest.digest != xxh3_64_hexdigest(content.replace(manifest.digest.encode(), b"")):
        raise Damaged(str(path))
    return manifest


def write_manifest(path: Path, manifest: Manifest) -> None:
    named = manifest.folders()
    checksums = {folder: files for folder, files in manifest.checksums.items() if folder in named}
    manifest = structs.replace(manifest, format=FORMAT, checksums=checksums, digest="")
    manifest.digest = xxh3_64_hexdigest(msgspec.json.encode(manifest))
    replace_durably(path, msgspec.json.encode(manifest))

"""A folder of built HTML."""

import os
import re
from collections.abc import Generator, Iterator
from pathlib import Path
from urllib.parse import quote

from msgspec import Struct
from msgspec.structs import replace

from cala_core.errors import CalaError
from cala_core.urls import page_key, resolve
from indexer.extraction.file_types import HTML, FileType, by_extension
from indexer.extraction.messages import Task
from indexer.sources.fetch_log import FetchLog, FetchStep
from indexer.sources.scope import EXCLUDED, Scope

_HOME_NAMES = ("index.html", "index.htm", "index.xhtml", "default.html", "default.htm")
_ERROR_PAGES = ("404.html", "404/index.html")
_LARGE = 2**19  # bytes. Such files go first, so that no core is left alone with one at the end.
_SAFE_IN_URL = "/!$&'()*+,;=:@[]|"  # what a browser leaves unescaped in a path


class _File(Struct, gc=False):
    name: str  # below the root
    url: str
    type: FileType
    size: int
    stamp: str  # changes whenever the file does


class Folder:
    move = None

    def __init__(self, path: Path, base_url: str | None, start: str | None) -> None:
        self._root = path.resolve()
        self.scope = Scope.at(base_url or made_up_address(self._root))
        self._skipped: list[str] = []
        self._files = list(self._walk(str(self._root), "", (self._root,)))
        pages = {file.name: file.url for file in self._files if file.type is HTML}
        if not pages:
            raise CalaError(f"The folder {path} holds no HTML files.")
        if start is None:
            name = min(pages, key=lambda name: (name.count("/"), name.rpartition("/")[2] not in _HOME_NAMES, name))
            self.start = pages[name]
        else:
            wanted = page_key(resolve(self.scope.root, start.lstrip("/")) or "")
            named = page_key(resolve(self.scope.root, start) or "")
            self.start = next((url for url in pages.values() if page_key(url) in (wanted, named)), "")
            if not self.start:
                raise CalaError(f"The folder {path} holds no page {start}.")

    def fetch(self, log: FetchLog) -> Generator[FetchStep, None, None]:
        for reason in self._skipped:
            log.report.skip(reason)
        yield from self._read(log, [file for file in self._files if file.type is HTML])
        self._add_bare_names(log)
        # A document that lies in the folder unlinked has not been offered to visitors.
        if documents := [file for file in self._files if file.type is not HTML]:
            blocks = {block.packed: block for page in log.pages() for block in page.blocks}
            links = {link.url.partition("?")[0] for block in blocks.values() for link in block.links}
            linked = {page_key(url) for url in links if by_extension(url) not in (HTML, None)}
            yield from self._read(log, [file for file in documents if page_key(file.url) in linked])

    def _add_bare_names(self, log: FetchLog) -> None:
        """Many hosts serve `a.html` as `a`. The home page's links tell whether the site counts on that."""
        copies = log.contents.copies
        bare = {url.removesuffix(".html"): url for url in copies if url.endswith(".html")}
        bare = {name: url for name, url in bare.items() if f"{name}/" not in copies}
        home = copies.get(self.start)
        if home and any(link.url.rstrip("/") in bare for link in log.store.page(home).links()):
            log.contents.redirects |= bare

    def _read(self, log: FetchLog, files: list[_File]) -> Iterator[FetchStep]:
        changed = []
        for file in files:
            if not (log.admits(file.url) or file.url == self.start):
                log.lose(file.url, EXCLUDED)
            elif (known := log.known(file.url)) and known.etag == file.stamp:
                log.keep(known)
            else:
                changed.append(file)
        changed.sort(key=lambda file: -file.size // _LARGE)
        work = ((file, self._task(log, file), file.size) for file in changed)
        for done, (file, extraction) in enumerate(log.pool.map(work), start=1):
            log.take(file.url, extraction, file.stamp)
            yield log.step(done, len(changed))

    def _task(self, log: FetchLog, file: _File) -> Task:
        task = log.task(file.url, file.type.media_types[0], log.known(file.url))
        return replace(task, path=os.fsencode(f"{self._root}/{file.name}"))

    def _walk(self, folder: str, prefix: str, entered: tuple[Path, ...]) -> Iterator[_File]:
        """`entered` holds the real folders that symbolic links have led to on the way here."""
        with os.scandir(folder) as listing:
            entries = sorted(listing, key=lambda entry: entry.name)
        for entry in entries:
            name, file_type = prefix + entry.name, by_extension(entry.name.replace("?", ""))
            if entry.name.startswith(".") or name in _ERROR_PAGES:
                continue
            try:
                is_folder, is_file = entry.is_dir(), bool(file_type) and entry.is_file()
            except OSError:  # a link that leads to itself
                continue
            if not (is_folder or is_file):
                continue
            links = entered
            if entry.is_symlink():
                target = Path(entry.path).resolve()
                if not target.is_relative_to(self._root):
                    self._skipped.append("symbolic link out of the folder")
                    continue
                if target in entered or Path(folder).resolve().is_relative_to(target):
                    continue
                links = (*entered, target)
            if is_folder:
                yield from self._walk(entry.path, f"{name}/", links)
            elif file_type:
                status = entry.stat()
                stamp = f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
                yield _File(name, self._url(name), file_type, status.st_size, stamp)

    def _url(self, name: str) -> str:
        served_as = name.removesuffix("index.html") if f"/{name}".endswith("/index.html") else name
        return self.scope.root + quote(os.fsencode(served_as), safe=_SAFE_IN_URL)


def made_up_address(root: Path) -> str:
    return f"http://{'-'.join(re.findall('[a-z0-9]+', root.name.lower())) or 'site'}.localhost/"

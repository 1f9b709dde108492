"""A folder of built HTML."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote

from msgspec import Struct

from cala_core.errors import CalaError
from cala_core.urls import page_key, resolve
from indexer.sources.harvest import Harvest
from indexer.sources.reading import Task, is_pdf
from indexer.sources.scope import EXCLUDED, Scope

_TYPES = {"html": "text/html", "htm": "text/html", "xhtml": "application/xhtml+xml", "pdf": "application/pdf"}
_HOME_NAMES = ("index.html", "index.htm", "index.xhtml", "default.html", "default.htm")
_ERROR_PAGES = ("404.html", "404/index.html")
_SAFE_IN_URL = "/!$&'()*+,;=:@[]|"  # what a browser leaves unescaped in a path


class _File(Struct, gc=False):
    name: str  # below the root
    url: str
    content_type: str
    size: int
    stamp: str  # changes whenever the file does


class Folder:
    move = None

    def __init__(self, path: Path, base_url: str | None, start: str | None) -> None:
        self._root = path.resolve()
        self.scope = Scope.at(base_url or made_up_address(self._root))
        self._skipped: list[str] = []
        self._files = list(self._walk(str(self._root), "", (self._root,)))
        pages = {file.name: file.url for file in self._files if not is_pdf(file.content_type)}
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

    def gather(self, harvest: Harvest) -> None:
        for reason in self._skipped:
            harvest.report.skip(reason)
        self._read(harvest, [file for file in self._files if not is_pdf(file.content_type)])
        self._add_bare_names(harvest)
        # A PDF that lies in the folder unlinked has not been offered to visitors.
        if pdfs := [file for file in self._files if is_pdf(file.content_type)]:
            blocks = {block.packed: block for page in harvest.pages() for block in page.blocks}
            links = {link.url.partition("?")[0] for block in blocks.values() for link in block.links}
            linked = {page_key(url) for url in links if url.lower().endswith(".pdf")}
            self._read(harvest, [file for file in pdfs if page_key(file.url) in linked])

    def _add_bare_names(self, harvest: Harvest) -> None:
        """Many hosts serve `a.html` as `a`. The home page's links tell whether the site counts on that."""
        copies = harvest.contents.copies
        bare = {url.removesuffix(".html"): url for url in copies if url.endswith(".html")}
        bare = {name: url for name, url in bare.items() if f"{name}/" not in copies}
        home = copies.get(self.start)
        if home and any(link.url.rstrip("/") in bare for link in harvest.store.page(home).links()):
            harvest.contents.redirects |= bare

    def _read(self, harvest: Harvest, files: list[_File]) -> None:
        changed = []
        for file in files:
            if not (harvest.admits(file.url) or file.url == self.start):
                harvest.lose(file.url, EXCLUDED)
            elif (known := harvest.known(file.url)) and known.etag == file.stamp:
                harvest.keep(known)
            else:
                changed.append(file)
        changed.sort(key=lambda file: -file.size // 2**19)  # so that no core is left alone with a large one at the end
        work = ((file, harvest.task(file.url, self._task(file)), file.size) for file in changed)
        for done, (file, reading) in enumerate(harvest.readers.read_all(work), start=1):
            harvest.take(file.url, reading, file.stamp)
            harvest.tick(done, len(changed))

    def _task(self, file: _File) -> Task:
        return Task(file.url, file.content_type, path=os.fsencode(f"{self._root}/{file.name}"))

    def _walk(self, folder: str, prefix: str, entered: tuple[Path, ...]) -> Iterator[_File]:
        """`entered` holds the real folders that symbolic links have led to on the way here."""
        with os.scandir(folder) as listing:
            entries = sorted(listing, key=lambda entry: entry.name)
        for entry in entries:
            name, content_type = prefix + entry.name, _TYPES.get(entry.name.rpartition(".")[2].lower())
            if entry.name.startswith(".") or name in _ERROR_PAGES:
                continue
            try:
                is_folder, is_file = entry.is_dir(), bool(content_type) and entry.is_file()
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
            elif content_type:
                status = entry.stat()
                stamp = f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
                yield _File(name, self._url(name), content_type, status.st_size, stamp)

    def _url(self, name: str) -> str:
        served_as = name.removesuffix("index.html") if f"/{name}".endswith("/index.html") else name
        return self.scope.root + quote(os.fsencode(served_as), safe=_SAFE_IN_URL)


def made_up_address(root: Path) -> str:
    return f"http://{'-'.join(re.findall('[a-z0-9]+', root.name.lower())) or 'site'}.localhost/"

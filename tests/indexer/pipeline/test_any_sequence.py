"""Whatever commands and mishaps came before, one healthy run gives what a fresh index would, and nothing leaks."""

import os
import random
from contextlib import suppress

import pytest

from cala_core.errors import CalaError
from cala_core.search.query.request import SearchRequest
from indexer.backends.elastic import ClusterBackend
from indexer.backends.embedded import EmbeddedBackend
from indexer.config import Config
from indexer.elastic import Cluster
from indexer.pipeline import index
from indexer.pipeline.announcing import refresh_pages
from indexer.pipeline.removal import remove
from indexer.pipeline.republishing import republish
from indexer.searcher import Searcher
from indexer.workspace import Workspace
from indexer.workspace.export import export
from tests.indexer.college import SECTIONS, framed, links, prose
from tests.indexer.live_site import Reply, redirect, word

SEEDS = int(os.environ.get("CALA_TEST_SEQUENCES", "6"))
SECRET = "confidential"
CREDENTIALS = {"cookies": {"session": "1"}}
MISHAPS = [
    lambda request: Reply(status=500),
    lambda request: Reply(status=403),
    lambda request: redirect("/login", 302),
    lambda request: f"<title>Einen Augenblick</title><p>Prüfung {random.getrandbits(64):x}1</p>",
    lambda request: framed("Anmelden", "<p>Bitte melden Sie sich an.</p>"),
]


class World:
    """A site that its editors change, and the owner's commands."""

    def __init__(self, seed, serve, data, cluster):
        self.rng, self.data, self.cluster = random.Random(seed), data, cluster
        self.site = serve({}, self.answer)
        # A course's revision. The last of each section is only in the sitemap, and the one before only for members.
        self.courses = {f"/{section}/c{number}": 0 for section in SECTIONS for number in range(8)}
        self.mishap, self.struck = None, ""

    def answer(self, request):
        path, is_member = request.path, bool(request.headers["Cookie"])
        if self.mishap and path.startswith(self.struck) and path not in ("/robots.txt", "/login"):
            return self.mishap
        if path == "/sitemap.xml":
            listed = ((path, 2000 + revision) for path, revision in self.courses.items() if path.endswith("c7"))
            entries = (
                f"<url><loc>{self.site.origin}{path}</loc><lastmod>{year}-01-01</lastmod></url>"
                for path, year in listed
            )
            return f"<urlset>{''.join(entries)}</urlset>"
        if path in ("/", "/login"):
            return framed("Welcome" if path == "/" else "Anmelden", prose(path))
        if path.strip("/") in SECTIONS:
            listed = [course for course in self.courses if course.startswith(path) and not course.endswith("c7")]
            return framed(path.strip("/").title(), prose(path) + links(listed))
        if path not in self.courses:
            return Reply(status=404)
        if path.endswith("c6") and not is_member:
            return Reply(status=403)
        title = word(int.from_bytes(path.encode()) % 99_991)
        return framed(title, prose(f"{path}{self.courses[path]}") + f"<p>{SECRET} {title}</p>" * path.endswith("c6"))

    def step(self):
        edits = [self.edit, self.add, self.delete, self.strike, self.recover]
        commands = [self.whole, self.whole, self.part, self.page, self.remove_page, self.interrupted, self.publish]
        commands += [self.changed, self.announce, self.announce, self.announce]
        action = self.rng.choice([*edits, *commands, *commands, self.remove_site])
        before = self.pages()
        with suppress(CalaError, KeyboardInterrupt):
            may_lose = action()
            assert action in edits or may_lose is None or before & self.courses.keys() - self.pages() <= may_lose, (
                action.__name__
            )
        self.check_privacy()
        self.check_trees()

    def edit(self):
        self.courses[path := self.a_course()] += 1
        return path

    def add(self):
        self.courses[path := f"/{self.rng.choice(SECTIONS)}/n{self.rng.randrange(100)}"] = 0
        return path

    def delete(self):
        if not (course := self.a_course()).endswith("c7"):
            del self.courses[course]
        return course

    def strike(self):
        self.mishap, self.struck = self.rng.choice(MISHAPS), self.rng.choice(["/", "/law/", "/arts/", "/sitemap"])

    def recover(self):
        self.mishap = None

    def whole(self):
        """Returns the pages that the run may lose although the site has them."""
        settings = self.rng.choice([{}, {}, {"exclude": ["/law/"]}, {"include": ["/lwa/"]}, {"max_pages": 9}])
        if self.rng.random() < 0.2:
            settings["config"] = Config({"content": {"ignore": ["footer"]}})
        was_private = self.is_private()
        self.run("/", **settings)
        if not was_private:  # a run without credentials may find a private site closed
            return {path for path in self.courses if "exclude" in settings and "/law/" in path}
        return None

    def part(self):
        self.run(f"/{self.rng.choice(SECTIONS)}/")

    def page(self):
        path = self.a_course()
        if any(url.startswith(path[: path.rindex("/")]) for url in self.pages()):
            self.run(path)
        return {path}

    def changed(self):
        self.run("/", changed=True)
        return {path for path in self.courses if path.endswith("c7")} if self.mishap else set()

    def announce(self):
        """An editor changes a page, and the CMS says so. It shows at once, and no other page changes."""
        path, before = self.rng.choice([self.edit, self.add, self.delete])(), self.pages()
        report = refresh_pages([url := self.site.origin + path], self.data, Config())
        if not (report.troubles or self.mishap or path.endswith("c6")):
            assert self.pages() == (before | {path} if path in self.courses else before - {path})
            words = prose(f"{path}{self.courses.get(path)}")[3:].split()[:3]
            for searcher in self.searchers()[:1]:
                hits = searcher.search(SearchRequest(query=f'"{" ".join(words)}"', correct=False)).hits
                assert [hit.url for hit in hits if hit.url == url] == [url] * (path in self.courses)
        return {path}

    def interrupted(self):
        def interrupt(stage, site, done, total, last=self.rng.randrange(1, 30)):  # noqa: B008
            if done >= last:
                raise KeyboardInterrupt

        self.run("/", progress=interrupt)

    def remove_page(self):
        path = self.a_course()
        remove(self.site.origin + path, self.data, clusters=self.to())
        for searcher in self.searchers():
            assert searcher.locate([self.site.origin + path]) == [None]
        return {path}

    def remove_site(self):
        remove(self.site.url, self.data, clusters=self.to())
        for searcher in self.searchers():
            assert self.site.url not in [info.home for info in searcher.sites().values()]

    def publish(self):
        republish(self.data, clusters=self.to())
        return set()

    def run(self, path, **settings):
        credentials = CREDENTIALS if self.rng.random() < 0.25 else {}
        index(self.site.origin + path, data=self.data, clusters=self.to(), **credentials, **settings)

    def to(self):
        return {"to": self.cluster} if self.cluster and self.rng.random() < 0.5 else {}

    def a_course(self):
        return self.rng.choice(list(self.courses))

    def pages(self):
        with suppress(CalaError):
            return {exported.url[len(self.site.origin) :] for exported in export(self.data)}
        return set()

    def is_private(self):
        return any(info.private for searcher in self.searchers()[:1] for info in searcher.sites().values())

    def searchers(self):
        backends = [EmbeddedBackend(self.data)]
        backends += [ClusterBackend(self.cluster.cluster, self.cluster.index)] if self.cluster else []
        opened = []
        for backend in backends:
            with suppress(CalaError):  # it has no index
                backend.snapshot()
                opened.append(Searcher(backend))
        return opened

    def check_trees(self):
        """The embedded index has the tree that the workspace has."""
        for searcher in self.searchers()[:1]:
            for site in searcher.sites() if (self.data / "index").exists() else ():
                trees = searcher.hierarchy(site), Workspace(self.data).hierarchy(site)
                first, second = ({node.key: (depth, node.children) for depth, node in t.walk()} for t in trees)
                assert first == second

    def check_privacy(self):
        searchers = self.searchers()
        private = {key for searcher in searchers[:1] for key, info in searcher.sites().items() if info.private}
        for searcher in searchers:
            assert not searcher.search(SearchRequest(query=SECRET), include_private=False).hits
            hits = searcher.search(SearchRequest(query="welcome law arts maths"), include_private=False).hits
            assert private.isdisjoint(hit.site for hit in hits)


def results(searcher):
    queries = (SECRET, "law", "welcome", "augenblick", "anmelden", prose("/law/c10")[3:].split()[0])
    return [[(hit.url, hit.snippet) for hit in searcher.search(SearchRequest(query=q)).hits] for q in queries]


@pytest.mark.parametrize("with_cluster", [False, True], ids=["embedded", "cluster"])
@pytest.mark.parametrize("seed", range(SEEDS))
def test_any_sequence_ends_as_a_fresh_index_and_shows_nothing_private(
    seed, with_cluster, serve, tmp_path, request, monkeypatch
):
    monkeypatch.setattr("indexer.pipeline.page_steps._SMALL_SITE", 0)  # or it would be mined for every page
    cluster = with_cluster and ClusterBackend(
        Cluster(request.getfixturevalue("cluster_url")), request.getfixturevalue("index_name")
    )
    world = World(2 * seed + with_cluster, serve, tmp_path / "data", cluster)
    named = {"to": cluster} if cluster else {}
    if seed % 3:
        index(world.site.url, data=world.data, clusters=named)
    for _ in range(16):
        world.step()

    world.recover()
    credentials = CREDENTIALS if world.rng.random() < 0.3 else {}
    index(world.site.url, data=world.data, clusters=named, **credentials)
    index(world.site.url, data=tmp_path / "fresh", **credentials)
    world.check_privacy()
    assert list(export(world.data)) == list(export(tmp_path / "fresh"))
    assert len(world.searchers()) == 1 + with_cluster
    for searcher in world.searchers():
        assert results(searcher) == results(Searcher.open(tmp_path / "fresh"))

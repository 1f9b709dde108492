"""The CPU time of the explorer and of edits on 100,000 generated pages, of which each has up to 20 children."""

import tempfile
import time
from pathlib import Path

import click

from cala_core.model.document import Document, Section
from cala_core.model.link_graph import LinkGraph
from cala_core.model.mined_site import MinedSite
from cala_core.model.tree import Claim, Hierarchy, Node
from cala_core.patterns.classes import UrlClasses
from indexer.config import Config
from indexer.config.decisions import Decisions
from indexer.pipeline.publishing import NO_CLUSTERS, Publisher
from indexer.pipeline.version import SiteVersion
from indexer.workspace.database import writing
from indexer.workspace.records import Contents, SiteRecord
from indexer.workspace.store import SiteStore
from webui.app import create_app

SITE = "large.test/"
TOKEN = "a-token-for-the-benchmark"
OWNER = {"Authorization": f"Bearer {TOKEN}"}
PAGES, CHILDREN = 100_000, 20


def url(number: int) -> str:
    return f"https://{SITE}section-{number % 40}/page-{number}" if number else f"https://{SITE}"


def node(number: int) -> Node:
    children = range(number * CHILDREN + 1, min(PAGES, (number + 1) * CHILDREN + 1))
    page = Node(url(number), f"Page {number}", url(number), children=tuple(map(url, children)), subsite=url(0))
    if number:
        page.parent, page.confidence = url((number - 1) // CHILDREN), 0.9 if number % 20 else 0.6
        page.witnesses, page.reading, page.rivals = ("trail",), "a trail", (Claim(url(0), 0.1, ("folder",)),)
    return page


def publish(data: Path) -> None:
    """Without mining, and without the pages' bytes."""
    tree = Hierarchy.of(url(0), map(node, range(PAGES)))
    texts = [Document(n.key, n.title, "en", "", (Section("", "", n.title),), (), ()) for n in tree.nodes.values()]
    site = MinedSite(SITE, tree, LinkGraph(list(tree.nodes), [], [()] * PAGES), UrlClasses(), texts)
    version = SiteVersion(SiteRecord(key=SITE, source="", start=url(0)), Contents(), Decisions.load(Config()), None)
    with writing(data) as database:
        publisher = Publisher(data, database, NO_CLUSTERS)
        publisher.publish(SiteStore(database, SITE), version, site, publisher.due(version, True), whole=True)


@click.command(help=__doc__)
def main() -> None:
    leaf, branch = url(PAGES - 1), url(PAGES // CHILDREN**2 - 1)
    steps = [
        ("open the explorer first", "GET", "/explore", {"at": leaf}),
        ("open another page", "GET", "/explore", {"at": url(PAGES // 2)}),
        ("find a title", "GET", "/explore", {"at": "page 777"}),
        ("open the review", "GET", "/review", {}),
        ("move a page", "POST", "/correct/move", {"page": leaf, "parent": url(1)}),
        ("open the explorer after that", "GET", "/explore", {"at": leaf}),
        ("move a branch of 421 pages", "POST", "/correct/move", {"page": branch, "parent": url(1)}),
        ("rename a page", "POST", "/correct/rename", {"page": leaf, "title": "Renamed"}),
    ]
    with tempfile.TemporaryDirectory() as data:
        publish(Path(data))
        app = create_app(data, Config(), token=TOKEN)
        client, applier = app.test_client(), app.extensions["cala"].applier
        for name, method, path, fields in steps:
            start, given = time.process_time(), fields | {"site": SITE}
            query, form = (given, None) if method == "GET" else (None, given)
            response = client.open(path, method=method, query_string=query, data=form, headers=OWNER)
            applier.wait(600)
            if response.status_code >= 400 or applier.faults:
                raise click.ClickException(f"Could not {name}: {response.status} {applier.faults}")
            click.echo(f"{name:30}{time.process_time() - start:6.2f} s")


if __name__ == "__main__":
    main()

"""Wrote `format_1.tar.xz`. It runs only on version 0.1.0 (commit 0a7042b), from the root of its checkout:

CALA_TEST_CLUSTER=URL PYTHONPATH=. python -P .../write_format_1.py .../format_1.tar.xz
"""

import json
import os
import sys
import tarfile
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

import requests
from click.testing import CliRunner

from cala_cli.main import main
from indexer.backends.embedded import EmbeddedBackend
from tests.cluster import foreign
from tests.indexer.live_site import LiveSite
from tests.indexer.logs.logs import GOOGLE, line
from webui.app import create_app

CLUSTER, OURS, THEIRS = os.environ["CALA_TEST_CLUSTER"], "cala-test-format", "cala-test-theirs"
QUERIES = ("q=hunts", "q=animals&tree=true&links=both", "q=hunts&section=https://zoo.test/birds/", "q=ottr")
LINKS = {"https://zoo.test/birds/": ["https://zoo.test/mammals/mole.html"]}


def cala(*words, stdin=None):
    result = CliRunner().invoke(main, words, stdin, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def dump(pattern):
    indices = requests.get(f"{CLUSTER}/{pattern}").json()
    for name, index in indices.items():
        hits = requests.get(f"{CLUSTER}/{name}/_search?size=1000").json()["hits"]["hits"]
        index["documents"] = {hit["_id"]: hit["_source"] for hit in hits}
        index["settings"] = {key: value for key, value in index["settings"]["index"].items() if key in SETTINGS}
        requests.delete(f"{CLUSTER}/{name}")
    return indices


SETTINGS = ("analysis", "number_of_shards", "auto_expand_replicas", "max_result_window")
target = Path(sys.argv[1]).resolve()
with TemporaryDirectory() as folder, LiveSite(foreign.html_pages()) as site:
    os.chdir(folder)
    cala("index", site.url, "--base-url", foreign.ORIGIN, "--data", "data")
    cala("index", site.url, "--base-url", foreign.ORIGIN, "--data", "other", "--to", CLUSTER, "--index", OURS)
    old_cluster = import_module("indexer.cluster").Cluster(CLUSTER)
    backend = import_module("indexer.backends.cluster").ClusterBackend(old_cluster, OURS)
    for each in (EmbeddedBackend(Path("data")), backend):
        each.set_learnt_links("zoo.test/", LINKS)
    foreign.fill(backend.connection, THEIRS, foreign.open_crawler())
    cala("augment", "--to", CLUSTER, "--index", THEIRS, "--data", "data")
    Path("access.log").write_text(f"{line('/birds/', 0, GOOGLE)}\n{line('/birds/owl.html', 1, '/birds/')}\n")
    cala("logs", "access.log", "--data", "data")
    counts = import_module("indexer.logs.search_counts").SearchCounts(Path("data"))
    counts.searched(import_module("cala_search").search("owl", "data"))
    counts.close()
    client = create_app("data", token="t" * 16).test_client()
    in_cluster = create_app("data", searcher=import_module("indexer.searcher").Searcher(backend)).test_client()
    Path("classes.json").write_bytes(
        import_module("indexer.workspace").Workspace("data").url_classes("zoo.test/").to_json()
    )
    answers = {
        "export": [json.loads(page) for page in cala("export", "--data", "data").splitlines()],
        "searches": {query: client.get(f"/api/search?{query}").json for query in QUERIES},
        "cluster searches": {query: in_cluster.get(f"/api/search?{query}").json for query in QUERIES},
        "study": client.get("/logs/study.json", headers={"Authorization": "Bearer " + "t" * 16}).json,
        "classified": cala("classify", "--patterns", "classes.json", stdin=f"{foreign.ORIGIN}/birds/wren.html"),
    }
    Path("answers.json").write_text(json.dumps(answers))
    Path("cluster.json").write_text(json.dumps(dump(f"{OURS}-*")).replace(OURS, "INDEX"))
    Path("augmented.json").write_text(json.dumps(dump(THEIRS)).replace(THEIRS, "INDEX"))
    with tarfile.open(target, "w:xz") as archive:
        for name in ("data", "classes.json", "answers.json", "cluster.json", "augmented.json"):
            archive.add(name, filter=lambda entry: entry.replace(uid=0, gid=0, uname="", gname="", deep=False))

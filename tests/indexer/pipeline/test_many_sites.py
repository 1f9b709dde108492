import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from click.testing import CliRunner
from distributed import Client, LocalCluster

from cala_cli.main import main
from cala_core.errors import CalaError
from indexer.backends.elastic import ClusterBackend
from indexer.config import Config
from indexer.elastic import Cluster
from indexer.pipeline import IndexingFailed, index
from indexer.pipeline.dask import run_on_cluster
from indexer.pipeline.jobs import plan
from indexer.workspace.export import export
from tests.indexer.live_site import Reply, flat_site, page, paths, word


def test_listed_sites_are_all_refreshed_each_with_its_own_settings(serve, tmp_path, data, monkeypatch):
    down, private, public = serve({}, Reply(status=500)), serve(flat_site(2)), serve(flat_site(2))
    (tmp_path / "built").mkdir()
    (tmp_path / "built" / "index.html").write_text(page("Built"))
    (tmp_path / "cala.toml").write_text(f"""
        [crawl]
        exclude = ["/p0"]
        [[sites]]
        source = "{down.url}"
        [[sites]]
        source = "{private.url}"
        crawl = {{ headers = {{ X-Key = "${{SITE_KEY}}" }}, exclude = [] }}
        [[sites]]
        source = "{public.url}"
        [[sites]]
        source = "built"
        base_url = "https://built.test/"
    """)
    monkeypatch.setenv("SITE_KEY", "sesame")
    config = Config.load(tmp_path / "cala.toml")
    with pytest.raises(IndexingFailed, match=f"1 of 4 sites failed:\n  {down.url}: .* answers 500") as raised:
        index(data=data, config=config)
    assert [(report.outline.pages, report.private) for report in raised.value.reports[1:]] == [
        (3, True),
        (2, False),
        (1, False),
    ]
    assert len(list(export(data))) == 6
    assert {entry.headers["X-Key"] for entry in private.log} == {"sesame"}
    assert {entry.headers["X-Key"] for entry in public.log + down.log} == {None}
    monkeypatch.delenv("SITE_KEY")
    with pytest.raises(CalaError, match="SITE_KEY is not set"):
        index(private.origin + "/p1", data=data, config=config)


@pytest.mark.parametrize(
    ("sources", "tables", "options", "message"),
    [
        ([], {}, {}, r"list \[\[sites\]\]"),
        (["https://a.test"], {"crawl": {"auth": "me:pw"}}, {}, "would go to every site"),
        (["https://a.test", "https://b.test"], {}, {"crawl": {"auth": "me:pw"}}, "one origin only"),
        (["https://a.test", "https://b.test"], {}, {"base_url": "https://c.test"}, "describe one site"),
        ([], {"sites": [{"source": "https://a.test", "crawl": {"dely": 1}}]}, {}, "unknown field `dely`"),
        (["https://a.test"], {}, {"crawl": {"timeout": float("inf")}}, "<= 86400.*timeout"),
        (["https://me:pw@"], {}, {}, "^ is not a valid address"),
    ],
)
def test_settings_that_cannot_be_meant_are_refused(sources, tables, options, message):
    with pytest.raises(CalaError, match=message):
        plan(sources, Config(tables), **options)


def test_threads_may_index_at_once(serve, tmp_path):
    site = serve(flat_site(5))
    with ThreadPoolExecutor() as threads:
        list(threads.map(lambda name: index(site.url, data=tmp_path / name), "ab"))
    assert len(paths(tmp_path / "a")) == len(paths(tmp_path / "b")) == 6


def test_a_script_needs_no_main_guard(serve, tmp_path):
    script = f"from indexer.pipeline import index\nprint(index({serve(flat_site(5)).url!r})[0].outline.pages)"
    (tmp_path / "script.py").write_text(script)
    done = subprocess.run([sys.executable, "script.py"], cwd=tmp_path, capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("6\n", "")


@pytest.fixture(scope="module")
def dask():
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster,
        Client(cluster) as client,
    ):
        yield client


def test_dask_workers_index_each_site_in_a_workspace_of_its_own(dask, serve, data, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "built").mkdir()
    (tmp_path / "built" / "index.html").write_text(page("Built"))
    up, down = serve(flat_site(2)), serve({})
    reports = run_on_cluster(dask.scheduler.address, plan([up.url, down.url, "built"], Config()), data, Config(), {})
    outcomes = {report.source: (report.outline.pages, "answers 404" in report.error) for report in reports}
    assert outcomes == {up.url: (3, False), down.url: (0, True), str(tmp_path / "built"): (1, False)}
    [workspace] = data.glob(f"sites/*{up.server_port}-*")
    assert paths(workspace) == ["/", "/p0", "/p1"]


def test_a_dask_worker_that_is_killed_midway_loses_nothing(dask, serve, data, cluster_url, index_name):
    def kill_the_busy_workers(request):
        slow.routes["/p50"] = page(word(50))
        pids = dask.run(os.getpid)
        for worker, tasks in dask.processing().items():
            if tasks:
                os.kill(pids[worker], signal.SIGKILL)

    slow, quick = serve(flat_site(60) | {"/p50": kill_the_busy_workers}), serve({"/": page("Quick")})
    target = ["--to", cluster_url, "--index", index_name, "--data", str(data)]
    done = CliRunner().invoke(main, ["index", slow.url, quick.url, "--cluster", dask.scheduler.address, *target])
    assert done.exit_code == 0, done.output
    assert slow.requested().count("/robots.txt") == 2
    sites = ClusterBackend(Cluster(cluster_url), index_name).snapshot().sites
    assert {site.home: site.pages for site in sites.values()} == {slow.url: 61, quick.url: 1}

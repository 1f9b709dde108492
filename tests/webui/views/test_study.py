import gzip
import io
import json
import os
import shutil
import subprocess
import sys
import time
import zipfile

import pytest

from indexer.backends.elastic import ClusterBackend
from indexer.elastic import Cluster
from indexer.logs import keeping, uploads
from indexer.logs.samples import study_samples
from indexer.logs.saved import load_study, save_study
from indexer.pipeline.republishing import republish
from indexer.searcher import Searcher
from indexer.workspace import Workspace
from tests.indexer.logs.logs import GOOGLE, line
from tests.indexer.logs.town import index_town
from tests.webui.harbour import OWNER, TOKEN, client_for, read, texts
from webui.app import create_app

LOG = f"{line('/', 0, GOOGLE)}\n".encode()


@pytest.fixture(scope="module")
def town(tmp_path_factory):
    return index_town(tmp_path_factory.mktemp("town"))


@pytest.fixture
def data(town, tmp_path):
    return shutil.copytree(town, tmp_path / "data")


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    (tmp_path / "scratch").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "scratch"))
    return tmp_path / "scratch"


def upload(client, *chunks, study=""):
    site = read(client, "/logs", headers=OWNER).get_element_by_id("upload").get("data-site")
    url, offset = client.post("/logs/uploads", headers=OWNER).json["url"], 0
    for chunk in chunks:
        if (answer := client.put(f"{url}/0?offset={offset}", data=chunk, headers=OWNER)).status_code != 200:
            return answer
        offset += len(chunk)
    return client.post(url, json={"site": site, "names": ["access.log"], "study": study}, headers=OWNER)


def test_every_route_needs_the_token(data):
    client = client_for(data)
    rules = [rule for rule in client.application.url_map.iter_rules() if rule.endpoint.startswith("cala.logs.")]
    values = {"kind": "json", "name": "00000000-0000-0000-0000-000000000000", "number": 0}
    answers = {
        client.open(rule.build({name: values[name] for name in rule.arguments})[1], method=method).status_code
        for rule in rules
        for method in rule.methods - {"OPTIONS"}
    }
    assert answers == {401}


def test_an_upload_is_studied_and_then_gone(data, scratch):
    client = client_for(data)
    assert client.get("/logs/study.json", headers=OWNER).status_code == 404
    assert upload(client, LOG[:30], LOG[30:]).status_code == 200
    assert (
        "1 of 1 sessions came from a search engine" in texts(read(client, "/logs", headers=OWNER), ".verdict ul li")[0]
    )
    assert list(scratch.iterdir()) == []


@pytest.mark.parametrize(
    ("chunks", "status", "message"),
    [
        ([LOG * 4000] * 2, 413, "more than 1 MB."),
        ([gzip.compress(LOG * 8000)], 413, "more than 1 MB once decompressed"),
        ([gzip.compress(bytes(5_000_000))], 413, "more than 1 MB once decompressed"),
        ([gzip.compress(bytes(500_000))], 400, "access.log is not an access log"),
    ],
    ids=["large", "large when unpacked", "one endless line", "no log"],
)
def test_a_refused_upload_leaves_the_earlier_study(data, scratch, chunks, status, message):
    client = client_for(data, logs={"upload_limit_mb": 1})
    upload(client, LOG)
    answer = upload(client, *chunks)
    assert answer.status_code == status
    assert message in answer.json["error"]
    assert client.get("/logs/study.json", headers=OWNER).json["lines"] == 1
    assert list(scratch.iterdir()) == []


def test_uploads_are_kept_added_to_asked_about_a_period_and_deleted(data, scratch):
    client = client_for(data)
    for day, study in enumerate(["June", "June", ""]):
        assert upload(client, f"{line('/', 1440 * day)}\n".encode(), study=study).status_code == 200

    def page_views(**parameters):
        return client.get("/logs/study.json", query_string=parameters, headers=OWNER).json["page_views"]

    assert (page_views(), page_views(study="June"), page_views(study="June", since="2026-06-10")) == (1, 2, 1)
    page = read(client, "/logs?study=June&since=2027-01-01", headers=OWNER)
    assert "The logs run from 2026-06-09 to 2026-06-10" in texts(page, "[role=alert]")[0]
    assert client.delete("/logs/study", headers=OWNER).status_code == 400
    assert client.delete("/logs/study?study=study-1", headers=OWNER).status_code == 200
    assert texts(read(client, "/logs", headers=OWNER), ".choice option") == ["June · 2026-06-09 to 2026-06-10"]


def test_a_cancelled_study_is_not_kept(data, scratch, monkeypatch):
    def cancelled(*arguments):
        shutil.rmtree(next(scratch.iterdir()))
        return study_logs(*arguments)

    study_logs = keeping.study_logs
    monkeypatch.setattr(keeping, "study_logs", cancelled)
    assert "cancelled" in upload(client_for(data), LOG).json["error"]
    assert list(data.glob("logs/*")) == []


def test_the_page_says_what_visitors_see_whatever_the_latest_study(data, scratch):
    def shown(**settings):
        page = read(client_for(data, **settings), "/logs", headers=OWNER)
        return texts(page, "#apply p")[0], texts(page, "#apply button:not([hidden])")

    study_samples(data)
    assert shown() == ("Search results now show child links.", ["Show learnt links"])
    client_for(data).put("/logs/links", headers=OWNER)
    upload(client_for(data), LOG)
    assert shown()[0].startswith("Search results now show learnt links under")
    assert shown()[1] == ["Take learnt links back"]
    assert "keeps them hidden" in shown(search={"links": "children"})[0]


def empties(folder):
    for _ in range(1000):
        if not any(folder.iterdir()):
            return True
        time.sleep(0.01)
    return False


def test_an_abandoned_upload_goes_without_another_request(data, scratch, monkeypatch):
    client = client_for(data)
    url = client.post("/logs/uploads", headers=OWNER).json["url"]
    assert client.put(f"{url}/0", data=LOG, headers=OWNER).status_code == 200
    monkeypatch.setattr(uploads, "_ABANDONED_AFTER", 0.05)
    client_for(data)  # as after a server that was killed
    assert empties(scratch)
    assert "stalled" in client.put(f"{url}/0?offset={len(LOG)}", data=LOG, headers=OWNER).json["error"]
    client.post("/logs/uploads", headers=OWNER)
    assert empties(scratch)


def test_an_upload_outlasts_a_long_study(data, scratch, monkeypatch):
    def long_study(*arguments):
        [folder] = scratch.iterdir()
        os.utime(folder, (minute_ago := time.time() - 60, minute_ago))
        while folder.stat().st_mtime < minute_ago + 1:
            assert time.time() < minute_ago + 90, "nothing keeps the upload from being abandoned"
            time.sleep(0.01)
        return study_logs(*arguments)

    client, study_logs = client_for(data), keeping.study_logs
    monkeypatch.setattr(uploads, "_LOOKS", 10_000)
    monkeypatch.setattr(keeping, "study_logs", long_study)
    assert upload(client, LOG).status_code == 200


def test_an_unfinished_upload_goes_with_its_server(scratch, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(scratch))
    code = "from indexer.logs.uploads import Upload; Upload.begin().write(0, 0, b'line', 1)"
    subprocess.run([sys.executable, "-c", code], check=True)
    assert list(scratch.iterdir()) == []


def test_the_report_can_be_downloaded_with_the_own_search_s_counts(data):
    report = study_samples(data)
    client = client_for(data, logs={"count_searches": True})
    client.application.extensions["cala"].counts.clicked("child")
    html, as_json, archive = (client.get(f"/logs/study.{kind}", headers=OWNER).data for kind in ("html", "json", "zip"))
    assert b"simulated" in html
    assert b"This search's own results" in html
    assert (json.loads(as_json)["sessions"], json.loads(as_json)["own_search"]["links"][2]["clicked"]) == (
        report.sessions,
        1,
    )
    assert len(zipfile.ZipFile(io.BytesIO(archive)).read("shortcuts.csv").splitlines()) == 11


def test_links_that_are_applied_to_a_cluster_outlast_its_next_publication(data, cluster_url, index_name):
    backend = ClusterBackend(Cluster(cluster_url), index_name)
    [site] = republish(data, clusters={"to": backend})
    client = create_app(data, token=TOKEN, searcher=Searcher(backend)).test_client()
    upload(client, LOG)
    links = {(home := Workspace(data).sites()[0].start): [Workspace(data).pages(site.site)[-1].url]}
    save_study(data, site.site, load_study(data, site.site).report, links)
    assert client.put("/logs/links", query_string={"site": site.site}, headers=OWNER).status_code == 200
    republish(data, clusters={"to": backend})
    assert backend.snapshot().learnt_links(site.site, [home]) == links

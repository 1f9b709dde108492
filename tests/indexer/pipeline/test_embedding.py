import os
import socket
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing

import pytest
from click.testing import CliRunner

import cala_search
from cala_cli.main import main
from cala_core.model.document import Document, Section
from cala_core.search.semantic.passages import pages_not_in_english
from indexer.config import Config
from indexer.embedding import ModelUnavailable
from indexer.pipeline import embedding, index, steps
from tests.indexer.live_site import flat_site, page

TEXTS_OF_A_SHORT_PAGE = 3  # its trail, its lead, and its one passage
TEXTS = {"index": "Welcome to the town.", "net": "Connect to our wireless network.", "bins": "Rubbish goes on Mondays."}


def found(data, query):
    return ["/" + hit.url.split("/", 3)[3] for hit in cala_search.search(query, data).hits]


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "site").mkdir()
    for name, text in TEXTS.items():
        (tmp_path / f"site/{name}.html").write_text(page(f"Page {len(text)}", text=text))
    return tmp_path / "site"


@pytest.fixture
def embedded(semantic, monkeypatch):
    """The texts of pages that the model is given."""
    texts, encode = [], semantic.encode

    def counting(text):
        if threading.current_thread() is not threading.main_thread():
            texts.append(text)
        return encode(text)

    monkeypatch.setattr(semantic, "encode", counting)
    return texts


def stored_vectors(data):
    with closing(sqlite3.connect(data / "vectors.sqlite")) as database:
        return database.execute("SELECT count(*) FROM vectors").fetchone()[0]


def test_only_new_text_is_embedded_and_what_has_gone_is_forgotten(folder, tmp_path, embedded):
    data = tmp_path / "data"
    [report] = index(folder, data=data)
    assert (found(data, "wifi"), len(embedded)) == (["/net.html"], 3 * TEXTS_OF_A_SHORT_PAGE)
    embedded.clear()
    assert not index(folder, data=data)[0].published
    (folder / "bins.html").write_text(page("Recycling", text="Bottles go to the bank."))
    index(folder, data=data)
    cala_search.publish(data)
    assert embedded == ["Recycling", "Bottles go to the bank.", "Recycling. Bottles go to the bank."]
    assert stored_vectors(data) == 3 * TEXTS_OF_A_SHORT_PAGE
    cala_search.remove(report.site, data=data)
    assert stored_vectors(data) == 0


def test_a_page_that_an_editor_renames_is_found_by_the_meaning_of_its_new_title(folder, tmp_path, semantic):
    data, token = tmp_path / "data", "a-token-for-this-test"
    [report] = index(folder, data=data, base_url="https://town.test/")
    form = {"site": report.site, "page": "https://town.test/bins.html", "title": "Funerals and cemeteries"}
    client = cala_search.create_app(data, token=token).test_client()
    assert found(data, "graveyard") == []
    client.post("/correct/rename", data=form, headers={"Authorization": f"Bearer {token}"})
    assert found(data, "graveyard") == ["/bins.html"]


def test_damaged_vectors_are_made_again(folder, tmp_path, semantic):
    index(folder, data=tmp_path / "data")
    (tmp_path / "data/vectors.sqlite").write_bytes(b"not a database" * 99)
    cala_search.publish(tmp_path / "data")
    assert found(tmp_path / "data", "wifi") == ["/net.html"]


def test_a_large_site_is_searchable_by_words_first_and_an_interrupted_run_goes_on(
    folder, tmp_path, embedded, monkeypatch
):
    data = tmp_path / "data"
    monkeypatch.setattr(embedding, "_WORTH_WAITING_FOR", 1)

    def interrupt(step, site, done, total):
        if step == "Embedding":
            assert (done, total, found(data, "wireless"), found(data, "wifi")) == (9, 9, ["/net.html"], [])
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        index(folder, data=data, progress=interrupt)
    index(folder, data=data)
    assert (found(data, "wifi"), len(embedded)) == (["/net.html"], 3 * TEXTS_OF_A_SHORT_PAGE)


def test_a_model_that_cannot_be_had_leaves_one_line_and_a_search_by_words(folder, tmp_path, semantic):
    data, config = tmp_path / "data", Config({"semantic": {"english": str(folder)}})
    for is_first in (True, False):
        [report] = index(folder, data=data, config=config)
        note = report.notes[-1]
        assert "cannot be had" in note and note.endswith("by words alone.") and "\n" not in note
        assert (report.published, found(data, "wireless")) == (is_first, ["/net.html"])
    index(folder, data=data)
    assert found(data, "wifi") == ["/net.html"]


def test_a_removal_says_so_if_it_costs_the_search_by_meaning(folder, tmp_path, semantic, monkeypatch):
    def missing(*_, **__):
        raise ModelUnavailable("The model cannot be had.")

    index(folder, data=(data := tmp_path / "data"), base_url="https://town.test/")
    monkeypatch.setattr(embedding, "load_encoder", missing)
    said = CliRunner().invoke(main, ["remove", "https://town.test/bins.html", f"--data={data}"]).output
    assert said.endswith("The model cannot be had. The site is searched by words alone.\n")


def test_a_site_in_another_language_never_gets_the_english_model(tmp_path, embedded):
    (tmp_path / "site").mkdir()
    (tmp_path / "site/index.html").write_text(page("Start", text="Das ist die Seite der Stadt und nicht mehr."))
    config = Config({"semantic": {"multilingual": str(tmp_path / "site")}})
    [report] = index(tmp_path / "site", data=tmp_path / "data", config=config)
    assert str(tmp_path / "site") in report.notes[-1]
    assert embedded == []


def test_the_pages_of_an_english_site_that_are_in_another_language_are_left_out():
    def documents(english, german):
        texts = ["This is the page of the town."] * english + ["Das ist die Seite der Stadt."] * german
        return [Document(str(n), "", "en", "", (Section("", "", text),), (), ()) for n, text in enumerate(texts)]

    assert pages_not_in_english(documents(8, 2)) == {"8", "9"}
    assert pages_not_in_english(documents(5, 5)) is None


@pytest.mark.parametrize("declared", ["", "en"])
def test_a_language_that_is_not_detected_is_not_taken_for_english(declared):
    text = "Thư viện mở cửa hằng ngày, học sinh được mượn sách trong hai tuần."
    documents = [Document(str(n), "", declared, "", (Section("", "", text),), (), ()) for n in range(5)]
    assert pages_not_in_english(documents) is None


def test_a_crawl_embeds_before_it_is_over(serve, tmp_path, embedded, monkeypatch):
    monkeypatch.setattr(steps, "_FIRST_DRAFT", 3)
    monkeypatch.setattr(embedding, "_LEAST_WAIT", 0)
    monkeypatch.setattr(embedding, "_PAUSES", 0)
    drafts = []
    start = embedding.SiteEmbedder.start
    monkeypatch.setattr(
        embedding.SiteEmbedder, "start", lambda *given: drafts.append(len(given[1].tree.nodes)) or start(*given)
    )
    index(serve(flat_site(8)).url, data=tmp_path / "data")
    assert drafts[0] < drafts[-1] == 9
    assert len(set(embedded)) == len(embedded) >= stored_vectors(tmp_path / "data") == 9 * TEXTS_OF_A_SHORT_PAGE


def test_a_hub_that_cannot_be_reached_costs_one_line(folder, tmp_path, semantic):
    with socket.socket() as refusing:
        refusing.bind(("127.0.0.1", 0))
        hub = {"HF_ENDPOINT": f"http://127.0.0.1:{refusing.getsockname()[1]}", "HF_HOME": str(tmp_path / "hub")}
        command = [sys.executable, "-m", "cala_cli", "index", folder, "--data", tmp_path / "data"]
        run = subprocess.run(command, env=os.environ | hub, capture_output=True, text=True, check=True)
    assert (run.stdout.count("cannot be had"), run.stderr) == (1, "")

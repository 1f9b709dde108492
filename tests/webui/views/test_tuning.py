import tomllib

import pytest

from indexer.config import Config
from tests.indexer.backends.contract.sites import HOST, P
from tests.webui.harbour import OWNER, TOKEN, client_for, publish, read, texts
from webui.app import create_app

MOODLE = {"words": "moodle", "url": "https://learn.test/#start", "title": "<b>Moodle</b>", "text": "Courses online."}


@pytest.fixture
def client(tmp_path):
    return client_for(publish(tmp_path))


def save(client, kind, **fields):
    response = client.post(f"/tune/{kind}", data=fields, headers=OWNER)
    assert response.status_code == 303
    return response.location


def titles(client, query, **parameters):
    return [hit["title"] for hit in client.get("/api/search", query_string={"q": query, **parameters}).json["hits"]]


def test_a_synonym_is_tried_saved_undone_and_restored(client):
    page = read(client, "/tune", headers=OWNER, words="umbrellas, brolly")
    assert [texts(side, "h4") for side in page.cssselect(".preview")] == [[], ["Lost property"]]
    assert titles(client, "brolly") == []
    address = save(client, "synonyms", words=["brolly", "umbrellas"], next="/review?list=doubtful")
    assert address == "/review?list=doubtful&saved=1"
    for expected in (["Lost property"], [], ["Lost property"]):
        assert titles(client, "brolly") == expected
        [form] = read(client, address, headers=OWNER).cssselect(".saved form")
        address = client.post(form.action, data=dict(form.fields), headers=OWNER).location


def test_a_promoted_result_may_be_any_address_and_matches_by_words(client):
    save(client, "promotion", **MOODLE)
    save(client, "promotion", words="open day", url="/guide", text="Come and see.")
    page = read(client, "/", q="Moodle")
    assert texts(page, ".hit") == ["<b>Moodle</b> Recommended Courses online."]
    assert page.cssselect("[data-hit]")[0].get("href") == MOODLE["url"]
    assert texts(read(client, "/", q="book open days"), ".snippet") == ["Come and see."]
    assert titles(client, "open") == titles(client, "moodle", section="/boats") == []


def test_paging_counts_an_outside_result_once(client):
    before = titles(client, "vessel", limit=20)
    save(client, "promotion", **{**MOODLE, "words": "vessels"})
    paged = [title for offset in range(0, 15, 5) for title in titles(client, "vessel", limit=5, offset=offset)]
    assert paged == [MOODLE["title"], *before]
    assert client.get("/api/search?q=vessel").json["total"] == len(paged)
    assert texts(read(client, "/", q="vessel", view="tree"), "[data-hit]")[0] == MOODLE["title"]


def test_promoted_words_are_not_corrected_and_quotes_ask_for_the_whole_query(tmp_path):
    pinned = {"sloot": ["https://ditch.test/"], '"sand"': ["/fees"]}
    client = client_for(publish(tmp_path), search={"pinned": pinned})
    assert titles(client, "sloot") == ["ditch.test"]
    assert (titles(client, "sand"), titles(client, "drop sand")) == (["Fees", "Anchoring"], ["Anchoring"])


def test_a_promoted_page_of_a_private_site_stays_private(tmp_path):
    client = client_for(publish(tmp_path))
    publish(tmp_path, [P("/pay", "Salaries")], "https://staff.test", private=True)
    save(client, "promotion", words="wages", url="https://staff.test/pay", title="Pay")
    assert titles(client, "wages") == []
    assert texts(read(client, "/", headers=OWNER, q="wages"), "[data-hit]") == ["Pay"]


def test_the_links_under_a_result_can_be_chosen(client):
    save(client, "links", page="/boats", links=f"/boats/punt\n{HOST}/fees")
    assert texts(read(client, "/", q="harbour"), ".links a") == ["Punt", "Fees"]


@pytest.mark.parametrize(
    ("kind", "fields", "reason"),
    [
        ("synonyms", {"words": "tv, TV"}, "two or more"),
        ("promotion", {"words": "?", "url": "/fees"}, "Give the words"),
        ("promotion", {"words": "x", "url": "/nowhere"}, "No page has the address /nowhere"),
        ("promotion", {"words": "x", "url": "javascript:alert(1)", "title": "x"}, "No page has the address"),
        ("promotion", {"words": "x", "url": "https://learn.test/"}, "needs a title"),
        ("promotion", {**MOODLE, "text": "x" * 501}, "too long"),
        ("links", {"page": "/boats", "links": "/boats"}, "choose other pages"),
    ],
)
def test_a_bad_edit_is_refused_with_the_reason(harbour_app, kind, fields, reason):
    client = harbour_app.test_client()
    response = client.post(f"/tune/{kind}", data=fields, headers=OWNER)
    assert (response.status_code, reason in response.text) == (400, True)
    assert reason in texts(read(client, "/tune", headers=OWNER, kind=kind, **fields), "[role=alert]")[0]


def test_a_form_needs_the_key_of_its_own_session(client):
    def form_of(editor):
        editor.get(f"/?token={TOKEN}")
        return dict(read(editor, "/tune", words="a, b").cssselect(".decision form")[0].fields)

    form, others = form_of(client), form_of(client.application.test_client())
    for key in ("", "é", others["form_key"]):
        assert client.post("/tune/synonyms", data={**form, "form_key": key}).status_code == 401
    assert client.post("/tune/synonyms", data=form).status_code == 303


def test_edits_win_over_the_file_and_can_be_written_out(tmp_path):
    written = {"synonyms": [["brolly", "umbrellas"]], "pinned": {"cost": ["/guide"]}}
    client = client_for(publish(tmp_path / "a"), search=written, sites=[{"source": "https://ann:secret@a.test/"}])
    save(client, "synonyms", words="Umbrellas, brolly", remove="1")
    save(client, "promotion", words="cost", url="/fees")
    save(client, "promotion", **MOODLE)
    text = client.get("/edits/cala.toml", headers=OWNER).text
    assert "secret" not in text
    for each in (client, client_for(publish(tmp_path / "b"), **tomllib.loads(text))):
        found = [titles(each, query) for query in ("brolly", "cost", "moodle")]
        assert found == [[], ["Fees", "Guide"], [MOODLE["title"]]]


def test_a_running_server_follows_the_file_unless_it_has_a_mistake(tmp_path):
    (path := publish(tmp_path) / "cala.toml").write_text("")
    client = create_app(tmp_path, Config.load(path), token=TOKEN).test_client()
    assert titles(client, "brolly") == []
    for text, has_mistake in [
        ('search.synonyms = [["brolly", "umbrellas"]]\nui.title = "Quay"', False),
        ("search.synonym = []", True),
        ('search.synonyms = [["brolly", "umbrellas"]]\nui.title = "Quay" ', False),
    ]:
        path.write_text(text)
        assert texts(read(client, "/", q="brolly"), ".brand, [data-hit]") == ["Quay", "Lost property"]
        assert ("has a mistake" in client.get("/", headers=OWNER).text) == has_mistake

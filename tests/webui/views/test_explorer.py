import pytest

from cala_core.mining.witnesses import WITNESSES
from cala_core.model.tree import Claim
from tests.indexer.backends.contract.sites import HOST, P
from tests.webui.harbour import OWNER, client_for, href, publish, read, texts


def test_the_tree_is_open_along_the_path_and_shows_sizes(client):
    page = read(client, "/explore", at=f"{HOST}/e/anchor")
    assert texts(page, ".node") == [
        *("Home 18", "Boats 11", "Guide 3", "Changelog", "Examples 1", "Anchoring", "Fees 2", "<Component> & co"),
        "Other pages 1",
    ]
    assert texts(page, ".node[aria-current]") == ["Anchoring"]
    assert texts(page, ".detail .trail li") == ["Home", "Guide", "Examples"]
    assert texts(page, ".neighbours a") == ["Previous Changelog", "Next Fees"]


def test_a_page_is_found_by_any_spelling_or_by_its_path(client):
    for address in ("/fees", "example.test/fees/", f" {HOST}/fees/index.html?utm_source=x#top"):
        assert texts(read(client, "/explore", at=address), ".detail h2") == ["Fees"]
    assert "no such page" in texts(read(client, "/explore", 404, at="/nowhere"), ".empty")[0]


def test_a_heading_can_be_searched_though_it_has_no_page(client):
    page = read(client, href(read(client, "/explore", at="/guide").cssselect(".tree")[0], "Examples"))
    section = page.cssselect(".detail [name=section]")[0].value
    assert not page.cssselect(".address a")
    assert texts(read(client, "/", q="sand", section=section), "[data-hit]") == ["Anchoring"]


def test_evidence_is_for_the_owner_alone(client):
    assert not read(client, "/explore", at="/fees/changes").cssselect(".claim, meter")
    assert texts(read(client, "/explore", headers=OWNER, at="/fees/changes"), ".claim") == [
        f"Fees 60% {WITNESSES['trail']}",
        f"Boats 30% {WITNESSES['list page']}",
    ]


def test_the_owner_sees_pages_without_a_place_and_doubtful_ones(client):
    page = read(client, "/review", headers=OWNER, page=2)
    assert texts(page, ".doubts p a") == ["Lost property", "Fees"]
    doubtful = read(client, href(page, "Least certain"), headers=OWNER)
    assert texts(doubtful, ".doubts li:last-child p a") == ["Changelog", "Fees", "Boats"]


def test_a_branch_without_a_place_is_shown_whole_and_not_offered_to_its_own_child(tmp_path):
    rivals = {"rivals": (Claim(f"{HOST}/b", 0.4, ("link",)),)}
    client = client_for(
        publish(tmp_path, [P("/a", "Apples", parent=None, node=rivals), P("/b", "Bramley", parent="/a")])
    )
    page = read(client, href(read(client, "/explore").cssselect(".tree")[0], "Other pages"))
    assert texts(page, ".node") == ["Home", "Other pages 2", "Apples 2"]
    assert texts(read(client, "/explore", at="/b"), ".detail .trail li") == ["Other pages", "Apples"]
    assert texts(read(client, "/review", headers=OWNER), ".doubts p a") == ["Apples"]


@pytest.mark.parametrize(
    ("typed", "selector", "found"),
    [
        ("anchoring", ".detail h2", ["Anchoring"]),
        ("Examples", ".detail h2", ["Examples"]),
        ("changelog", ".match", ["Home Guide Changelog", "Home Fees Changelog"]),
        ("ancoring", ".match a", ["Anchoring"]),
        ("/e/ancor", ".match a", ["Anchoring"]),
    ],
)
def test_a_page_is_found_by_its_title_and_despite_a_typo(client, typed, selector, found):
    assert texts(read(client, "/explore", at=typed), selector)[: len(found)] == found


def test_the_owner_gets_from_a_result_to_its_place(client):
    assert "Show in the tree" not in client.get("/?q=sand").text
    address = href(read(client, "/", headers=OWNER, q="sand"), "Show in the tree")
    assert texts(read(client, address), ".node[aria-current]") == ["Anchoring"]


def test_a_huge_section_is_shown_a_window_at_a_time(tmp_path):
    client = client_for(publish(tmp_path, [P(f"/{n}", f"Page {n}") for n in range(250)]))
    page = read(client, "/explore", at="/150")
    assert texts(page, ".node")[1:] == [f"Page {n}" for n in range(100, 200)]
    assert texts(read(client, href(page, "Show earlier")), ".node")[1:] == [f"Page {n}" for n in range(100)]
    assert texts(read(client, href(page, "50 more")), ".node")[1:] == [f"Page {n}" for n in range(200, 250)]


def test_a_very_deep_page_can_be_shown(tmp_path):
    chain = [P(f"/{n}", f"Step{n}", parent=f"/{n - 1}" if n else "/") for n in range(400)]
    client = client_for(publish(tmp_path, chain))
    assert texts(read(client, "/explore", at="/399"), ".node[aria-current]") == ["Step399"]
    assert texts(read(client, "/", q='"step399"', view="tree"), "[data-hit]") == ["Step399"]


def test_each_site_has_its_own_tree(tmp_path):
    publish(tmp_path, [P("/a", "Apples")], "https://a.test")
    client = client_for(publish(tmp_path, [P("/b", "Beans")], "https://b.test"))
    assert texts(read(client, "/explore", site="b.test"), ".node") == ["Home 2", "Beans"]
    assert texts(read(client, "/explore", at="https://b.test/b"), ".detail h2") == ["Beans"]
    assert len(read(client, "/explore").cssselect(".sites a")) == 2
    form = read(client, "/explore", site="b.test").cssselect(".tree form")[0]
    assert texts(read(client, form.action, **{**form.fields, "at": "/"}), ".node") == ["Home 2", "Beans"]

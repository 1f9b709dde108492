import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import html

from indexer.backends.embedded import EmbeddedBackend
from indexer.logs.search_counts import own_search_report
from tests.indexer.backends.contract.sites import HOST, P
from tests.webui.harbour import BOATS, OWNER, client_for, href, publish, read, texts
from webui.web.rendering import marked


def test_results_with_one_title_are_told_apart_by_their_trails(client):
    hits = read(client, "/", q="changelog").cssselect(".hit")
    assert sorted(texts(hit, ".trail li") for hit in hits) == [["Home", "Fees"], ["Home", "Guide"]]


def test_a_menu_heading_is_in_the_trail_but_is_no_link(client):
    page = read(client, "/", q="anchoring")
    assert texts(page, ".trail li") == ["Home", "Guide", "Examples"]
    assert texts(page, ".trail a") == ["Home", "Guide"]


def test_text_from_pages_and_queries_stays_text(client):
    query = 'gadget "><img src=x>'
    page = read(client, "/", q=query)
    assert texts(page, "[data-hit]")[0] == "<Component> & co"
    assert "Write <script>alert(1)</script> & <b>gadget</b> here." in texts(page, ".snippet")[0]
    assert {element.tag for element in page.cssselect(".snippet *")} == {"mark"}
    assert page.cssselect("[name=q]")[0].value == query
    assert not page.cssselect("main img")


def test_children_keep_the_sites_order_and_the_rest_wait_behind_more(client):
    [links] = read(client, "/", q="boats").cssselect(".hit")[0].cssselect(".children")
    assert texts(links.find("ul"), "a") == BOATS[:6]
    assert texts(links, ".more") == ["4 more"]
    assert texts(links, "details li") == BOATS


def test_a_matching_child_is_marked_and_never_cut_off(tmp_path):
    children = [P(f"/s/{n}", f"Child {n}", "tide" if n == 11 else "", "/s") for n in range(12)]
    page = read(client_for(publish(tmp_path, [P("/s", "Tide"), *children])), "/", q="tide")
    assert texts(page, ".children > ul > .matches") == ["Child 11 (matches)"]


def test_siblings_gather_under_their_parent_and_no_hit_is_lost(client):
    page = read(client, "/", q="vessel")
    [group] = page.xpath("//ol[@class='hits']/li[ol[@class='twigs']]")
    assert texts(group, ".step") == ["Boats"]
    assert set(texts(group, "[data-hit]")) <= set(BOATS)
    found = [hit["url"] for hit in client.get("/api/search?q=vessel").json["hits"]]
    assert sorted(link.get("href") for link in page.cssselect("[data-hit]")) == sorted(found)


def test_a_parent_that_is_a_hit_heads_its_group(tmp_path):
    pages = [P("/s", "Tides"), *(P(f"/s/{n}", f"Day {n}", "tides", "/s") for n in range(3))]
    page = read(client_for(publish(tmp_path, pages)), "/", q="tides")
    assert texts(page, ".hits > li > .hit h2") == ["Tides"]
    assert sorted(texts(page, ".twigs h3")) == ["Day 0", "Day 1", "Day 2"]


def test_the_tree_view_nests_hits_in_the_sites_order(client):
    page = read(client, href(read(client, "/", q="changelog"), "Tree"))
    assert texts(page, ".hit-tree .trail, .hit-tree h2") == ["Home", "Guide", "Changelog", "Fees", "Changelog"]
    assert len(page.cssselect(".hit-tree .twigs .twigs [data-hit]")) == 2


def test_narrowing_to_a_section_and_widening_again(client):
    page = read(client, "/", q="vessel")
    assert texts(page, ".sections a") == ["Everywhere 12", "Boats 10", "Fees 2"]
    narrowed = read(client, href(page.cssselect(".facets")[0], "Fees"))
    assert texts(narrowed, "[role=status]") == ["2 results"]
    assert texts(narrowed, ".facets [aria-current]") == ["Fees 2"]
    assert narrowed.forms[0].fields["section"] == f"{HOST}/fees"
    assert texts(read(client, href(narrowed, "Everywhere")), "[role=status]") == ["12 results"]


def test_filtering_by_language(tmp_path):
    pages = [P("/en", "Radio", "Call us", language="en"), P("/de", "Radio", "Rufen Sie an", language="de")]
    client = client_for(publish(tmp_path, pages))
    page = read(client, href(read(client, "/", q="radio").cssselect(".facets")[0], "Deutsch"))
    assert [(link.get("href"), link.get("lang")) for link in page.cssselect("[data-hit]")] == [(f"{HOST}/de", "de")]


def test_kinds_are_a_filter_and_a_label_and_a_urls_pattern_is_neither(tmp_path):
    nodes = {"event": {"kind": "Events"}, "list": {"kind": "product-list"}, "node": {"url_class": "/node/{number}"}}
    client = client_for(publish(tmp_path, [P(f"/{name}", "Regatta", name, node=node) for name, node in nodes.items()]))
    page = read(client, "/", q="regatta")
    assert texts(page, ".facets a") == ["All", "Events 1", "product-list 1"]
    assert sorted(texts(page, ".kind")) == ["Events", "product-list"]
    assert texts(read(client, href(page, "Events 1")), ".snippet") == ["event"]
    assert not read(client_for(tmp_path, ui={"classes": False}), "/", q="regatta").cssselect(".facets, .kind")


def test_kinds_that_repeat_the_sections_are_no_filter(tmp_path):
    sections = [P(f"/{kind}", kind) for kind in ("Events", "News")]
    pages = [P(f"/{kind}/1", "Regatta", "", f"/{kind}", node={"kind": kind}) for kind in ("Events", "News")]
    page = read(client_for(publish(tmp_path, sections + pages)), "/", q="regatta")
    assert texts(page, ".facets h2, .kind") == ["Sections"]


def test_a_hit_shows_its_date_and_hits_are_sorted_and_narrowed_by_it(tmp_path):
    pages = [P("/old", "Regatta", node={"date": "2019-05-03"}), P("/new", "Regatta won", node={"date": "2021-12-01"})]
    client = client_for(publish(tmp_path, pages))
    page = read(client, "/", q="regatta")
    assert texts(page, "time") == ["May 3, 2019", "Dec 1, 2021"]
    assert texts(read(client, href(page, "Newest")), "[data-hit]") == ["Regatta won", "Regatta"]
    assert texts(read(client, href(page, "2019 1") + "&locale=de"), "time") == ["3. Mai 2019"]
    assert client.get("/api/search?q=regatta&after=soon").status_code == 400


def test_a_link_without_a_query_lists_pages_with_their_fields(tmp_path):
    fields = {"price": "12.5", "currency": "GBP", "place": "<b>Quay</b>", "level": "Basic"}
    pages = [P("/row", "Rowing", node={"fields": fields}), P("/sail", "Sailing", node={"fields": {"level": "Hard"}})]
    client = client_for(publish(tmp_path, pages), search={"filters": ["level"]})
    page = read(client, "/?field.level=Basic")
    assert texts(page, "[data-hit], .facts span") == ["Rowing", "£12.50", "<b>Quay</b>", "Level: Basic"]
    assert texts(page, ".facets [aria-current]") == ["Basic 1"]
    assert [hit["title"] for hit in client.get("/api/search?field.level=Hard").json["hits"]] == ["Sailing"]


def test_pictures_load_from_the_indexed_site_unless_the_owner_turns_them_off(tmp_path):
    publish(tmp_path, [P("/a", "Regatta", node={"image": f"{HOST}/a.jpg"})])
    on, off = (client_for(tmp_path, ui={"pictures": choice}).get("/?q=regatta") for choice in (True, False))
    assert f"img-src 'self' {HOST};" in on.headers["Content-Security-Policy"]
    assert "img-src 'self';" in off.headers["Content-Security-Policy"]
    assert (f"{HOST}/a.jpg" in on.text, "a.jpg" in off.text) == (True, False)


def test_a_document_shows_its_type_its_size_and_the_matching_page(tmp_path):
    node = {"file_type": "PDF", "kind": "PDF", "file_size": 1_240_000}
    client = client_for(publish(tmp_path, [P("/a.pdf", "Rules", sections=(("", "page=40", "Regatta"),), node=node)]))
    page = read(client, "/", q="regatta")
    assert texts(page, ".hit .kind, .heading") == ["PDF, 1.2 MB", "Page 40"]
    assert href(page, "Rules") == f"{HOST}/a.pdf#page=40"


def test_paging_reaches_every_hit_once(client):
    first = read(client, "/", q="vessel")
    second = read(client, href(first, "Next"))
    assert len({link.get("href") for page in (first, second) for link in page.cssselect("[data-hit]")}) == 12
    assert not second.cssselect("[rel=next]")
    assert texts(read(client, "/", q="vessel", page=9), ".empty h2") == ["There are no more results"]


def test_a_correction_is_shown_and_can_be_declined(client):
    page = read(client, "/", q="trawlre")
    assert texts(page, "[data-hit]") == ["Trawler"]
    assert texts(page, ".correction")[0].startswith("Showing results for “trawler”.")
    assert texts(read(client, href(page, "Search for")), "[role=status]") == ["No results"]


def test_a_hit_leads_to_the_matching_heading(client):
    assert href(read(client, "/", q="january").cssselect(".hit")[0], "Fees") == f"{HOST}/fees#winter"


def test_a_partial_match_says_what_it_lacks(client):
    assert sorted(texts(read(client, "/", q="sand january"), ".aside")) == ["Missing: january", "Missing: sand"]


@pytest.mark.parametrize(("links", "kinds"), [("children", {"children"}), ("top", {"top"}), ("none", set())])
def test_the_settings_choose_the_links_under_a_hit(harbour_data, links, kinds):
    page = read(client_for(harbour_data, search={"links": links}), "/", q="boats")
    assert {element.get("class").split()[1] for element in page.cssselect(".links")} == kinds


def test_the_owner_sees_both_kinds_side_by_side(client):
    hit = read(client, "/compare", headers=OWNER, q="boats").cssselect(".hit")[0]
    assert texts(hit, ".children > ul a") == BOATS[:6]
    assert "Fees" in texts(hit, ".top a")


def test_empty_states_offer_a_way_on(client):
    assert texts(read(client, "/"), ".starts h3") == ["Boats", "Guide", "Fees"]
    assert href(read(client, "/", q="zzzzqq"), "Explore the site") == "/explore"
    assert href(read(client, "/", q="sand", section=f"{HOST}/fees"), "Search everywhere") == "/?q=sand"
    assert href(read(client, "/", 400, q="sand", section="gone"), "Search everywhere") == "/?q=sand"


@pytest.mark.parametrize("page", ["0", "-1", "two", "9" * 30])
def test_a_bad_page_number_is_refused(client, page):
    assert "page" in texts(read(client, "/", 400, q="boats", page=page), ".empty p")[0]


def test_searches_are_counted_only_when_the_browser_reports_them(tmp_path):
    client = client_for(publish(tmp_path), logs={"count_searches": True})
    report = read(client, "/", q="boats").cssselect(".answer")[0].get("data-count")
    assert own_search_report(tmp_path).searches == 0
    assert client.post(report).status_code == 204
    assert own_search_report(tmp_path).searches == 1


def test_nothing_is_counted_unless_the_owner_asks(client):
    assert not read(client, "/", q="boats").cssselect("[data-count]")
    assert client.post("/count?q=boats").status_code == 404


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.text())
def test_any_text_is_a_query(harbour_app, query):
    assert harbour_app.test_client().get("/", query_string={"q": query}).status_code == 200


@settings(derandomize=True, deadline=None)
@given(st.text("<>&\"'ab😀", max_size=12), st.lists(st.tuples(st.integers(0, 12), st.integers(0, 12)).map(sorted)))
def test_marking_never_changes_the_text(text, spans):
    element = html.fromstring(f"<p>{marked(text, sorted(spans))}</p>")
    assert element.text_content() == text
    assert "".join(texts(element, "mark")) == "".join(
        c for n, c in enumerate(text) if any(a <= n < b for a, b in spans)
    )


def test_the_best_hit_stands_first_and_not_below_its_parent(tmp_path):
    titles = ["Resident permits", "Permits for a resident's visitors", "Permits for resident carers", "Lost permits"]
    pages = [
        P("/permits", "Permits", "For each resident."),
        *(P(f"/{n}", t, "", "/permits") for n, t in enumerate(titles)),
    ]
    page = read(client_for(publish(tmp_path, pages)), "/", q="resident permits")
    assert texts(page, "[data-hit]")[:2] == ["Resident permits", "Permits"]
    assert texts(page, "[data-hit=best]") == ["Resident permits"]
    assert len(page.cssselect(".twigs .hit")) == 3


def test_a_path_names_the_section_of_the_site_that_asks(tmp_path):
    for host in (HOST, "https://other.test"):
        publish(tmp_path, [P("/info", "Parking")], host)
    for host in (HOST, "https://other.test"):
        page = read(client_for(tmp_path), "/dialog", headers={"Origin": host}, q="parking", section="/info")
        assert [link.get("href") for link in page.cssselect("[data-hit]")] == [f"{host}/info"]
    assert texts(read(client_for(tmp_path), "/dialog", site="https://other.test/"), ".starts h3") == ["Home"]


def test_learnt_links_are_compared_under_their_own_name_and_all_are_equally_many(tmp_path):
    client = client_for(publish(tmp_path))
    EmbeddedBackend(tmp_path).set_learnt_links(
        "example.test", {f"{HOST}/guide": [f"{HOST}/lost", f"{HOST}/markup", f"{HOST}/"]}
    )
    hit = read(client, "/compare", headers=OWNER, q="arrive").cssselect(".hit")[0]
    assert [len(hit.cssselect(f".{kind} a")) for kind in ("children", "top", "learnt")] == [2, 2, 2]
    assert texts(hit, ".learnt a")[0] == "Lost property" != texts(hit, ".top a")[0]

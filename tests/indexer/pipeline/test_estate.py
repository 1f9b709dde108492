"""A university on six hosts as one tree: crawled as one site beside a private one, or as sites of their own."""

import json
import shutil
from collections import defaultdict
from itertools import pairwise
from types import SimpleNamespace

import pytest
from click.testing import CliRunner

from cala_cli.main import main
from cala_core.search.query.request import BadRequest, SearchRequest
from cala_core.urls import split
from indexer.augmenting.joining import augment
from indexer.backends.elastic import ClusterBackend
from indexer.config import Config
from indexer.elastic import Cluster
from indexer.logs.sites import site_in_workspace
from indexer.pipeline import index
from indexer.pipeline.removal import remove
from indexer.pipeline.republishing import republish
from indexer.searcher import Searcher
from indexer.workspace import Workspace, found_nowhere
from indexer.workspace.export import export
from tests.indexer.live_site import LiveSite, flat_site
from tests.indexer.logs.logs import GOOGLE, line, moves, study_files, views, write
from tests.indexer.university import PASSWORD, University
from webui.app import create_app

TREE = """
www/ Home
  www/study/ Study
    www/study/fees Fees
      files/docs/a1.pdf Schedule of fees
    www/study/housing Housing
  www/departments/ Departments
    physics/ Physics
      physics/research/ Research
        physics/research/optics Optics
          files/docs/b2.pdf Laser safety
        physics/research/plasma Plasma
      physics/people/ People
      physics/about/ About us
      news/s/3 Plasma prize awarded
    history/ History
      history/research/ Research
        history/research/vikings Vikings
        history/research/tudors Tudors
      history/seminars/ Seminars
      history/archive/ Archive
  news/ News
    news/s/1 Library opens late
    news/s/2 Rowers win again
  www/about/ About
    www/about/governance Governance
    www/about/visiting Visiting
    staff/ Staff portal
      staff/payroll Payroll
      staff/leave Leave
"""


@pytest.fixture(scope="module")
def indexed(tmp_path_factory):
    university, one, apart = University(LiveSite), tmp_path_factory.mktemp("one"), tmp_path_factory.mktemp("apart")
    index(university.home, data=one, hosts="*.uni.localhost")
    index(*(university.url(f"{host}/") for host in ("physics", "www", "history")), data=apart)
    for data in (one, apart):
        index(university.url("staff/"), data=data, auth=PASSWORD)
    for server in university.servers.values():
        server.shutdown()
        server.server_close()
    return SimpleNamespace(one=one, apart=apart, url=university.url, name=university.name)


@pytest.fixture(params=["one", "apart"])
def either(request, indexed):
    return getattr(indexed, request.param)


def republished(source, data, **tables):
    shutil.copytree(source, data)
    return republish(data, Config(tables))


def search(data, query, private=False, **options):
    return Searcher.open(data).search(SearchRequest(query=query, limit=50, **options), include_private=private)


def trail(data, query, **options):
    return [step.title for step in search(data, query, **options).hits[0].ancestors]


def test_six_hosts_give_one_right_tree(indexed):
    [tree] = set(Workspace(indexed.one).estates(private_children=True).values())
    lines = [f"{'  ' * depth}{indexed.name(node.url)} {node.name}" for depth, node in tree.walk()]
    assert lines == TREE.strip().split("\n")
    shown = CliRunner().invoke(main, ["tree", "--data", str(indexed.one)]).output
    assert shown.count("── ") == len(lines) - 1


def test_each_host_has_its_own_name_template_main_menu_and_classes(indexed):
    pages = {indexed.name(page.url): page for page in export(indexed.one)}
    assert [pages[name].title for name in ("physics/people/", "history/archive/", "news/s/1", "history/")] == [
        "People",
        "Archive",
        "Library opens late",
        "School of History",
    ]
    assert {"news/", "physics/people/", "history/archive/"} <= {name for name in pages if pages[name].main_menu}
    assert Workspace(indexed.one).sites()[0].outline.main_menu == ("Study", "Departments", "News", "About")
    assert pages["news/s/1"].url_class == "/s/{number}"
    host = split(indexed.url("news/"))[0]
    assert "/s/{number}" in CliRunner().invoke(main, ["patterns", "show", "--site", host, "--data", indexed.one]).output
    assert len(search(indexed.one, "quantum greetings", correct=False).hits) <= 1


def test_trails_child_links_and_sections_cross_hosts_and_sites(indexed, either):
    assert trail(either, "optics") == ["Home", "Departments", "Physics", "Research"]
    assert search(either, "departments").hits[0].children[0].title == "Physics"
    within = search(either, "know", section=indexed.url("www/departments/"))
    assert {"www/departments/", "physics/research/optics"} <= {indexed.name(hit.url) for hit in within.hits}
    assert within.facets.sections[0].title == "Physics"
    found = search(either, "plasma OR housing", tree=True)
    assert [branch.crumb.title for branch in found.tree[0].children][:2] == ["Study", "Departments"]
    assert [section.title for section in found.facets.sections][:2] == ["Study", "Departments"]
    narrowed = search(either, "plasma OR housing", section=indexed.url("www/departments/"))
    assert found.facets.sections[1].count == narrowed.total > 0


def test_a_host_can_be_searched_as_a_site(indexed, either):
    hits = search(either, "research", site=indexed.url("history/").removeprefix("http://")).hits
    assert {indexed.name(hit.url).partition("/")[0] for hit in hits} == {"history"}


def test_a_cluster_joins_sites_as_the_embedded_index_does(indexed, data, cluster_url, index_name):
    shutil.copytree(indexed.apart, data)
    backend = ClusterBackend(Cluster(cluster_url), index_name)
    republish(data, clusters={backend.address: backend})
    request = SearchRequest(query="know", section=indexed.url("www/"), limit=50)
    theirs, ours = (searcher.search(request) for searcher in (Searcher(backend), Searcher.open(data)))
    assert theirs.facets.sections == ours.facets.sections
    assert [section.count for section in ours.facets.sections] == [3, 7, 6]
    assert {hit.url: hit.ancestors for hit in theirs.hits} == {hit.url: hit.ancestors for hit in ours.hits}


def test_the_export_and_augment_cross_them_too(indexed, either):
    physics, departments = indexed.url("physics/"), indexed.url("www/departments/")
    pages = {page.url: page for page in export(either)}
    assert (pages[physics].parent, pages[departments].children[0]) == (departments, physics)
    [hit] = augment([physics], either)
    assert hit["cala"]["parent"] == departments


def test_a_private_site_shows_in_no_public_trail_child_link_or_section(indexed, either):
    about, staff = indexed.url("www/about/"), indexed.url("staff/")
    assert trail(either, "payroll", private=True) == ["Home", "About", "Staff portal"]
    assert search(either, "", private=True, section=about).total == 6
    searcher, [site] = Searcher.open(either), (one.key for one in Workspace(either).sites() if one.start in about)
    assert staff in [child.url for child in searcher.locate([about])[0].children]
    assert searcher.estate(site).find(staff)
    public = search(either, "", section=about, tree=True), searcher.locate([about], include_private=False)
    assert public[0].total == 3
    assert staff not in str([[dict(hit) for hit in public[0].hits], public[0].facets, dict(public[1][0])])
    assert not searcher.estate(site, include_private=False).find(staff)
    assert staff not in json.dumps([page.children for page in export(either, site)])
    with pytest.raises(BadRequest):
        search(either, "", section=staff)


def test_the_public_lookup_and_the_empty_search_page_cross_sites_but_show_no_private_one(indexed, either):
    client = create_app(either).test_client()
    urls = [indexed.url("www/departments/"), indexed.url("www/about/")]
    places = client.get("/api/trails", query_string={"url": urls}).json["places"]
    children = [sorted(child["title"] for child in place["children"]) for place in places]
    assert ("Physics" in children[0], children[1]) == (True, ["Governance", "Visiting"])
    start = client.get("/dialog", query_string={"site": indexed.url("www/")}).text
    assert ("Governance" in start, "Staff portal" in start) == (True, False)


def test_the_explorer_shows_the_joined_tree_and_a_private_site_only_to_the_owner(indexed, either):
    client = create_app(either, token="the-token-of-the-owner").test_client()

    def explore(name, **headers):
        return client.get("/explore", query_string={"at": indexed.url(name)}, headers=headers).text

    assert "Departments" in explore("physics/research/optics")
    assert "Physics" in explore("www/departments/")
    assert "Staff portal" not in explore("www/about/")
    assert "Staff portal" in explore("www/about/", Authorization="Bearer the-token-of-the-owner")


@pytest.mark.parametrize("names_hosts", [True, False])
def test_one_study_follows_a_visit_across_hosts(indexed, either, tmp_path, names_hosts):
    visit = ["www/", "www/departments/", "physics/", "physics/research/", "physics/research/optics", "physics/about/"]
    lines = defaultdict(list)
    for minute, (referrer, name) in enumerate(pairwise([GOOGLE, *map(indexed.url, visit)])):
        host, path, _ = split(name)
        lines["all" if names_hosts else host].append(f"{host} " * names_hosts + line(path, minute, referrer))
    files = [write(tmp_path / f"{number}.log", own) for number, own in enumerate(lines.values())]
    report = study_files(*files, site=site_in_workspace(either, indexed.url("www/")))
    assert (report.sessions, sorted(map(indexed.name, views(report)))) == (1, sorted(visit))
    assert moves(report) == {"down": 4, "across": 1}


def test_a_study_needs_no_sites_name_where_all_are_one_tree_and_leaves_out_the_private(indexed):
    site = site_in_workspace(indexed.one)
    assert site.hierarchy.home == indexed.url("www/")
    assert not site.hierarchy.find(indexed.url("staff/"))


def test_pins_cross_hosts_and_sites(indexed, either, data):
    pins = {"history/": "www/study/", "www/about/visiting": "physics/people/", "www/study/fees": "staff/payroll"}
    parents = {indexed.url(page): indexed.url(parent) for page, parent in pins.items()}
    reports = republished(either, data, hierarchy={"parents": parents})
    assert trail(data, "vikings")[:2] == ["Home", "Study"]
    assert trail(data, "visiting") == ["Home", "Departments", "Physics", "People"]
    assert indexed.url("www/about/visiting") in [
        hit.url for hit in search(data, "know", section=indexed.url("www/departments/")).hits
    ]
    assert trail(data, "fees", private=True)[:2] == ["Home", "Study"]
    [waiting] = (pin for report in reports for pin in report.outline.unmet_pins)
    assert waiting.endswith("payroll was not indexed, or is private")


@pytest.mark.parametrize("moved", ["www/about/", "www/about/visiting"])
@pytest.mark.parametrize("above_physics", ["www/", "www/departments/"])
def test_sections_count_right_where_a_branch_hangs_in_a_site_below_its_own(indexed, data, moved, above_physics):
    pins = {"history/": "www/", "physics/": above_physics, moved: "physics/people/"}
    republished(indexed.apart, data, hierarchy={"parents": {indexed.url(a): indexed.url(b) for a, b in pins.items()}})
    for scope in {}, {"site": indexed.url("www/")}:
        sections = search(data, "know", **scope).facets.sections
        narrowed = [search(data, "know", section=section.value, **scope).total for section in sections]
        assert narrowed
        assert narrowed == [section.count for section in sections]


@pytest.mark.parametrize("slip", ["history/peeple/", "elsewhere"])
def test_a_pin_to_a_page_that_no_site_has_is_reported_and_moves_nothing(indexed, either, data, slip):
    parent = "http://typo.localhost/" if slip == "elsewhere" else indexed.url(slip)
    parents = dict.fromkeys(map(indexed.url, ["www/about/visiting", "physics/", "www/"]), parent)
    reports = republished(either, data, hierarchy={"parents": parents})
    assert trail(data, "visiting") == ["Home", "About"]
    assert trail(data, "optics")[:2] == ["Home", "Departments"]
    unmet = [pin for report in reports for pin in report.outline.unmet_pins]
    assert sorted(unmet) == [f"{page}: its parent {parent} was not indexed, or is private" for page in sorted(parents)]


def test_a_pin_counts_while_its_parents_site_is_indexed(serve, data):
    main, lab = serve(flat_site(2)), serve(flat_site(1))
    config = Config({"hierarchy": {"parents": {f"{main.url}p1": f"{lab.url}p0"}}})

    def parent():
        return next(page.parent for page in export(data) if page.url == f"{main.url}p1")

    index(main.url, data=data, config=config)
    assert parent() == main.url
    index(lab.url, data=data, config=config)
    assert parent() == f"{lab.url}p0"
    remove(lab.url, data)
    assert parent() == main.url


def test_an_address_in_estate_that_names_nothing_is_reported(indexed, either, data):
    used = {indexed.url("history/"): {"name": "Past"}, indexed.url("www/study/"): {"weight": 2}}
    republished(either, data, estate={**used, "typo.localhost": {"weight": 2}})
    assert [fault.name for fault in found_nowhere(Workspace(data).sites())] == ["typo.localhost"]


@pytest.mark.parametrize("host", ["physics", "files"])
def test_a_further_host_is_removed_whole_by_its_address(indexed, data, host):
    shutil.copytree(indexed.one, data)
    before = {indexed.name(page.url) for page in export(data)}
    gone = {name for name in before if name.startswith(host)}
    said = CliRunner().invoke(main, ["remove", indexed.url(f"{host}/"), "--data", str(data)]).output
    assert f"with its pages ({len(gone)})" in said
    assert {indexed.name(page.url) for page in export(data)} == before - gone


def test_sites_that_name_each_other_make_no_loop_and_a_pin_keeps_a_site_apart(indexed, data):
    parents = {indexed.url("www/"): indexed.url("physics/people/"), indexed.url("staff/"): ""}
    republished(indexed.apart, data, hierarchy={"parents": parents})
    assert trail(data, "optics") == ["Home", "Departments", "Physics", "Research"]
    assert trail(data, "payroll", private=True) == ["Staff portal"]
    assert sum(page.parent is None for page in export(data)) == 3


def test_a_site_stands_alone_again_when_the_one_that_it_hung_in_goes(indexed, data):
    shutil.copytree(indexed.apart, data)
    remove(indexed.url("www/"), data)
    assert trail(data, "optics") == ["Cavendish Institute", "Research"]


@pytest.mark.parametrize("heavy", ["physics", "history"])
def test_the_owner_names_and_weights_a_host_or_a_site(indexed, either, data, heavy):
    republished(either, data, estate={indexed.url(f"{heavy}/"): {"name": "Favourite", "weight": 3}})
    best = search(data, "research").hits[0]
    assert (indexed.name(best.url), best.ancestors[-1].title) == (f"{heavy}/research/", "Favourite")

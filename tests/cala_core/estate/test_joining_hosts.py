"""Where a host hangs. Pages are named as in `lab/team`, for https://lab.uni.test/team."""

import re

import pytest

from cala_core.estate.hosts import split_by_host
from cala_core.estate.joining import join_hosts
from cala_core.estate.ties import MinedHost
from cala_core.extract.html import extract
from cala_core.extract.selectors import ContentSelectors
from cala_core.mining import mine
from cala_core.model.page import Page
from cala_core.site import assemble
from tests.cala_core.tiny_sites import html


def url(name):
    return "https://{}.uni.test/{}".format(*name.split("/", 1))


def name_of(node):
    return re.sub(r"https://|\.uni\.test", "", node.url) if node.url else node.title


def title(name):
    return name.strip("/").rpartition("/")[2].title()


def link(name):
    return f'<a href="{url(name)}">{title(name)}</a>'


def listed(*entries, box="main"):
    items = "".join(f"<li>{entry if '<' in entry else link(entry)}</li>" for entry in entries)
    return f"<{box}><ul>{items}</ul></{box}>"


def host(name, *paths, menu=(), on=None, everywhere=""):
    """With a main menu of its `paths`, and then `menu`. `on` has more for single pages."""
    names = [f"{name}/{path}" for path in paths]
    frame = listed(*names, *menu, box="nav") + everywhere
    pages = dict.fromkeys([f"{name}/", *names], "") | {f"{name}/{path}": more for path, more in (on or {}).items()}
    return {page: html(title(page), f"{frame}<h1>{title(page)}</h1><p>On {page}.</p>{pages[page]}") for page in pages}


def tree_of(pages, files=(), redirects=(), doubtful=()):
    extracted = [extract(url(name), body.encode(), "", ContentSelectors()) for name, body in pages.items()]
    extracted += (Page(url(name), text=name, is_file=True) for name in files)
    site = assemble(extracted, {url(old): url(new) for old, new in redirects}, url("www/"))
    hosts = [MinedHost(part, *mine(part)[:2]) for part in split_by_host(site)]
    for node in (node for mined in hosts for node in mined.tree.nodes.values() if name_of(node) in doubtful):
        node.confidence = 0.2
    return join_hosts(site, hosts)


def trail(tree, name):
    return [name_of(step) for step in tree.ancestors(tree.find(url(name)))]


def children(tree, name):
    return [name_of(child) for child in tree.children(tree.find(url(name)))]


LAB, ART, LAW = (host(name, "team", "work") for name in ("lab", "art", "law"))


def test_hosts_hang_in_a_menus_submenus_and_under_its_headings_in_its_order():
    submenu = link("www/science") + listed("lab/", "www/maths", box="div")
    dropdown = "<span>Schools</span>" + listed("law/", "art/", box="div")
    main = host("www", "study", "about", menu=[submenu, dropdown], on={"science": "", "maths": ""})
    tree = tree_of(main | LAB | ART | LAW)
    assert children(tree, "www/science") == ["lab/", "www/maths"]
    assert trail(tree, "art/team") == ["www/", "Schools", "art/"]
    assert [name_of(page) for page in tree.child_pages(tree.nodes[tree.home])][-2:] == ["law/", "art/"]


def test_the_narrowest_list_of_hosts_beats_an_index_a_lone_link_and_the_home_page():
    lists = {"index": ["art/", "lab/", "law/"], "faculty": ["lab/", "art/"], "about": ["lab/"], "": ["lab/", "art/"]}
    on = {path: listed(*entries) for path, entries in lists.items()}
    tree = tree_of(host("www", "about", "index", "faculty", on=on) | LAB | ART | LAW)
    assert (children(tree, "www/faculty"), children(tree, "www/index")) == (["lab/", "art/"], ["law/"])


def test_a_sisters_menu_does_not_beat_the_main_site_but_its_list_beats_a_link_in_passing():
    prose = f"<p>Last year we were glad to open the doors of {link('law/')} to all who came to see it.</p>"
    main = host("www", "study", "about", everywhere=listed("lab/", "art/", box="footer"), on={"about": prose})
    tree = tree_of(main | host("lab", "team", "work", menu=["art/"], on={"work": listed("law/")}) | ART | LAW)
    assert (trail(tree, "art/"), trail(tree, "law/")) == (["www/"], ["www/", "lab/", "lab/work"])


def test_a_trail_beats_a_list_and_one_that_skips_the_hosts_home_page_flattens_nothing():
    def crumbs(*names):
        return f'<p class="breadcrumb">{" › ".join(map(link, names))}</p>'

    main = host("www", "units", "about", on={"about": listed("lab/", "art/")})
    on = dict.fromkeys(("", "team", "work"), crumbs("www/", "www/units"))
    tree = tree_of(main | host("lab", "team", "work", on=on) | ART)
    assert trail(tree, "lab/team") == ["www/", "www/units", "lab/"]
    assert tree.find(url("lab/")).rivals[0].parent == url("www/about")


def test_another_hosts_list_moves_a_page_only_if_its_place_is_doubtful():
    main = host("www", "units", "about", menu=["lab/"], on={"units": listed("lab/team", "lab/work")})
    tree = tree_of(main | LAB, doubtful=["lab/work"])
    assert (trail(tree, "lab/team"), trail(tree, "lab/work")) == (["www/", "lab/"], ["www/", "www/units"])


def test_a_bar_of_links_to_the_main_site_is_no_trail():
    main = host("www", "units", "about", on={"units": listed("lab/")})
    tree = tree_of(main | host("lab", "team", "work", everywhere=listed("www/", "www/about", "lab/", box="header")))
    assert trail(tree, "lab/") == ["www/", "www/units"]


def test_a_host_is_found_through_a_redirect_and_may_have_its_home_page_in_a_folder():
    lab = {name.replace("lab/", "lab/en/"): body.replace("test/", "test/en/") for name, body in LAB.items()}
    tree = tree_of(host("www", "units", "about", on={"units": listed("www/go")}) | lab, [], [("www/go", "lab/en/")])
    assert trail(tree, "lab/en/team") == ["www/", "www/units", "lab/en/"]


def test_files_and_the_pages_of_a_host_without_a_home_page_stand_where_they_are_linked():
    main = host("www", "news", "about", menu=["lab/"], on={"news": listed("press/flood", "press/fair")})
    lab = host("lab", "team", "work", on={"work": listed("www/media/report.pdf")})
    press = {"press/flood": html("Flood", listed("cdn/map.pdf")), "press/fair": html("Fair", "<p>Fun.</p>")}
    tree = tree_of(main | lab | press, ["www/media/report.pdf", "cdn/map.pdf"])
    assert trail(tree, "cdn/map.pdf") == ["www/", "www/news", "press/flood"]
    assert trail(tree, "www/media/report.pdf") == ["www/", "lab/", "lab/work"]


def test_a_mirror_under_another_name_adds_no_page():
    main = host("www", "study", "about")
    mirror = {name.replace("www/", "m/"): body.replace("//www.", "//m.") for name, body in main.items()}
    assert [name_of(node) for _, node in tree_of(main | mirror).walk()] == ["www/", "www/study", "www/about"]


def test_pages_that_read_alike_on_two_departments_are_two_pages():
    twin = {name.replace("lab/", "art/"): body.replace("//lab.", "//art.") for name, body in LAB.items()}
    tree = tree_of(host("www", "study", "about", menu=["lab/", "art/"]) | LAB | twin | {"art/": ART["art/"]})
    assert children(tree, "art/") == ["art/team", "art/work"]


def test_a_small_hosts_template_does_not_bear_out_a_wrong_canonical_link():
    footer = f"<footer><p>{'The laboratory is open to all on weekdays. ' * 9}</p></footer>"
    canonical = f'<link rel="canonical" href="{url("lab/")}"></head>'
    lab = {name: body.replace("</head>", canonical) for name, body in host("lab", *"abc", everywhere=footer).items()}
    tree = tree_of(host("www", *(f"page{number}" for number in range(40))) | lab)
    assert children(tree, "lab/") == ["lab/a", "lab/b", "lab/c"]


@pytest.mark.parametrize("shown_on", [("team", "work"), ("team",)])
def test_a_site_alone_names_the_parent_that_most_of_its_trails_come_from(shown_on):
    crumbs = f'<p class="breadcrumb">{link("uni/")} › {link("uni/units")}</p>'
    tree = tree_of(host("www", "team", "work", "jobs", on=dict.fromkeys(shown_on, crumbs)))
    elsewhere = tree.nodes[tree.home].elsewhere
    assert (elsewhere and elsewhere.url) == (url("uni/units") if len(shown_on) > 1 else None)

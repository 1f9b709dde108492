import pytest

from tests.cala_core.tiny_sites import facts, html, site_of

SUBJECTS = ["Fees", "Open days", "Check-in", "Term dates", "Housing", "Sport"]


def titles(pages):
    return {path: node.title for path, node in facts(pages).items()}


@pytest.mark.parametrize("form", ["{}-Hill College", "{}_Hill College", "{} Hill College", "Hill College » {}"])
def test_the_sites_name_goes_however_it_is_joined_on(form):
    pages = {"/": html("Hill College", "Hello")} | {f"/{n}": html(form.format(s), s) for n, s in enumerate(SUBJECTS)}
    assert list(titles(pages).values()) == ["Hill College", *SUBJECTS]


def test_a_name_that_few_pages_carry_goes_too():
    pages = {f"/{n}": html(f"Item {n}", "Text") for n in range(20)}
    pages |= {"/a": html("Fees | Hill College", "Text", '<meta property="og:site_name" content="Hill College">')}
    assert titles(pages)["/a"] == "Fees"


def test_a_heading_that_agrees_with_the_title_is_the_headline():
    pages = {
        "/": html("Acme – Rugs for every room", "Hello"),
        "/a": html("Rugs Archives – Acme", "<h1><svg><title>star</title></svg>Rugs</h1>"),
        "/b": html("Buy wool mats online | Best prices – Acme", "<h1>Wool mats</h1>"),
        "/c": html("About – Acme", "<h1>Woven with love</h1>"),
    }
    assert titles(pages) == {"/": "Acme", "/a": "Rugs", "/b": "Wool mats", "/c": "About"}


@pytest.mark.parametrize("tag", ["h1", "h3", "div"])
def test_pages_that_share_their_sections_title_take_their_own_headline(tag):
    listed = "".join(f'<li><a href="/news/{n}">{subject} change</a></li>' for n, subject in enumerate(SUBJECTS))
    pages = {"/": html("Home", '<a href="/news">News</a>'), "/news": html("News", f"<h2>Latest</h2><ul>{listed}</ul>")}
    for n, subject in enumerate(SUBJECTS):
        pages[f"/news/{n}"] = html("News", f"<h2>Latest</h2><{tag}>{subject} change</{tag}><h4>Step {n}</h4>")
    assert list(titles(pages).values()) == ["Home", "News", *(f"{subject} change" for subject in SUBJECTS)]


def test_a_list_is_not_titled_by_its_first_teaser():
    listed = "".join(f'<li><a href="/on/{subject}">{subject}</a></li>' for subject in ("Music", "Films", "Talks"))
    pages = {"/": html("Home", f"<ul>{listed}</ul>")}
    for n, subject in enumerate(("Music", "Films", "Talks")):
        pages |= {f"/on/{subject}": html("What is on", f"<h2>Show {n}</h2>"), f"/{n}": html(f"Show {n}", "Come")}
    assert titles(pages)["/on/Films"] == "Films"


def test_a_sections_name_is_not_the_sites():
    pages = {f"/{n}": html(f"Knife {n} - Knives" if n < 5 else f"Page {n}", "Text") for n in range(12)}
    assert str(site_of({"/": html("Acme Supplies", "Hello")} | pages).name) == "Acme Supplies"


def test_siblings_whose_headlines_are_alike_are_told_apart():
    pages = {"/": html("Home", '<ul><li><a href="/a">Fair 2030</a></li><li><a href="/b">Fair 2031</a></li></ul>')}
    pages |= {path: html("Fair", f"<h1>Fair</h1><p>Stalls of {path}</p>") for path in ("/a", "/b")}
    assert titles(pages) == {"/": "Home", "/a": "Fair 2030", "/b": "Fair 2031"}


def test_the_owners_selector_overrules_where_it_finds_something():
    pages = {"/": html("Start", "<h1>Start</h1>"), "/a": html("Fees", '<h1>Fees</h1><p class="name">Tuition</p>')}
    assert [node.title for node in facts(pages, title=".name").values()] == ["Start", "Tuition"]


@pytest.mark.parametrize(
    ("head", "other", "name"),
    [
        ("", "Fees | Hill College", "Hill College"),
        ('<meta property="og:site_name" content="Vale School">', "Fees", "Vale School"),
        ("", "Fees", "site.example"),
    ],
)
def test_a_site_is_never_called_home(head, other, name):
    pages = {"/": html("Home", "Hello", head), "/a": html(other, "A"), "/b": html(other.replace("Fees", "Jobs"), "B")}
    assert str(site_of(pages).name) == name


def test_a_label_that_siblings_share_gives_way_to_their_titles():
    sections = {"/study": "Study", "/research": "Research", "/sport": "Sport and clubs"}
    labels = {"/study": "Overview", "/research": "Overview", "/sport": "Sport"}
    menu = "".join(f'<li><a href="{path}">{label}</a></li>' for path, label in labels.items())
    pages = {"/": "Welcome"} | sections
    nodes = facts({path: html(title, f"<nav><ul>{menu}</ul></nav><h1>{title}</h1>") for path, title in pages.items()})
    assert [nodes[path].name for path in sections] == ["Study", "Research", "Sport"]

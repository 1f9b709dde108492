"""A run removes or replaces a page only on evidence about that page."""

from contextlib import suppress
from itertools import count
from uuid import uuid4

import pytest

from cala_core.errors import CalaError
from indexer.pipeline import IndexingFailed, index
from indexer.pipeline.republishing import republish
from indexer.searcher import Searcher
from indexer.workspace.export import export
from tests.indexer.college import college, course, framed, links, prose
from tests.indexer.live_site import Reply, flat_site, found, page, paths, redirect, word
from tests.indexer.sources.test_files import BASE, record, write

FORM = '<form action="/login"><label>Name</label><input><label>Passwort</label><input type="password"></form>'
NOTICES = {
    "constant": lambda request: "<title>Einen Augenblick</title><p>Wir prüfen Ihren Browser.</p>",
    "changing id": lambda request: f"<title>One moment</title><p>Before {request.path}: check {uuid4().hex}.</p>",
    "counter": lambda request, ids=count(): f"<title>Wait</title><p>You are number {next(ids)} in the queue.</p>",  # noqa: B008
    "id in the title": lambda request: f"<title>Blocked {uuid4().hex}1</title><p>Ask the help desk.</p>",
    "login form": lambda request: framed("Anmelden", f'{FORM}<a href="/help?next={request.path}">Hilfe</a>'),
    "title kept": lambda request: college()[request.path].split("<p>")[0] + "<p>Members only.</p></main></body>",
    "blank": lambda request: college()[request.path].split("<p>")[0] + "</main></body>",
    "redirect": lambda request: redirect(f"/login?next={request.path}", 302),
    "redirect home": lambda request: redirect("/", 302),
    "redirect away": lambda request: redirect(f"https://sso.invalid/?state={uuid4().hex}", 302),
    "meta refresh": lambda request: '<meta http-equiv="refresh" content="0; url=/login">',
    "403": lambda request: Reply("No", 403),
    "not a page": lambda request: Reply('{"error": "busy"}', content_type="application/json"),
}


def login_or_404(request):
    return framed("Anmelden", FORM) if request.path.startswith("/login") else Reply(status=404)


@pytest.fixture
def site(serve, data):
    site = serve(college(), login_or_404)
    index(site.url, data=data)
    return site


def same_as_fresh(site, data):
    index(site.url, data=(fresh := data.with_name(uuid4().hex)))
    return list(export(data)) == list(export(fresh))


@pytest.mark.parametrize("notice", NOTICES)
def test_a_section_that_turns_into_one_answer_keeps_its_pages_while_the_rest_is_refreshed(site, data, notice):
    before = paths(data)
    site.routes |= {path: NOTICES[notice] for path in site.routes if path.startswith("/law/")}
    site.routes["/arts/c1"] = framed("Pottery", prose("pottery"))
    del site.routes["/arts/c2"]
    for _night in range(2):
        with pytest.raises(IndexingFailed, match=r"9 known pages.* gave one answer.*--force") as raised:
            index(site.url, data=data)
        assert raised.value.reports[0].kept == 9
        assert paths(data) == [path for path in before if path != "/arts/c2"]
        assert (found(data, course("law", 3)[1]), found(data, "pottery")) == (["/law/c3"], ["/arts/c1"])
    site.routes = college()
    index(site.url, data=data)
    assert same_as_fresh(site, data)


@pytest.mark.parametrize("notice", ["changing id", "login form", "redirect", "403"])
def test_one_answer_for_nearly_every_url_leaves_the_index_as_it_was(site, data, notice):
    before = list(export(data))
    site.routes = {"/": site.routes["/"], "/robots.txt": Reply(status=404), "/login": framed("Anmelden", FORM)}
    site.fallback = lambda request: framed("Anmelden", FORM) if "/login" in request.path else NOTICES[notice]
    with pytest.raises(CalaError, match="mostly down: 27 of its 28 pages"):
        index(site.url, data=data)
    assert list(export(data)) == before


@pytest.mark.parametrize("behind", [403, 503])
def test_pages_behind_a_closed_one_stay_although_they_fail_in_another_way(site, data, behind):
    site.routes |= {path: Reply(status=behind) for path in site.routes if "/law/" in path} | {
        "/law/": Reply(status=401)
    }
    for _night in range(2):
        with suppress(IndexingFailed):
            index(site.url, data=data)
        assert found(data, course("law", 3)[1]) == ["/law/c3"]


def test_a_session_that_ends_just_before_the_last_page_replaces_nothing(site, data):
    def expire(request):
        site.routes["/"] = framed("Anmelden", FORM)
        return site.routes["/"]

    site.routes["/maths/c7"] = expire
    with pytest.raises(CalaError, match="stopped showing even its start page"):
        index(site.url, data=data)
    assert found(data, course("maths", 7)[1]) == ["/maths/c7"]


def test_force_takes_a_section_that_has_really_closed(site, data):
    site.routes |= {path: Reply(status=403) for path in site.routes if path.startswith("/law/")}
    [report] = index(site.url, data=data, force=True)
    assert (report.removed, same_as_fresh(site, data)) == (9, True)


def edited(change):
    return lambda routes: {path: change(path, html) for path, html in routes.items()}


def moved(answer):
    def move(routes):
        now = {path.replace("/law/c", "/law/new"): html.replace("/law/c", "/law/new") for path, html in routes.items()}
        old = [path for path in routes if path not in now]
        return (
            now | {path: answer(path.replace("/law/c", "/law/new")) for path in old} | {"/": routes["/"] + links(old)}
        )

    return move


REAL = {
    "redesign": edited(lambda path, html: html.replace("nav>", "header>").replace("founded long ago", "est. 1900")),
    "one title for all": edited(lambda path, html: "<title>College</title>" + html.partition("</title>")[2]),
    "rewrite": edited(lambda path, html: html.replace(prose(path), prose(path * 2))),
    "new titles and texts": edited(lambda path, html: html.replace("Zo", "Ne").replace("zo", "ne")),
    "redirects one to one": moved(redirect),
    "meta refreshes one to one": moved(lambda to: f'<title>Moved</title><meta http-equiv="refresh" content="0;{to}">'),
    "moved and not found": moved(lambda to: framed("Page not found", "<p>Sorry.</p>")),
    "one refuses": lambda routes: routes | {"/law/c1": Reply(status=403)},
    "one redirects": lambda routes: routes | {"/law/c1": redirect("/law/")},
    "many are not found": lambda routes: {path: html for path, html in routes.items() if "/law/c" not in path},
    "a list is shortened": lambda routes: routes | {"/law/": framed("Law", prose("law"))},
    "a section leaves the menu": edited(lambda path, html: html.replace('<a href="/law/">Law</a>', "")),
    "a page about errors": lambda routes: routes | {"/law/c1": routes["/law/c1"] + "<p>Database error? Call us.</p>"},
}


@pytest.mark.parametrize("change", REAL)
def test_a_real_change_takes_effect_at_once(site, data, change):
    site.routes = REAL[change](site.routes)
    [report] = index(site.url, data=data)
    assert (report.published, report.kept, same_as_fresh(site, data)) == (True, 0, True)


@pytest.mark.parametrize("title", ["Readings", "Readings of day {}"])
def test_pages_that_differ_only_in_figures_may_all_change(serve, data, title):
    def readings(level):
        days = {f"/{day}": page(title.format(day), text=f"Level {level + day} cm") for day in range(12)}
        return {"/": page("Home", *days), **days}

    site = serve(readings(100))
    index(site.url, data=data)
    site.routes = readings(500)
    assert len(index(site.url, data=data)[0].changes.replaced) == 12


def sitemap(site, listed):
    entries = "".join(f"<url><loc>{site.origin}{path}</loc></url>" for path in listed)
    return f'<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</urlset>'


@pytest.mark.parametrize("is_named", [True, False])
@pytest.mark.parametrize("failure", ["403", "404", "html", "empty", "cut", "no entries"])
def test_what_only_a_failed_sitemap_led_to_is_kept_while_it_answers(serve, data, failure, is_named):
    listed = [f"/p{number}" for number in range(6)]
    site = serve(flat_site(12) | {"/": page("Home", *(f"/p{number}" for number in range(6, 12)))})
    site.routes |= {"/sitemap.xml": (whole := sitemap(site, listed)), "/robots.txt": "Sitemap: /sitemap.xml" * is_named}
    index(site.url, data=data)
    answers = {"html": page("Oops"), "empty": "", "cut": whole[: len(whole) // 2], "no entries": sitemap(site, [])}
    site.routes["/sitemap.xml"] = Reply(status=int(failure)) if failure.isdigit() else answers[failure]
    site.routes["/"] = site.routes["/"].replace('href="/p11"', "")
    del site.routes["/p5"]
    for _night in range(2):
        [report] = index(site.url, data=data)
        assert set(paths(data)) == flat_site(11).keys() - {"/p5"}
        assert "asked for directly" in report.notes[0]
    site.routes["/sitemap.xml"] = sitemap(site, listed[:4])
    index(site.url, data=data)
    assert same_as_fresh(site, data)


def archive():
    routes = {"/": framed("Welcome", links(["/list/0"]))}
    for number in range(20):
        items = {f"/item/{number}{part}": framed(word(number * 2 + part), prose(f"{number}{part}")) for part in (0, 1)}
        routes |= items | {f"/list/{number}": framed("Archive", links([*items, f"/list/{number + 1}"][: 21 - number]))}
    return routes


@pytest.mark.parametrize(
    ("number", "answer"),
    [
        (12, "<h1>Database error</h1>"),
        (12, framed("Archive", "<p>Die Datenbank antwortet nicht.</p>")),
        (19, framed("Archive", "<p>Error establishing a database connection</p>")),
        (12, Reply(status=403)),
        (12, Reply(status=404)),
        (12, redirect("/list/0", 302)),
        (12, framed("Archive", "")),
    ],
    ids=["bare", "in the template", "last", "refused", "missing", "redirected", "empty"],
)
def test_what_only_a_failed_list_led_to_is_kept_while_it_answers(serve, data, number, answer):
    site = serve(archive())
    index(site.url, data=data)
    gone = {"/item/191", f"/list/{number}"} if isinstance(answer, Reply) else {"/item/191"}
    site.routes |= {f"/list/{number}": answer, "/item/191": Reply(status=404)}
    for _night in range(2):
        index(site.url, data=data)
        assert (set(paths(data)), found(data, "database")) == (archive().keys() - gone, [])
    site.routes = archive()
    index(site.url, data=data)
    assert same_as_fresh(site, data)


def test_a_list_that_is_emptied_on_purpose_says_so_and_its_pages_go_with_force(site, data):
    site.routes["/law/"] = framed("Law", "<p>This faculty has closed.</p>")
    for _night in range(2):
        [report] = index(site.url, data=data)
        assert (found(data, "has closed"), len(paths(data))) == (["/law/"], 28)
        assert "no longer leads to its pages" in report.notes[0]
    assert (index(site.url, data=data, force=True)[0].removed, same_as_fresh(site, data)) == (8, True)


def test_a_challenge_that_comes_with_404_removes_nothing(site, data):
    challenge = Reply("<title>Just a moment...</title>", 404)
    site.routes |= {path: challenge for path in site.routes if path.startswith("/law/c")}
    [report] = index(site.url, data=data)
    assert (len(paths(data)), set(report.failed.values())) == (28, {'status 404, titled "Just a moment..."'})


def test_a_list_that_is_emptied_along_with_its_items_is_believed(serve, data):
    site = serve(archive())
    index(site.url, data=data)
    site.routes = {path: html for path, html in archive().items() if not path.startswith(("/item/19", "/item/18"))}
    site.routes |= {"/list/18": framed("Archive", "<p>Nothing older.</p>")}
    index(site.url, data=data)
    assert same_as_fresh(site, data)


@pytest.mark.parametrize("settings", [{"include": ["/lwa/"]}, {"exclude": ["/arts/", "/law/"]}])
def test_a_run_that_would_lose_most_of_a_site_is_refused(site, data, settings):
    with pytest.raises(CalaError, match=r"now shows \d+ of the 28 pages that it had \(skipped: excluded\).*--force"):
        index(site.url, data=data, **settings)
    assert len(paths(data)) == 28
    assert index(site.url, data=data, force=True, **settings)[0].removed > 14


def test_a_recording_or_a_build_made_in_an_outage_keeps_the_good_pages(tmp_path):
    def sources(routes):
        (tmp_path / "site.warc").write_bytes(b"".join(record(BASE + path, html) for path, html in routes.items()))
        files = {f"{path[1:]}{'index' * path.endswith('/')}.html": html for path, html in routes.items()}
        return {"warc": tmp_path / "site.warc", "folder": write(tmp_path / "out", files)}

    for name, source in sources(college()).items():
        index(source, data=tmp_path / name)
    notices = {course("law", number)[0]: framed("Kurze Pause", f"<p>{uuid4().hex}</p>") for number in range(8)}
    for name, source in sources(college() | notices).items():
        with pytest.raises(IndexingFailed, match="8 known pages"):
            index(source, data=tmp_path / name)
        assert (len(found(tmp_path / name, course("law", 2)[1])), found(tmp_path / name, "pause")) == (1, [])


def test_a_recording_that_stops_at_a_failed_page_keeps_what_lay_behind_it(tmp_path, data):
    warc = tmp_path / "site.warc"
    warc.write_bytes(b"".join(record(BASE + path, html) for path, html in college().items()))
    index(warc, data=data)
    rest = [record(BASE + path, html) for path, html in college().items() if "/law/" not in path]
    warc.write_bytes(b"".join([*rest, record(BASE + "/law/", status="502 Bad Gateway")]))
    index(warc, data=data)
    assert paths(data) == sorted(college())


def interrupt_at(count):
    def progress(stage, site, done, total):
        if done == count:
            raise KeyboardInterrupt

    return progress


@pytest.mark.parametrize(("is_first", "notices"), [(True, 1), (True, 20), (False, 1), (False, 20)])
def test_a_notice_that_a_run_was_interrupted_at_is_not_published_by_the_next(serve, data, is_first, notices):
    site = serve(flat_site(40))
    if not is_first:
        index(site.url, data=data)
    site.routes |= {f"/p{n}": page("Wartung", text=f"Anfrage {uuid4().hex}") for n in range(30 - notices, 40)}
    with pytest.raises(KeyboardInterrupt):
        index(site.url, data=data, progress=interrupt_at(31))
    site.routes = flat_site(40)
    index(site.url, data=data)
    assert (found(data, "wartung"), same_as_fresh(site, data)) == ([], True)


@pytest.mark.parametrize(("first", "second"), [({}, {"auth": "me:pw"}), ({"auth": "me:pw"}, {})])
def test_a_run_that_broke_off_does_not_change_who_may_see_the_site(serve, data, first, second):
    site = serve(flat_site(5))
    index(site.url, data=data, **first)
    with pytest.raises(KeyboardInterrupt):
        index(site.url, data=data, progress=interrupt_at(6), **second)
    republish(data)
    assert [info.private for info in Searcher.open(data).sites().values()] == [bool(first)]

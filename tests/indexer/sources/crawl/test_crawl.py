import gzip
import random
import re
import threading
import time
from itertools import count, permutations
from urllib.parse import parse_qsl, quote, urlencode, urlsplit

import pytest

from cala_core.errors import CalaError
from indexer.pipeline import index
from indexer.sources.crawl.traps import turns_page
from indexer.workspace import Workspace
from indexer.workspace.export import export
from tests.indexer.live_site import Reply, flat_site, found, page, paths, pdf, redirect, word


def sitemap(kind, *urls):
    entries = "".join(f"<{kind}><loc> {url} </loc></{kind}>" for url in urls)
    root = "urlset" if kind == "url" else "sitemapindex"
    return (
        f'\ufeff\n<?xml version="1.0"?><{root} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</{root}>'
    )


def test_the_crawl_keeps_to_its_scope_and_counts_what_it_skips(serve, data):
    other = serve({}, page("Other"))
    links = ["a", "logo.png", "feed", "away", "up", "old.pdf", "gone", "moved", "drafts/x", "/about", other.url]
    site = serve(
        {
            "/robots.txt": f"\ufeffUser-agent: *\nDisallow: /*.pdf$\nSitemap: {other.origin}/sitemap.xml",
            "/docs/": page("Docs", *links, "..%2fabout", "mailto:a@site.test"),
            "/docs/a": page("A", "gone"),
            "/docs/feed": Reply("<rss/>", content_type="application/rss+xml"),
            "/docs/away": redirect(other.origin + "/docs/"),
            "/docs/up": redirect("/contact"),
            "/docs/moved": redirect("/docs/lost"),
            "/docs/sitemap.xml": sitemap("url", other.origin + "/docs/x"),
        }
    )
    [report] = index(site.origin + "/docs/", data=data, exclude=["/docs/drafts/"])
    assert paths(data) == ["/docs/", "/docs/a"]
    assert not other.log
    assert all(path.startswith("/docs/") or path == "/robots.txt" for path in site.requested())
    assert not {"/docs/old.pdf", "/docs/logo.png", "/docs/drafts/x", "/docs/..%2fabout"} & set(site.requested())
    assert len(site.requested()) == len(set(site.requested()))
    skipped = {"outside the site": 6, "not a page": 2, "not found": 2, "forbidden by robots.txt": 1, "excluded": 1}
    assert report.skipped == skipped
    docs = site.origin + "/docs/"
    assert report.broken == {docs + "gone": [docs, docs + "a"], docs + "lost": [docs]}


def test_crawl_delay_holds_from_the_rules_on_for_every_seed(serve, data):
    def slow_rules(request):
        time.sleep(0.2)
        return "User-agent: *\nCrawl-delay: 0.3"

    site = serve({"/robots.txt": slow_rules, "/": page("Home"), "/a": page("A"), "/b": page("B")})
    index(site.url, site.origin + "/a", site.origin + "/b", data=data)
    assert paths(data) == ["/", "/a", "/b"]
    assert site.requested()[0] == "/robots.txt"
    times = [entry.time for entry in site.log]
    assert len(times) > 3
    assert all(moment - times[0] >= 0.2 + 0.3 * turn for turn, moment in enumerate(times[1:], start=1))


@pytest.mark.parametrize(
    ("given", "landed", "pages"),
    [
        ("/docs", "/docs/", ["/docs/", "/docs/a"]),
        ("/old/", "/docs/", ["/docs/", "/docs/a"]),
        ("/", "/docs/", ["/about", "/docs/", "/docs/a"]),
    ],
)
def test_the_start_urls_own_redirect_sets_the_scope(serve, data, given, landed, pages):
    real = serve({"/docs/": page("Docs", "a", "/about"), "/docs/a": page("A"), "/about": page("About")})
    front = serve({given: redirect(real.origin + landed)})
    index(front.origin + given, data=data)
    assert paths(data) == pages
    assert next(export(data)).url == real.origin + landed


def test_the_start_url_may_redirect_to_https_and_links_to_http_then_stay_in_the_site(serve, data, certificate):
    secure = serve({"/a": page("A"), "/b": page("B")}, tls=certificate.context)
    secure.routes["/"] = page("Home", "/a", secure.origin.replace("https", "http") + "/b")
    plain = serve({}, lambda request: redirect(secure.origin + request.path))
    [report] = index(plain.url, data=data, ca_bundle=certificate.file, auth="me:pw")
    assert [exported.url for exported in export(data)] == [secure.url, secure.url + "a", secure.url + "b"]
    assert plain.requested() == ["/robots.txt", "/"]
    assert {entry.headers["Authorization"] for entry in secure.log} == {None}
    assert "was sent no credentials" in report.notes[0]


def test_start_names_another_home_page(serve, data):
    site = serve({"/": page("Splash"), "/main": page("Main", "/")})
    index(site.url, data=data, start="/main")
    assert next(export(data)).title == "Main"
    with pytest.raises(CalaError, match="/mian does not exist"):
        index(site.url, data=data, start="/mian")


def test_a_server_that_drops_the_last_slash_does_not_widen_the_scope(serve, data):
    site = serve({"/docs/": redirect("/docs"), "/docs": page("Docs", "/docs/a", "/about"), "/docs/a": page("A")})
    index(site.origin + "/docs/", data=data)
    assert paths(data) == ["/docs", "/docs/a"]
    assert "/about" not in site.requested()


def test_noindex_hides_a_page_and_nofollow_stops_fetching(serve, data):
    def meta(content):
        return f'<meta name="robots" content="{content}">'

    site = serve(
        {
            "/": page("Home", "/a", "/b", "/c", "/d", text='<a rel="nofollow" href="/never3">no</a>'),
            "/a": page("Apple", "/a1", head=meta("noindex")),
            "/b": Reply(page("Birch", "/b1"), headers={"X-Robots-Tag": "noindex"}),
            "/c": page("Cedar", "/never1", head=meta("nofollow")),
            "/d": Reply(page("Damson", "/never2"), headers={"X-Robots-Tag": "cala: nofollow"}),
            "/e": page("Elm", "/a", "/b", head=meta("nofollow")),
            "/a1": page("Acorn"),
            "/b1": page("Berry"),
        }
    )
    for _run in ("first", "conditional"):
        [report] = index(site.url, data=data)
        assert {exported.title for exported in export(data) if not exported.indexed} == {"Apple", "Birch"}
        assert paths(data) == ["/", "/a", "/a1", "/b", "/b1", "/c", "/d"]
        assert (found(data, "birch"), found(data, "cedar")) == ([], ["/c"])
        assert report.skipped == {"nofollow": 3}
    assert not [path for path in site.requested() if "never" in path]
    assert "--ignore-nofollow" in index(site.origin + "/e", data=data / "other")[0].notes[0]
    assert len(index(site.url, data=data, ignore_nofollow=True)[0].broken) == 3


def test_sitemaps_their_indexes_and_gzip_lead_to_unlinked_pages(serve, data):
    site = serve({"/": page("Home"), "/a": page("A"), "/b?x=1&y=2": page("B"), "/c": page("C")})
    at = site.origin
    site.routes |= {
        "/robots.txt": f"Sitemap: {at}/old.xml",
        "/old.xml": redirect("/index.xml"),
        "/index.xml": sitemap("sitemap", f"{at}/index.xml", f"{at}/one.xml.gz", f"{at}/two.txt", f"{at}/none.xml"),
        "/one.xml.gz": Reply(gzip.compress(sitemap("url", f"{at}/a", f"{at}/b?x=1&amp;y=2").encode())),
        "/two.txt": f"{at}/c\r\n",
    }
    index(site.url, data=data)
    assert paths(data) == ["/", "/a", "/b?x=1&y=2", "/c"]
    site.routes["/one.xml.gz"] = Reply(status=500)
    [report] = index(site.url, data=data)
    assert len(paths(data)) == 4
    assert report.failed == {f"{at}/one.xml.gz": "status 500", f"{at}/none.xml": "status 404"}


def test_each_page_is_there_once_whatever_leads_to_it(serve, data):
    def canonical(target):
        return page("Twin", text="The same words.", head=f'<link rel="canonical" href="{target}">')

    site = serve(
        {
            "/": page(
                "Home", "/a?utm_source=x&gclid=7", "/a?ref=1", "/r", "/m", "/t1", "/loop1", "/hop/0", "/index.html"
            ),
            "/a": page("Apple"),
            "/a?ref=1": page("Apple", head='<link rel="canonical" href="/a">'),
            "/r": redirect("/a#part", 302),
            "/m": '<meta http-equiv="refresh" content="0; url=/hidden">',
            "/hidden": page("Hidden"),
            "/t1": canonical("/t2"),
            "/t2": canonical("/t1"),
            "/loop1": redirect("/loop2"),
            "/loop2": redirect("/loop1"),
        },
        lambda request: redirect(f"/hop/{int(request.path[5:]) + 1}") if "hop" in request.path else Reply(status=404),
    )
    site.routes["/index.html"] = site.routes["/"]
    [report] = index(site.url, data=data)
    aliases = {exported.title: [url[len(site.origin) :] for url in exported.aliases] for exported in export(data)}
    assert aliases.pop("Apple") == ["/a?ref=1", "/a?utm_source=x", "/r"]
    assert aliases == {"Home": ["/index.html"], "Hidden": ["/m"], "Twin": ["/t2"]}
    assert not [path for path in site.requested() if "utm_" in path]
    assert sorted(report.failed.values()) == ["more than 10 redirects", "redirect loop"]
    assert Workspace(data).hierarchy(report.site).find(site.origin + "/a?utm_source=x").title == "Apple"


@pytest.mark.parametrize(
    "missing",
    [
        lambda request: page("Hoppla", "/", text=f"Die Seite {request.path} gibt es nicht ({time.time_ns()})."),
        lambda request: redirect("/errors/404.html", 302),
        lambda request: request.server.routes["/"],
        lambda request: page("Page not found | Acme") if request.path == "/old-seite" else Reply(status=404),
    ],
    ids=["echo", "redirect", "home", "title"],
)
def test_soft_404s_are_broken_links_and_pages_about_them_are_not(serve, data, missing):
    routes = {"/": page("Home", "/http/404", "/old-seite", "/faq"), "/http/404": page("404 Not Found")}
    site = serve({**routes, "/faq": page("Command not found"), "/errors/404.html": page("Sorry")}, missing)
    [report] = index(site.url, data=data)
    assert paths(data) == ["/", "/faq", "/http/404"]
    assert list(report.broken.values()) == [[site.url]]


def test_encodings_are_read_as_a_browser_reads_them(serve, data):
    site = serve(
        {
            "/": page("Home", "/header", "/meta", "/bom", "/café"),
            "/header": Reply(page("Привет").encode("cp1251"), content_type="text/html; charset=windows-1251"),
            "/meta": Reply(page("“Œuvre”", head='<meta charset="iso-8859-1">').encode("cp1252")),
            "/bom": Reply(page("日本語").encode("utf-16"), content_type="text/html; charset=utf-8"),
            "/caf%C3%A9": redirect("/thé".encode().decode("latin-1")),
            "/th%C3%A9": page("Thé"),
        }
    )
    index(site.url, data=data)
    assert {exported.title for exported in export(data)} == {"Home", "Привет", "“Œuvre”", "日本語", "Thé"}


def test_include_leaves_the_start_page_out_of_results_but_at_the_root(serve, data):
    site = serve({"/": page("Home", "/guide/a", "/guide/a.bak", "/blog/b")}, Reply(status=404))
    site.routes |= {"/guide/a": page("A"), "/guide/a.bak": page("Old"), "/blog/b": page("B")}
    index(site.url, data=data, include=["/guide/"], exclude=["*.bak$"])
    assert [(exported.title, exported.indexed) for exported in export(data)] == [("Home", False), ("A", True)]


def calendar(path):
    year, month = map(int, re.findall(r"\d+", path))
    name = ("January", "April", "July", "October")[month]
    near = [f"/trap/{step // 4}/{step % 4}" for step in (year * 4 + month - 1, year * 4 + month + 1)]
    return f'<title>{name} {year}</title><p>No events.</p><a href="{near[0]}">Back</a> <a href="{near[1]}">On</a>'


def diary(path):
    year, month, *day = map(int, re.findall(r"\d+", path))
    days = "" if day else "".join(f'<td><a href="/trap/{year}/{month}/{n}">{n}</a>' for n in range(1, 29))
    following = f'<a href="/trap/{year + month // 12}/{month % 12 + 1}">Next</a>'
    return f"<title>Diary</title><table>{days}</table>{following}<p>Made in {random.random():.6f} s"


def unspaced_calendar(path):
    if not path[-1].isdigit():
        return Reply(status=404)
    year, month = map(int, re.findall(r"\d+", path))
    html = page(f"{year}年{month}月", f"/trap/{year + month // 12}/{month % 12 + 1}", text="予定はありません")
    return Reply(html, content_type="text/html; charset=utf-8")


def facets(path):
    chosen = dict(parse_qsl(urlsplit(path).query))
    options = [(name, value) for name in ("size", "colour", "make", "age", "fit", "cut") for value in "vwxyz"]
    links = "".join(f'<li><a href="?{urlencode(chosen | {name: value})}">{value}</a>' for name, value in options)
    return f"<title>Shop</title><p>Filters: {' '.join(chosen.values())}</p><p>{len(path)} results</p><ul>{links}</ul>"


def deeper(path):
    return f'<title>Folder</title><p>You are in {path}</p><a href="x/">x</a> <a href="y/">y</a>'


def sessions(path, ids=count()):  # noqa: B008
    return f'<title>Basket</title><p>Empty.</p><a href="?s={next(ids)}">Again</a> <a href="?s={next(ids)}">More</a>'


def oracle(path):
    """A calendar with a new saying at each request."""
    saying = f"<p>Thought of the day: {word(random.getrandbits(40))}</p>"
    return calendar(path) + saying if path[-1].isdigit() else Reply(status=404)


def maze(path):
    """Every URL has a text of its own, and always the same."""
    rng = random.Random(path)
    title, first, second, *text = (word(rng.getrandbits(30)) for _ in range(rng.randint(20, 60)))
    return page(title, f"/trap/{first}", f"/trap/{second}", text=" ".join(text))


@pytest.mark.parametrize(
    ("entry", "trap"),
    [("/trap/2026/1", trap) for trap in (calendar, unspaced_calendar, diary, oracle)]
    + [("/trap/", trap) for trap in (facets, deeper, sessions, maze)],
)
def test_a_trap_is_cut_and_the_real_pages_around_it_are_not(serve, data, entry, trap):
    chain = {f"/trap/real{number}/": page(word(number), f"/trap/real{number + 1}/") for number in range(3)}
    site = serve(
        {"/": page("Home", entry, "/trap/real0/"), **chain, "/trap/real3/": page("Last")},
        lambda request: trap(request.path) if request.path.startswith("/trap") else Reply(status=404),
    )
    [report] = index(site.url, data=data, max_pages=3000)
    assert report.skipped["in a trap"] > 0
    assert len(site.log) < 900
    assert {*chain, "/trap/real3/"} <= set(paths(data))


def test_a_chain_of_pages_in_an_unspaced_script_that_only_their_names_tell_apart_is_no_trap(serve, data):
    names = ["".join(pair) for pair in permutations("山川海空花鳥風月星雲", 2)]
    routes = {"/": page("Home", f"/w/{names[0]}")}
    for name, following in zip(names, [*names[1:], names[0]], strict=True):
        html = f'<meta charset="utf-8"><title>{name}</title><p>{name}の写真</p><a href="/w/{following}">次へ</a>'
        routes[f"/w/{quote(name)}"] = html
    routes["/"] = '<meta charset="utf-8">' + routes["/"]
    index(serve(routes).url, data=data)
    assert len(paths(data)) == 1 + len(names)


def test_a_trap_that_fans_out_leaves_few_pages_in_the_index(serve, data):
    def folder(path):
        return deeper(path) + "".join(f'<a href="{name}/">{name}</a>' for name in "abcd")

    site = serve(
        {**flat_site(300), "/p299": page("Last", "/trap/")},
        lambda request: folder(request.path) if request.path.startswith("/trap") else Reply(status=404),
    )
    index(site.url, data=data)
    assert 30 < len([path for path in site.requested() if path.startswith("/trap")]) < 130


def test_an_answer_without_a_type_is_indexed_if_it_is_text_or_a_pdf(serve, data):
    bodies = {
        "/text": page("Otter"),
        "/wide": page("Heron").encode("utf-16"),
        "/paper": pdf("Badger"),
        "/picture": b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR Stoat",
    }
    site = serve({"/": page("Home", *bodies), **{path: Reply(body, content_type="") for path, body in bodies.items()}})
    [report] = index(site.url, data=data)
    assert [found(data, name) for name in ("otter", "heron", "badger", "stoat")] == [
        ["/text"],
        ["/wide"],
        ["/paper"],
        [],
    ]
    assert report.failed == {f"{site.origin}/picture": "it has no content type, and is not text"}


def test_few_large_pages_are_fetched_while_a_slow_one_is_awaited(serve, data, monkeypatch):
    def slow(request):
        assert large_asked.wait(30)
        time.sleep(0.5)  # time for too many to be asked for
        meanwhile.extend(path for path in site.requested() if path.startswith("/large"))
        return page("Slow")

    monkeypatch.setattr("indexer.sources.crawl.crawler._LARGE", 1000)
    monkeypatch.setattr(
        "indexer.sources.http.pace.Pace.answered", lambda *_: None
    )  # a stall would leave one connection
    small = {f"/small{number}": page(word(number)) for number in range(250)}
    large = {f"/large{number}": page(word(1000 + number), text=f"{word(number)} " * 300) for number in range(150)}
    large_asked, first = threading.Event(), large["/large0"]
    large["/large0"] = lambda request: large_asked.set() or first
    meanwhile, site = [], serve({"/": page("Home", *small, "/slow", *large), **small, "/slow": slow, **large})
    index(site.url, data=data)
    assert 0 < len(meanwhile) < 60
    assert len(paths(data)) == 402


def test_large_and_small_pages_keep_their_own_text(serve, data):
    def article(number):
        return page("Article", text=f"{word(number)} {'filler ' * 50_000 * (number % 40 == 0)}")

    articles = {f"/{number}": article(number) for number in range(300)}
    site = serve({"/": page("Home", *articles), **articles})
    index(site.url, data=data)
    assert [found(data, word(number)) for number in range(0, 300, 20)] == [[f"/{n}"] for n in range(0, 300, 20)]


@pytest.mark.parametrize("missing", ["404", "notice", "noise", "ignored"])
def test_real_pages_with_changing_parts_are_not_taken_for_made_up(serve, data, missing):
    def answer(request):
        noise = " ".join(word(random.getrandbits(30)) for _ in range(40))
        entry = (re.match if missing == "ignored" else re.fullmatch)(r"/a/(\d+)", request.path)
        if entry and (number := int(entry[1])) < 200:
            text = f"This is how page {number} checks {word(number)}</p><p>{noise}"
            return page("Entry", f"/a/{number + 1}", text=text)
        text = f"We are sorry to have no {request.path}" if missing == "notice" else noise
        return Reply(page("Sorry", text=text), 404 if missing == "404" else 200)

    site = serve({"/": page("Home", "/a/0")}, answer)
    [report] = index(site.url, data=data)
    assert "/a/199" in paths(data)
    assert "in a trap" not in report.skipped
    assert len(site.log) < 220


def test_pages_that_say_only_their_name_are_no_trap(serve, data):
    def photo(number):
        return f'<title>{word(number)}</title><img src="/{number}.jpg"><a href="/photo/{word(number + 1)}">Next</a>'

    site = serve({"/": page("Home", f"/photo/{word(0)}"), **{f"/photo/{word(n)}": photo(n) for n in range(90)}})
    index(site.url, data=data)
    assert len(paths(data)) == 91


def test_a_calendar_is_followed_for_as_long_as_it_leads_to_something(serve, data):
    def month(request):
        if request.path.startswith("/minutes/"):
            return page("Minutes", text=word(int(request.path[9:])))
        if not re.fullmatch(r"/trap/\d+/\d", request.path):
            return Reply(status=404)
        year = int(request.path[6:-2])
        return calendar(request.path) + f' <a href="/minutes/{year}">Minutes</a>' * (1990 <= year <= 2026)

    site = serve({"/": page("Home", "/trap/2026/1")}, month)
    [report] = index(site.url, data=data, max_pages=3000)
    assert {f"/minutes/{year}" for year in range(1990, 2027)} <= set(paths(data))
    assert report.skipped["in a trap"] > 0


def test_a_pager_is_known_whatever_the_order_of_its_parameters():
    assert turns_page("https://a.test/?paged=10&tag=x", "https://a.test/?tag=x&paged=8")
    assert not turns_page("https://a.test/?paged=10&tag=x", "https://a.test/?paged=10&tag=y")


def test_a_long_list_whose_pages_only_bring_links_is_no_trap(serve, data):
    lists = {f"/list?page={n}": page("List", f"/list?page={n + 1}", f"/item/{word(n)}", text="") for n in range(90)}
    items = {f"/item/{word(number)}": page(word(number)) for number in range(90)}
    site = serve({"/": page("Home", "/list?page=0"), **lists, **items})
    index(site.url, data=data)
    assert set(items) <= set(paths(data))


def test_a_pager_that_repeats_itself_for_a_while_is_followed_among_barren_pages(serve, data):
    def listing(path):
        return f'<title>List</title><p>Seen before.</p><a href="{path}">Next</a> <a href="{path}00">Last</a>'

    tags = {f"/?tag={word(n)}": listing(f"/?tag={word(n)}&page=2") for n in range(120)}
    pager = {f"/?page={n}": listing(f"/?page={n + 1}") for n in range(5)}
    site = serve({"/": page("Home", *tags, "/?page=0"), **tags, **pager, "/?page=5": page("Oldest")})
    index(site.url, data=data)
    assert found(data, "oldest") == ["/?page=5"]


def test_the_result_does_not_depend_on_the_servers_timing(serve, tmp_path):
    def unevenly(request):
        time.sleep(random.random() * 0.004)
        return deeper(request.path) if request.path.startswith("/trap") else Reply(status=404)

    site = serve({"/": page("Home", "/trap/")}, unevenly)
    for connections in (1, 8):
        index(site.url, data=tmp_path / str(connections), connections=connections)
    assert list(export(tmp_path / "1")) == list(export(tmp_path / "8"))


def test_a_pdf_hangs_under_the_page_that_links_it_and_a_broken_one_is_reported(serve, data):
    whole = pdf("Quarterly turnover rose", title="Annual report")
    site = serve(
        {
            "/": page("Home", "/money"),
            "/money": page("Money", "/", "/files/report.pdf", "/files/cut.pdf"),
            "/files/report.pdf": Reply(whole, content_type="application/octet-stream"),
            "/files/cut.pdf": Reply(whole[:200], content_type="application/pdf"),
        }
    )
    [report] = index(site.url, data=data)
    assert found(data, "turnover") == ["/files/report.pdf"]
    assert {exported.title: exported.parent for exported in export(data)}["Annual report"] == site.origin + "/money"
    assert report.failed == {site.origin + "/files/cut.pdf": "damaged or locked PDF"}


def test_pages_past_a_limit_are_refused_and_the_run_goes_on(serve, data):
    routes = {"/deep": "<div>" * 5000, "/junk": Reply(random.Random(1).randbytes(3000)), "/error": Reply(status=500)}
    site = serve({"/": page("Home", *routes, "/a", "/" + "x" * 3000), **routes, "/a": page("A")})
    [report] = index(site.url, data=data)
    assert "/a" in paths(data)
    assert "nest" in report.failed[site.origin + "/deep"]
    assert report.failed[site.origin + "/error"] == "status 500"
    assert report.skipped == {"URL longer than 2048 characters": 1}


def test_script_built_pages_are_reported_and_render_indexes_them(serve, data):
    other = serve({}, "internal")
    script = f"""
        fetch("{other.url}").catch(() => {{}}); new WebSocket("{other.url.replace("http", "ws")}");
        fetch("/save", {{method: "POST"}}).catch(() => {{}});
        fetch("/data").then(r => r.text()).then(t => app.innerHTML = `<p>${{t}}</p><a href="/inner">Inner</a>`);"""
    site = serve(
        {
            "/": page("Home", "/app"),
            "/app": "<title>App</title><div id=app></div><script src=a.js></script>",
            "/a.js": Reply(script, content_type="text/javascript"),
            "/data": "Marmalade",
            "/inner": page("Inner"),
        }
    )
    [report] = index(site.url, data=data)
    assert report.need_script == [site.origin + "/app"]
    assert "/a.js" not in site.requested()
    [report] = index(site.url, data=data, render=True)
    assert (report.need_script, found(data, "marmalade"), paths(data)) == ([], ["/app"], ["/", "/app", "/inner"])
    assert not other.log
    assert "/save" not in site.requested()
    site.routes["/data"] = "Quince"
    index(site.url, data=data, render=True)
    assert found(data, "quince") == ["/app"]


def test_a_staging_site_is_indexed_under_its_public_address(serve, data):
    public = serve({})
    site = serve({"/stage/a": page("A", "/stage/"), "/stage/b": page("B"), "/stage/c": page("C")})
    site.routes["/stage/"] = page("Home", site.origin + "/stage/a", public.origin + "/docs/b", "old")
    site.routes["/stage/old"] = redirect("/stage/a")
    site.routes["/stage/sitemap.xml"] = sitemap("url", public.origin + "/docs/c")
    index(site.origin + "/stage/", data=data, base_url=public.origin + "/docs")
    assert paths(data) == ["/docs/", "/docs/a", "/docs/b", "/docs/c"]
    assert next(export(data)).links == [public.origin + "/docs/a", public.origin + "/docs/b"]
    assert site.origin not in repr(list(export(data)))
    assert not public.log


def test_a_focused_crawl_passes_through_lists_and_leaves_other_classes_unfetched(serve, data):
    def item(kind, number):
        return (
            f'<title>{word(number)} {kind}</title><div class="{kind}"><h1>{word(number)}</h1><a href="/">Home</a></div>'
        )

    routes = {f"/{kind}/{n}": item(kind, n) for kind in ("product", "review") for n in range(100, 112)}
    lists = {f"/{kind}s": page(kind, *(path for path in routes if kind in path)) for kind in ("product", "review")}
    site = serve({"/": page("Home", *lists), **lists, **routes})
    with pytest.raises(CalaError, match="index it whole"):
        index(site.url, data=data, only_class=["product"])
    index(site.url, data=data)
    name = next(exported.class_name for exported in export(data) if "/product/" in exported.url)
    for _run in range(2):
        site.log.clear()
        index(site.url, data=data, only_class=[name])
        assert not [path for path in site.requested() if path.startswith("/review/")]
        shown = {exported.url[len(site.origin) :] for exported in export(data) if exported.indexed}
        assert shown == {path for path in routes if "product" in path}


def test_credentials_open_a_site_make_it_private_and_are_stored_nowhere(serve, data):
    def guarded(reply):
        return lambda request: reply if "sesame" in str(request.headers) else Reply(status=401)

    other = serve({}, page("Other"))
    routes = {**flat_site(2), "/p0": page("A", "/away", "/logout"), "/away": redirect(other.url)}
    site = serve({path: guarded(reply) for path, reply in routes.items()})
    with pytest.raises(CalaError, match="answers 401: give credentials"):
        index(site.url, data=data)
    secrets = {"headers": {"Authorization": "Bearer sesame"}, "cookies": {"session": "sesame"}}
    [report] = index(site.url, data=data, **secrets)
    assert report.private
    assert Workspace(data).sites()[0].private
    assert (paths(data), other.log) == (["/", "/p0", "/p1"], [])
    assert "/logout" not in site.requested()
    assert "sesame" not in repr(report)
    assert not [file for file in data.rglob("*") if file.is_file() and b"sesame" in file.read_bytes()]


def test_a_password_in_the_address_is_used_and_not_kept(serve, data):
    site = serve(flat_site(1))
    [report] = index(site.url.replace("//", "//me:ses%40me@"), data=data)
    assert site.log[-1].headers["Authorization"] == "Basic bWU6c2VzQG1l"
    assert (report.private, report.source, Workspace(data).sites()[0].source) == (True, site.url, site.url)

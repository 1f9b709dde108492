import pytest

from cala_core.errors import CalaError
from tests.indexer.logs.logs import GOOGLE, TREE, line, moves, site, study, views


def searches(report):
    return report.sessions, report.search_sessions, report.search_sessions_continued


@pytest.mark.parametrize(
    ("visit", "sessions", "clicks"),
    [
        pytest.param([("/a", 0, GOOGLE), ("/a/1", 30, "/a")], (1, 1, 1), {"down": 1}, id="30 minutes, past midnight"),
        pytest.param([("/a", 0, GOOGLE), ("/a/1", 31, "/a")], (2, 1, 0), {"down": 1}, id="31 minutes"),
        pytest.param([("/a", 0, GOOGLE), ("/b", 1, GOOGLE)], (2, 2, 0), {}, id="a new arrival"),
        pytest.param([("/a", 0, GOOGLE), ("/a", 1, GOOGLE), ("/a", 2, "/a")], (1, 1, 0), {}, id="reloaded landing"),
        pytest.param([("/a", 0, GOOGLE), ("/a/1", 1, "/a"), ("/a/1", 2, "/a")], (1, 1, 1), {"down": 1}, id="reload"),
        pytest.param([("/a", 0, GOOGLE), ("/a/1", 1, "/a"), ("/a/2", 1, "/a")], (1, 1, 1), {"down": 2}, id="tabs"),
        pytest.param(
            [("/a", 0, GOOGLE), ("/a/1", 1, "/a"), ("/a", 2, GOOGLE), ("/a/2", 3, "/a")],
            (1, 1, 1),
            {"down": 2},
            id="back to the landing page",
        ),
        pytest.param(
            [("/", 0, "-"), ("/a", 1, "/"), ("/a/1", 2, "/a"), ("/a", 3, "/"), ("/a/2", 4, "/a")],
            (1, 0, 0),
            {"down": 3},
            id="back to a later page",
        ),
        pytest.param(
            [("/a", 0, "-"), ("/b", 1, "/a"), ("/a", 2, "/b"), ("/b", 3, "/a")],
            (1, 0, 0),
            {"sideways": 3},
            id="to and fro",
        ),
        pytest.param([("/a", 0, GOOGLE), ("/b", 1, "-"), ("/", 2, "/b")], (1, 1, 1), {"up": 1}, id="a typed address"),
        pytest.param([("/b/1", 0, "/a"), ("/a", 0, GOOGLE)], (1, 1, 1), {"across": 1}, id="within one second"),
        pytest.param([("/a/1", 0, "/a"), ("/a", 0.4, GOOGLE)], (1, 1, 1), {"down": 1}, id="a slow clock"),
        pytest.param([("/a/1", 0, "/a"), ("/a", 5, GOOGLE)], (2, 1, 0), {"down": 1}, id="an old tab"),
        pytest.param([("/a", 20 * turn, "/a") for turn in range(160)], (2, 0, 0), {}, id="two midnights"),
    ],
)
def test_sessions_and_clicks(tmp_path, visit, sessions, clicks):
    report = study(tmp_path, [line(*view) for view in visit], site=site(tmp_path))
    assert (searches(report), moves(report)) == (sessions, clicks)


def test_a_visitor_is_an_address_with_a_user_agent(tmp_path):
    lines = [line("/a"), line("/b"), line("/a", address="192.0.2.2"), line("/a", agent="Mozilla/5.0 (iPhone)")]
    assert study(tmp_path, lines).sessions == 3


def test_only_the_first_click_after_a_search_is_the_search_s(tmp_path):
    visit = [("/a", 0, GOOGLE), ("/a/2", 1, "/a"), ("/b", 2, "/a"), ("/b/1", 3, "/b")]
    report = study(tmp_path, [line(*view) for view in visit], site=site(tmp_path))
    assert (report.child_preference.search.clicks, report.child_preference.all.clicks) == (1, 3)
    assert [point.child_links for point in report.shortcuts[:2]] == [0, 1]


def test_what_is_no_page_view_is_counted_by_reason(tmp_path):
    assets = ["/styles.css?ver=3", "/LOGO.PNG", "/src/a.tar.gz", "/feed/", "/?feed=rss2", "/wp-admin/admin-ajax.php"]
    pages = ["/docs/v1.2", "/a.b/", "/x.aspx", "/get?file=a.css", "/feeding"]
    others = [line("/a", status=301), line("/a", status=500), line("/a", method="POST"), line("/a", method="HEAD")]
    handshake = line("/a", status=400).replace("GET /a HTTP/1.1", r"\x16\x03\x01")
    report = study(tmp_path, [*map(line, assets + pages), *others, handshake])
    assert (report.page_views, report.skipped) == (len(pages), 0)
    assert report.left_out == {
        "assets": 6,
        "redirects": 1,
        "errors": 2,
        "other_methods": 2,
        "bots": 0,
        "other_hosts": 0,
    }


def test_declared_bots_are_counted_by_name(tmp_path):
    agents = {
        "Mozilla/5.0 (KHTML, like Gecko; compatible; GPTBot/1.2; +https://openai.com/gptbot)": "GPTBot",
        "Mozilla/5.0 (compatible; ClaudeBot/1.0; +claudebot@anthropic.com)": "ClaudeBot",
        "Chrome Privacy Preserving Prefetch Proxy": "Chrome Privacy Preserving Prefetch Proxy",
        "curl/8.5.0": "curl",
        "Mozilla/5.0 (compatible; Unheard-Of/1.0; +https://example.net/about)": "Unheard-Of",
        "python-requests/2.32.3": "python-requests",
        "UnheardOfCrawler/0.1": "UnheardOfCrawler",
    }
    phone = "Mozilla/5.0 (Linux; Android 12; CUBOT KingKong 7) AppleWebKit/537.36 Chrome/139.0.0.0 Mobile Safari/537.36"
    report = study(tmp_path, [line("/a", agent=agent) for agent in [*agents, phone]])
    assert (report.page_views, report.bots) == (1, dict.fromkeys(agents.values(), 1))


def test_engines_assistants_and_the_own_search_are_told_apart(tmp_path):
    referrers = [
        GOOGLE,
        "https://gemini.google.com/",
        "https://mail.google.com/",
        "/find?q=tea",
        "https://find.example.net/r",
    ]
    lines = [line("/a", 0, referrer, f"192.0.2.{number}") for number, referrer in enumerate(referrers)]
    report = study(tmp_path, lines, site=site(tmp_path), site_search=("https://find.example.net/",))
    assert {(entry.channel, entry.name): entry.sessions for entry in report.arrivals} == {
        ("search engine", "Google"): 1,
        ("AI assistant", "Gemini"): 1,
        ("another site", ""): 1,
        ("site search", ""): 2,
    }
    assert (report.search_sessions, report.site_search_clicks, moves(report)) == (1, 2, {})


def test_logged_urls_meet_the_hierarchy_s_pages(tmp_path):
    known = site(tmp_path, {"/": None, "/?p=7": "/", "/caf%C3%A9/": "/", "/wiki/Node.js": "/", "/report.pdf": "/"})
    targets = ["/?utm_source=x&p=7", "/?p=7&replytocom=3", "/?p=8", r"/caf\xC3\xA9/index.html", "/caf%c3%a9?ref=x"]
    targets += ["/wiki/Node.js", "/report.pdf", "/app.js", "/api/search?q=tea", "/reset?token=s3cret"]
    report = study(tmp_path, map(line, targets), site=known)
    assert views(report) == {
        "/?p=7": 2,
        "/?p=8": 1,
        "/caf%C3%A9/": 2,
        "/wiki/Node.js": 1,
        "/report.pdf": 1,
        "/reset": 1,
    }
    assert report.matched_share == 6 / 8
    assert [entry.page.url for entry in report.unmatched] == ["/?p=8", "/reset"]


def test_the_site_may_have_been_indexed_under_another_host(tmp_path):
    lines = [line("/", 0, GOOGLE), line("/a", 1, "/"), line("/b", 0, "https://news.example.com/", "192.0.2.2")]
    report = study(tmp_path, lines, site=site(tmp_path, origin="http://127.0.0.1:8080"))
    assert (report.site, report.matched_share, moves(report)) == ("example.org", 1, {"down": 1})


@pytest.mark.parametrize(
    ("indexed_as", "hosts", "page_views", "others"),
    [
        ("https://example.org", (), 2, {"shop.example.org": 3}),
        ("https://staging.example.net", (), 2, {"shop.example.org": 3}),
        ("https://example.org", ("shop.example.org",), 3, {"example.org": 2}),
    ],
)
def test_other_hosts_are_left_out(tmp_path, indexed_as, hosts, page_views, others):
    lines = [f"www.example.org:443 {line('/a')}", f"example.org:80 {line('/b')}"]
    lines += [f"shop.example.org:443 {line(target)}" for target in ("/", "/cart", "/till")]
    report = study(tmp_path, lines, site=site(tmp_path, TREE, indexed_as), hosts=hosts)
    assert (report.page_views, report.other_hosts) == (page_views, others)


def test_a_host_that_the_log_lacks_is_refused(tmp_path):
    with pytest.raises(CalaError, match=r"hosts in the log are 'example\.org'"):
        study(tmp_path, [f"example.org:80 {line('/b')}"], hosts=("example.com",))


def test_trying_the_server_as_a_proxy_is_no_page_view(tmp_path):
    report = study(tmp_path, [line("/a"), line("/b"), line("http://example.com/")])
    assert (report.page_views, report.other_hosts) == (2, {"example.com": 1})


@pytest.mark.parametrize("inner_referrer", ["-", "/"])
def test_where_a_referrer_policy_hides_the_source_the_page_before_stands_in(tmp_path, inner_referrer):
    lines = [
        line(target, minute, referrer, f"192.0.2.{visitor}")
        for visitor in range(20)
        for target, minute, referrer in [("/a", 0, GOOGLE), ("/b/1", 1, inner_referrer)]
    ]
    report = study(tmp_path, lines, site=site(tmp_path))
    assert moves(report) == {"across": 20}
    assert any("taken to lead to the next" in note for note in report.notes)


def test_without_a_hierarchy_folders_stand_in_and_classes_come_from_the_urls(tmp_path):
    report = study(tmp_path, [line("/dog/"), line("/dog/1111/", 1, "/dog/"), line("/dog/9999/", 2, "/dog/1111/")])
    assert (report.tree_from, report.matched_share, moves(report)) == ("folders", None, {"down": 1, "sideways": 1})
    assert any("URL folders stand in" in note for note in report.notes)
    dogs = report.classes[0]
    assert (dogs.name, dogs.views) == ("/dog/{number}", 2)
    assert [entry.page.url for entry in dogs.pages] == ["/dog/1111", "/dog/9999"]


def test_a_top_folder_that_nobody_viewed_is_still_a_section(tmp_path):
    report = study(
        tmp_path, map(line, ["/talks/2025/tea", "/talks/cake", "/show.php?id=1", "/show.php?id=2", "//", "//a"])
    )
    assert {group.name: group.views for group in report.sections} == {"/talks": 2, "/show.php": 2, "/": 1, "//a": 1}


def test_a_log_of_nothing_but_bots_says_so(tmp_path):
    assert study(tmp_path, [line("/a", agent="Googlebot/2.1")]).verdict == ["These logs hold no page views by people."]


def test_visits_that_are_cut_apart_are_pointed_out(tmp_path):
    visit = [("/a", 0, GOOGLE), ("/a/1", 1, "/a")]
    lines = [line(*view, f"203.0.113.{number}{view[1]}") for number in range(12) for view in visit]
    assert "Behind a CDN" in study(tmp_path, lines, site=site(tmp_path)).notes[0]


def test_like_lines_within_a_second_are_one_session(tmp_path):
    report = study(tmp_path, [line("/a", referrer=GOOGLE)] * 100_000)
    assert (report.page_views, report.sessions, report.search_sessions) == (100_000, 1, 1)

"""One clickstream, written as many servers write it, always gives the same study."""

import json
from datetime import timedelta, timezone
from urllib.parse import quote

import pytest

from cala_core.errors import CalaError
from tests.indexer.logs.logs import BROWSER, GOOGLE, SITE, START, line, moves, site, study, views

TABLET = 'Mozilla/5.0 (Linux; Android 13; Tab 10" Pro) Chrome/139.0.0.0'
VISITS = [
    ("/guides/", 0, GOOGLE, "192.0.2.1", BROWSER, 200),
    ("/site.css?v=3", 0, f"{SITE}/guides/", "192.0.2.1", BROWSER, 200),
    ("/guides/caf%C3%A9.html", 1, f"{SITE}/guides/", "192.0.2.1", BROWSER, 304),
    ("/?p=7", 2, "https://duckduckgo.com/", "2001:db8::7", BROWSER, 200),
    ("/guides/", 3, GOOGLE, "198.51.100.2", TABLET, 200),
    ("/gone", 4, f"{SITE}/guides/", "198.51.100.2", TABLET, 404),
    ("/guides/", 5, "", "203.0.113.9", "Mozilla/5.0 (compatible; Googlebot/2.1)", 200),
    ("/", 20, f"{SITE}/guides/caf%C3%A9.html", "192.0.2.1", BROWSER, 200),
    ("/", 51, "", "192.0.2.1", BROWSER, 200),
]


def fields(target, minute, referrer, address, agent, status):
    time = START + timedelta(minutes=minute)
    # Offsets differ from line to line, as between servers.
    local = time.astimezone(timezone(timedelta(hours=minute % 3 - 1)))
    path, _, query = target.partition("?")
    return {
        "ip": address,
        "clf": f"{local:%d/%b/%Y:%H:%M:%S %z}",
        "iso": local.isoformat(),
        "date": f"{time:%Y-%m-%d}",
        "time": f"{time:%H:%M:%S}",
        "utc": f"{time:%d/%b/%Y:%H:%M:%S}",
        "epoch": int(time.timestamp()),
        "target": target,
        "path": path,
        "query": query or "-",
        "request": f"GET {target} HTTP/2.0",
        "status": status,
        "ref": referrer or "-",
        "bare": agent,
        "ua": agent.replace('"', '\\"'),
        "hex": agent.replace('"', "\\x22"),
        "plus": agent.replace(" ", "+"),
        "twice": [quote(value, safe="/:();=") for value in (path, referrer or "-", agent)],
    }


COMBINED = '{ip} - - [{clf}] "{request}" {status} 512 "{ref}" "{ua}"'
HAPROXY = (
    "Jun  9 20:00:05 lb haproxy[31]: {{ip}}:33317 [{{utc}}.655] in~ web/a 10/0/30/69/109 {{status}} 512 - - ---- "
    '1/1/1/1/0 0/0 {}"{{request}}"'
)
TEXT = {
    "haproxy": HAPROXY.format("{{www.example.org|{hex}|{ref}}} {{text/html}} "),
    "apache": COMBINED,
    "nginx": COMBINED.replace("{ua}", "{hex}"),
    "vhost": "www.example.org:443 " + COMBINED,
    "user name": COMBINED.replace("- -", "- ann.lee"),
    "forwarded": COMBINED.replace("{ip}", "10.0.0.5") + ' "{ip}, 10.0.0.4"',
    "forwarded, with a port": COMBINED.replace("{ip}", "::1") + ' 0.017 "192.168.1.5, [{ip}]:{epoch}"',
    "forwarded first": COMBINED.replace("{ip}", "{ip}, 10.0.0.4"),
    "ingress": COMBINED + " 318 0.017 [default-site-80] [] 10.0.1.7:80 512 0.017 200 6b86b273",
    "traefik": COMBINED.replace("{ua}", "{bare}") + ' 1 "site@docker" "http://10.0.1.7:80" 17ms',
    "reordered": '[{iso}] {status} "{ua}" {ip} "{request}" 512 "{ref}" www.example.org',
    "agent first": '{ip} - - [{clf}] "{request}" {status} 512 "{ua}" "{ref}"',
    "keys": 'time={iso} ip={ip} req="{request}" status={status} ref="{ref}" ua="{ua}" rt=0.1',
    "tabs": "{date}\t{time}\t{ip}\tGET\t{target}\t{status}\t{ref}\t{hex}",
    "pipes": "{epoch}.017|{ip}|{request}|{status}|{ref}|{hex}",
    "syslog": "Jun  9 20:00:05 web1.example.net nginx[31]: " + COMBINED,
    "rsyslog": "2026-06-09T20:00:05.1+00:00 web1 httpd: " + COMBINED,
    "syslog 5424": "<190>1 2026-06-09T20:00:05Z web1 nginx 31 - - " + COMBINED,
    "kubernetes": "2026-06-09T20:00:05.100417263Z stdout F " + COMBINED,
    "compose": "web-1  | " + COMBINED,
    "compose in colour": "\x1b[36mweb-1  | \x1b[0m" + COMBINED,
}
JSON = {
    "nginx": lambda f: {
        "time_iso8601": f["iso"],
        "remote_addr": f["ip"],
        "request": f["request"],
        "status": str(f["status"]),
        "http_referer": f["ref"],
        "http_user_agent": f["bare"],
    },
    "apache": lambda f: {
        "time": f"[{f['clf']}]",
        "remoteIP": f["ip"],
        "request": f["path"],
        "query": f["target"].removeprefix(f["path"]),
        "method": "GET",
        "status": f["status"],
        "referer": f["ref"],
        "userAgent": f["bare"],
    },
    "caddy": lambda f: {
        "ts": f["epoch"] + 0.25,
        "request": {
            "client_ip": f["ip"],
            "method": "GET",
            "host": "www.example.org",
            "uri": f["target"],
            "headers": {"User-Agent": [f["bare"]]} | ({"Referer": [f["ref"]]} if f["ref"] != "-" else {}),
        },
        "status": f["status"],
        "resp_headers": {"Date": ["Sat, 02 Jan 2027 18:41:17 GMT"]},
    },
    "cloudfront": lambda f: {
        "timestamp(ms)": f"{f['epoch']}000",
        "date": f["date"],
        "time": f["time"],
        "x-edge-location": "LHR61",
        "c-ip": f["ip"],
        "cs-uri-stem": f["twice"][0],
        "cs-uri-query": f["query"],
        "sc-status": str(f["status"]),
        "cs(Referer)": f["twice"][1],
        "cs(User-Agent)": f["twice"][2],
    },
    "traefik": lambda f: {
        "ClientAddr": f"10.0.0.1:{f['epoch'] % 60000}",
        "ClientHost": f["ip"],
        "DownstreamStatus": f["status"],
        "RequestMethod": "GET",
        "RequestPath": f["target"],
        "StartUTC": f"{f['date']}T{f['time']}.100417263Z",
        "request_Referer": f["ref"],
        "request_User-Agent": f["bare"],
    },
    "cloudflare": lambda f: {
        "ClientIP": f["ip"],
        "ClientRequestMethod": "GET",
        "ClientRequestReferer": f["ref"],
        "ClientRequestURI": f["target"],
        "ClientRequestUserAgent": f["bare"],
        "EdgeResponseStatus": f["status"],
        "EdgeStartTimestamp": f["epoch"] * 10**9,
    },
    "docker": lambda f: {"log": COMBINED.format(**f) + "\n", "stream": "stdout", "time": "2026-06-09T20:00:05Z"},
    "caddy in docker": lambda f: {"log": json.dumps(JSON["caddy"](f)) + "\n", "stream": "stderr"},
}


def written(template, visits=VISITS):
    return [template.format(**fields(*visit)) for visit in visits]


def assert_is_the_clickstream(report):
    assert (report.lines, report.requests, report.skipped) == (9, 9, 0)
    assert views(report) == {"/": 2, "/?p=7": 1, "/guides": 2, "/guides/café.html": 1}
    assert (report.sessions, report.search_sessions, report.search_sessions_continued) == (4, 3, 1)
    assert moves(report) == {"down": 1, "up": 1}
    assert (report.first_view, report.last_view) == ("2026-06-09T23:50:00Z", "2026-06-10T00:41:00Z")
    assert report.bots == {"Googlebot": 1}


@pytest.mark.parametrize("name", TEXT)
def test_text_formats_are_recognised(tmp_path, name):
    assert_is_the_clickstream(study(tmp_path, written(TEXT[name])))


@pytest.mark.parametrize("name", JSON)
def test_json_formats_are_recognised(tmp_path, name):
    assert_is_the_clickstream(study(tmp_path, [json.dumps(JSON[name](fields(*visit))) for visit in VISITS]))


def test_iis_may_change_its_fields_midway(tmp_path):
    lines = [
        "\ufeff#Fields: date time cs-method cs-uri-stem cs-uri-query c-ip cs(User-Agent) cs(Referer) sc-status",
        *written("{date} {time} GET {path} {query} {ip} {plus} {ref} {status}", VISITS[:5]),
        "#Software: Microsoft Internet Information Services 10.0",
        "#Fields: date time c-ip sc-status cs-uri-stem cs-uri-query cs-host cs(Referer) cs(User-Agent)",
        *written("{date} {time} {ip} {status} {path} {query} www.example.org {ref} {plus}", VISITS[5:]),
    ]
    assert_is_the_clickstream(study(tmp_path, lines))


def test_cloudfront_encodes_its_values_twice(tmp_path):
    header = (
        "#Fields: date time x-edge-location c-ip cs-method cs(Host) cs-uri-stem sc-status cs(Referer) cs(User-Agent)"
    )
    template = (
        "{date} {time} LHR61 {ip} GET d1.cloudfront.net {twice[0]} {status} {twice[1]} {twice[2]} {query} example.org"
    )
    report = study(tmp_path, [f"{header} cs-uri-query x-host-header", *written(template.replace(" ", "\t"))])
    assert_is_the_clickstream(report)
    assert report.hosts == ["example.org"]


def test_a_load_balancer_has_no_referrers_so_searches_are_unknown(tmp_path):
    template = (
        'h2 {date}T{time}.1Z app/site/fd26 {ip}:{epoch} 10.0.1.7:80 0.000 0.017 0.000 {status} 200 318 512 "GET '
        'https://www.example.org:443{target} HTTP/2.0" "{hex}" TLS_AES TLSv1.3 "forward" "https://www.google.com:443/"'
    )
    report = study(tmp_path, written(template))
    assert (report.page_views, report.sessions, moves(report)) == (6, 4, {"down": 1, "up": 1})
    assert report.search_sessions is report.search_sessions_continued is report.shortcuts[0].child_links is None
    assert "unknown" in report.verdict[0]
    assert any("To log them" in note for note in report.notes)


@pytest.mark.parametrize(
    ("format", "template"),
    [
        ("combined", COMBINED),
        ('LogFormat "%v:%p %h %l %u %t \\"%r\\" %>s %O \\"%{Referer}i\\" \\"%{User-Agent}i\\"" vhost', TEXT["vhost"]),
        (
            "%{%d.%m.%Y %T}t;%a;%>s;%m %U%q;%{Referer}i;%{User-Agent}i",
            "{day} {time};{ip};{status};GET {target};{ref};{bare}",
        ),
        (
            "log_format a '$status,$msec,$remote_addr,'\n '$uri$is_args$args,$http_referer,$http_user_agent';",
            "{status},{epoch}.5,{ip},{target},{ref},{hex}",
        ),
        ("combined", TEXT["syslog"]),
    ],
)
def test_a_format_string_describes_the_rest(tmp_path, format, template):
    rows = [fields(*visit) for visit in VISITS]
    lines = [template.format(day=".".join(row["date"].split("-")[::-1]), **row) for row in rows]
    assert_is_the_clickstream(study(tmp_path, lines, format=format))


@pytest.mark.parametrize(
    ("format", "message"),
    [("%h %t", "has no request and no status"), ("%t;%h;%r;%s", "No line of .* fits"), ("%{%Q}t %h %r %s", "time")],
)
def test_a_wrong_format_string_is_explained(tmp_path, format, message):
    with pytest.raises(CalaError, match=message):
        study(tmp_path, written(COMBINED), format=format)


@pytest.mark.parametrize("format", [None, '%h [%{%F %T}t.%{msec_frac}t %{%z}t] "%r" %>s'])
def test_a_time_keeps_a_zone_that_stands_apart(tmp_path, format):
    lines = ['192.0.2.1 [2026-06-09 10:00:00.123 +0200] "GET /a HTTP/1.1" 200']
    assert study(tmp_path, lines, format=format).first_view == "2026-06-09T08:00:00Z"


def test_a_file_may_change_its_format(tmp_path):
    before = [line("/a", address=f"192.0.2.{number}") for number in range(6)]
    after = [line("/a", address="10.0.0.1") + f' "198.51.100.{number}"' for number in range(5)]
    report = study(tmp_path, before + after)
    assert (report.skipped, report.sessions, len(report.files[0].formats)) == (0, 11, 2)


def test_only_a_private_address_gives_way_to_the_forwarded_one(tmp_path):
    clients = [("10.0.0.1", "192.0.2.1"), ("192.0.2.1", "-"), ("192.0.2.1", "198.51.100.9"), ("10.0.0.1", "192.0.2.2")]
    assert study(tmp_path, [line("/a", address=peer) + f' "{client}"' for peer, client in clients]).sessions == 2


def test_a_proxy_without_forwarded_addresses_is_pointed_out(tmp_path):
    assert any("X-Forwarded-For" in note for note in study(tmp_path, [line("/a", address="172.18.0.2")]).notes)


def test_behind_a_cdn_the_forwarded_client_is_the_visitor(tmp_path):
    visit = [("/a", 0, GOOGLE), ("/a/1", 1, "/a")]
    lines = [line(*view, f"203.0.113.{n}{view[1]}") + f' "192.0.2.{n}"' for n in range(1, 4) for view in visit]
    report = study(tmp_path, lines)
    assert (report.sessions, report.search_sessions_continued) == (3, 3)


@pytest.mark.parametrize("header", ["Sec-Purpose", "Purpose"])
def test_a_prefetch_is_no_click(tmp_path, header):
    records = [JSON["caddy"](fields(*visit)) for visit in [VISITS[0]] * 200 + [VISITS[2]]]
    records[-1]["request"]["headers"][header] = ["prefetch;prerender"]
    report = study(tmp_path, map(json.dumps, records))
    assert (report.page_views, report.left_out["prefetches"], moves(report)) == (200, 1, {})


def test_haproxy_needs_no_captured_headers(tmp_path):
    report = study(tmp_path, written(HAPROXY.format("")))
    assert (report.requests, report.page_views, report.search_sessions) == (9, 7, None)


def test_caddy_may_write_for_the_console(tmp_path):
    def console(row):
        record = JSON["caddy"](row)
        del record["ts"]
        return f"{row['date'].replace('-', '/')} {row['time']}.925\t\x1b[34mINFO\x1b[0m\thandled\t{json.dumps(record)}"

    assert_is_the_clickstream(study(tmp_path, [console(fields(*visit)) for visit in VISITS]))


def test_a_plus_in_a_path_is_a_space_unless_a_page_has_the_plus(tmp_path):
    known = site(tmp_path, {"/": None, "/my%20page": "/", "/c++": "/"})
    assert views(study(tmp_path, [line("/my+page"), line("/c++")], site=known)) == {"/my%20page": 1, "/c++": 1}

"""Which captures of a recording count, and which page is its home page."""

import gzip
from itertools import count
from zipfile import ZIP_DEFLATED, ZipFile

import pytest

from cala_core.errors import CalaError
from indexer.pipeline import index
from indexer.workspace.export import export
from tests.indexer.live_site import found, page, paths

BASE = "https://site.test"
_ids = count()


def record(kind, path, block, day=1, **fields):
    fields = {"Record_ID": f"<urn:x:{next(_ids)}>", "Date": f"2026-01-{day:02}T00:00:00Z", **fields}
    url = BASE + path if path.startswith("/") else path
    head = f"WARC/1.1\r\nWARC-Type: {kind}\r\nWARC-Target-URI: {url}\r\nContent-Length: {len(block)}\r\n"
    head += "".join(f"WARC-{name.replace('_', '-')}: {value}\r\n" for name, value in fields.items())
    return f"{head}\r\n{block}\r\n\r\n".encode()


def answer(path, body="", status=200, header="Server: test", kind="response", **fields):
    return record(kind, path, f"HTTP/1.1 {status} X\r\nContent-Type: text/html\r\n{header}\r\n\r\n{body}", **fields)


def request(method, path, **fields):
    return record("request", path, f"{method} {path} HTTP/1.1\r\nHost: site.test\r\n\r\n", **fields)


HOME, ASH = answer("/", page("Home", "/a", "/b")), answer("/a", page("Ash"), Payload_Digest="sha1:ASH")


@pytest.fixture
def read(tmp_path, data):
    def run(*records):
        (tmp_path / "site.warc").write_bytes(b"".join(records))
        return index(tmp_path / "site.warc", data=data)[0]

    return run


@pytest.mark.parametrize(
    "later",
    [
        answer("/a", status=410),
        answer("http://site.test/a", status=410, day=2),
        answer("/a", status=404) + answer("/a", status=503),
        answer("/a", status=301, header="Location: /"),
        answer("/a", header="Refresh: 0; url=/"),
        answer("/a", page("Page not found")),
        answer("/a", status=404, kind="revisit"),
        answer("/a", kind="revisit", header="X-Robots-Tag: noindex", Payload_Digest="sha1:ASH"),
    ],
    ids=["410", "410 by http", "404, 503", "redirect", "refresh", "soft 404", "revisit", "noindex"],
)
def test_a_page_goes_when_a_later_capture_says_so(read, data, later):
    read(HOME, ASH, later)
    assert found(data, "ash") == []


@pytest.mark.parametrize(
    "later",
    [
        answer("/a", "Busy", 503),
        answer("/a", status=304),
        answer("/a"),
        answer("/a", page("Elm")[:40], header="Content-Length: 500"),
        answer("/a?utm_source=x", status=301, header="Location: /a"),
        request("HEAD", "/a") + answer("/a", status=404),
        answer("/a", status=404) + request("HEAD", "/a"),
        request("POST", "/a", Record_ID="<q>") + HOME + answer("/a", page("Thanks"), Concurrent_To="<q>"),
        answer("/a", page("Thanks"), Record_ID="<r>") + HOME + request("POST", "/a", Concurrent_To="<r>"),
        request("GET", "/a") + answer("/a", page("Thanks")) + request("POST", "/a"),
        answer("/a", status=410) + answer("/a", kind="revisit", Payload_Digest="sha1:ASH"),
    ],
    ids=["503", "304", "empty", "cut", "itself", "HEAD before", "HEAD after", "POST", "POST after", "unnamed", "back"],
)
def test_a_page_stays_when_later_captures_tell_nothing_against_it(read, data, later):
    read(HOME, ASH, later)
    assert found(data, "ash") == ["/a"]


@pytest.mark.parametrize("later", [{"status": 403}, {"body": page("Just a moment...")}])
def test_a_later_recording_that_was_blocked_replaces_nothing(read, data, later):
    names = [f"/p{number}" for number in range(6)]
    good = [answer("/", page("Home", *names)), *(answer(name, page(f"Ash {name}")) for name in names)]
    read(*good, *(answer(name, day=2, **later) for name in names))
    assert (len(found(data, "about ash")), found(data, "moment")) == (6, [])


def test_the_last_capture_is_the_latest_whatever_the_order_of_the_files(tmp_path, data):
    (tmp_path / "new.warc").write_bytes(HOME + answer("/a", status=410, day=2) + answer("/b", page("Birch"), day=2))
    (tmp_path / "old.warc").write_bytes(HOME + ASH + answer("/b", status=404))
    index(tmp_path / "new.warc", tmp_path / "old.warc", data=data)
    assert paths(data) == ["/", "/b"]


@pytest.mark.parametrize(
    "again", [answer("/a", status=304), request("HEAD", "/a") + answer("/a"), answer("/a", kind="revisit")]
)
def test_a_recording_that_did_not_fetch_a_page_again_keeps_its_copy(read, data, again):
    read(HOME, ASH)
    report = read(HOME, again)
    assert (found(data, "ash"), report.failed) == (["/a"], {})


def test_a_wacz_is_read_and_a_cut_one_refused(tmp_path, data):
    with ZipFile(path := tmp_path / "site.wacz", "w") as archive:
        archive.writestr("datapackage.json", "{}")
        archive.writestr("archive/1.warc.gz", gzip.compress(HOME) + gzip.compress(ASH))
        archive.writestr("archive/2.warc", answer("/b", page("Birch")), ZIP_DEFLATED)
    index(path, data=data)
    assert paths(data) == ["/", "/a", "/b"]
    path.write_bytes(path.read_bytes()[:-30])
    with pytest.raises(CalaError, match="truncated"):
        index(path, data=data)


def leaves(*links, folder="/"):
    return [answer(f"{folder}{name}", page(name.title(), *links)) for name in ("oak", "elm", "fir")]


@pytest.mark.parametrize(
    ("records", "home"),
    [
        ([answer("/x", page("Page not found")), ASH, HOME], "/"),
        ([ASH, answer("/index.html", page("Home"))], "/index.html"),
        ([ASH, answer("/", status=302, header="Location: /en/start"), answer("/en/start", page("Home"))], "/en/start"),
        ([*leaves(folder="/docs/"), answer("/docs/", page("Home"))], "/docs/"),
        ([*leaves("/main", "/oak"), answer("/main", page("Home", "/oak"))], "/main"),
        (
            [answer("/404.html", page("404 Not Found", "/oak")), answer("/main", page("Home", "/oak")), *leaves()],
            "/main",
        ),
        ([answer("https://consent.test/ask", page("Cookies")), HOME, ASH], "/"),
        ([ASH, *leaves(folder="https://video.test/embed/")], "/a"),
    ],
    ids=["not found", "index file", "redirect", "folder", "logo", "error page", "consent", "embeds"],
)
def test_the_home_page_is_the_sites_own_wherever_it_was_recorded(read, data, records, home):
    read(*records)
    assert next(export(data)).url == BASE + home
    assert found(data, "page not found") == []


def test_further_hosts_are_read_from_one_file_or_several(tmp_path, data):
    lab, art = "https://lab.site.test/", "https://art.site.test/"
    first, second = tmp_path / "1.warc", tmp_path / "2.warc"
    foreign = answer("https://other.test/", page("Other"))
    first.write_bytes(answer("/", page("Home", lab, art)) + answer(lab, page("Lab")) + foreign)
    second.write_bytes(answer(art, page("Art")))
    [report] = index(first, data=data)
    assert report.notes == ["Related hosts were left out: lab.site.test. To take them in, add --hosts 'lab.site.test'"]
    index(first, second, data=data, hosts="*.site.test")
    assert {(one.site, one.url) for one in export(data)} == {("site.test/", url) for url in (f"{BASE}/", lab, art)}

"""Folders and WARC files."""

import gzip
import io
import lzma
import os
import random

import pytest
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from cala_core.errors import CalaError
from indexer.pipeline import index
from indexer.sources.warc.captures import last_captures
from indexer.workspace.export import export
from tests.indexer.live_site import found, page, paths, pdf

BASE = "https://site.test"


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def record(url, body="", status="200 OK", zipped=False, **headers):
    out, payload = io.BytesIO(), body if isinstance(body, bytes) else body.encode()
    fields = [(name.replace("_", "-"), value) for name, value in {"Content_Type": "text/html", **headers}.items()]
    writer, http = WARCWriter(out, gzip=zipped), StatusAndHeaders(status, fields, protocol="HTTP/1.1")
    writer.write_record(
        writer.create_warc_record(url, "response", io.BytesIO(payload), len(payload), http_headers=http)
    )
    return out.getvalue()


def test_a_folder_is_read_as_a_static_host_would_serve_it(tmp_path, data):
    files = {
        "about.html": page("About"),
        "index.html": page("Home", "guide/index.html", "café & tea 100%25.HTM", "terms.pdf"),
        "guide/index.html": page("Guide", "../"),
        "café & tea 100%.HTM": page("Tea"),
        "terms.pdf": pdf("Binding conditions"),
        "unlinked.pdf": pdf("Salaries"),
        ".git/x.html": page("Hidden"),
        "404.html": page("Lost"),
        "style.css": "p {}",
    }
    index(write(tmp_path / "out", files), data=data, base_url=BASE + "/book")
    tea = "/book/caf%C3%A9%20&%20tea%20100%25.HTM"
    assert paths(data) == ["/book/", "/book/about.html", tea, "/book/guide/", "/book/terms.pdf"]
    assert next(export(data)).links == [BASE + "/book/guide/", BASE + tea, BASE + "/book/terms.pdf"]
    assert found(data, "binding") == ["/book/terms.pdf"]


def test_links_may_leave_out_dot_html(tmp_path, data):
    files = {"index.html": page("Home", "/a"), "a.html": page("A", "/a/b/"), "a/b.html": page("B")}
    index(write(tmp_path / "out", files), data=data, base_url=BASE)
    assert [exported.links for exported in export(data)] == [[BASE + "/a.html"], [BASE + "/a/b.html"], []]


def test_symbolic_links_are_followed_only_within_the_folder(tmp_path, data):
    write(tmp_path, {"secret/index.html": page("Secret"), "out/index.html": page("Home"), "out/v2/a.html": page("A")})
    links = {"leak": "../secret", "leak.html": "../secret/index.html", "latest": "v2", "v2/up": "..", "self": "self"}
    for name, target in links.items():
        (tmp_path / "out" / name).symlink_to(target)
    os.mkfifo(tmp_path / "out" / "pipe.html")
    [report] = index(tmp_path / "out", data=data)
    assert paths(data) == ["/", "/latest/a.html", "/v2/a.html"]
    assert report.skipped == {"symbolic link out of the folder": 2}


def test_a_rebuilt_folder_costs_only_what_changed(tmp_path, data):
    files = {"index.html": page("Home", "a.html", "b.html"), "a.html": page("Apple"), "b.html": page("Birch")}
    folder = write(tmp_path / "out", files)
    index(folder, data=data)
    assert not index(write(folder, files), data=data)[0].published
    (folder / "b.html").unlink()
    times = (folder / "a.html").stat()
    write(folder, {"a.html": page("Acorn")})
    os.utime(folder / "a.html", ns=(times.st_atime_ns, times.st_mtime_ns))  # as a reproducible build does
    [report] = index(folder, data=data)
    assert (report.extracted, report.unchanged, report.removed, found(data, "acorn")) == (1, 1, 1, ["/a.html"])


def test_start_names_the_home_page_and_one_folder_does_not_replace_another(tmp_path, data):
    first = write(tmp_path / "one" / "html", {"a.html": page("A"), "en/main.html": page("Main", "../a.html")})
    index(first, data=data, start="/en/main.html")
    assert next(export(data)).url == "http://html.localhost/en/main.html"
    with pytest.raises(CalaError, match=r"holds no page none\.html"):
        index(first, data=data, start="none.html")
    with pytest.raises(CalaError, match="give this folder a --base-url"):
        index(write(tmp_path / "two" / "html", {"index.html": page("Other")}), data=data)


def test_a_half_built_folder_leaves_the_index_as_it_was(tmp_path, data):
    folder = write(tmp_path / "out", {f"{name}.html": page(name) for name in ("index", *"abcd")})
    index(folder, data=data)
    for file in folder.glob("?.html"):
        file.unlink()
    with pytest.raises(CalaError, match="now shows 1 of the 5 pages"):
        index(folder, data=data)
    assert len(paths(data)) == 5


def test_a_page_that_failed_while_it_was_recorded_keeps_its_last_good_copy(tmp_path, data):
    for status in ("200 OK", "503 Busy"):
        (tmp_path / "site.warc").write_bytes(
            record(BASE, page("Home", "/a")) + record(BASE + "/a", page("Ash"), status)
        )
        [report] = index(tmp_path / "site.warc", data=data)
    assert (found(data, "ash"), report.failed) == (["/a"], {BASE + "/a": "status 503"})


@pytest.mark.parametrize("compress", [bytes, gzip.compress, lzma.compress])
def test_a_warc_is_read_whole_on_its_first_pages_host(tmp_path, data, compress):
    records = [
        record(BASE + "/robots.txt", status="404 Not Found"),
        record(BASE + "/en/home", page("Home", "/old", "/b", "/gone")),
        record("https://other.test/", page("Other")),
        record(BASE + "/old", status="301 Moved", Location="/a"),
        record(BASE + "/a", page("Earlier")),
        record(BASE + "/a", gzip.compress(page("Apple").encode()), Content_Encoding="gzip"),
        record(BASE + "/b", page("Birch"), X_Robots_Tag="noindex"),
        record(BASE + "/gone", status="404 Not Found"),
    ]
    (tmp_path / "site.warc").write_bytes(compress(b"".join(records)))
    for _run in range(2):
        [report] = index(tmp_path / "site.warc", data=data)
        pages = [(exported.title, exported.aliases, exported.indexed) for exported in export(data)]
        assert pages == [("Home", (), True), ("Apple", (BASE + "/old",), True), ("Birch", (), False)]
        assert report.broken == {BASE + "/gone": [BASE + "/en/home"]}
    assert not report.published


def test_a_capture_with_campaign_tags_is_an_alias_without_its_session_id(tmp_path, data):
    urls = (BASE, BASE + "/a?utm_source=x&id=1&PHPSESSID=secret", BASE + "/a?id=1")
    (tmp_path / "site.warc").write_bytes(b"".join(map(record, urls, map(page, ("Home", "A", "A")))))
    index(tmp_path / "site.warc", data=data)
    assert [exported.aliases for exported in export(data)] == [(), (BASE + "/a?utm_source=x&id=1",)]


def test_the_parts_of_a_warc_make_one_site(tmp_path, data):
    write(tmp_path, {"1.warc": record(BASE + "/a", page("A")), "2.warc": record(BASE + "/", page("Home", "/a"))})
    index(tmp_path / "1.warc", tmp_path / "2.warc", data=data, start="/", base_url="https://public.test/x/")
    assert [exported.url for exported in export(data)] == ["https://public.test/x/", "https://public.test/x/a"]


@pytest.mark.parametrize("zipped", [False, True])
def test_a_warc_cut_anywhere_but_between_records_is_refused(tmp_path, zipped, capsys):
    first, second = (record(f"{BASE}/{name}", page(name), zipped=zipped) for name in "ab")
    whole, path = first + second, tmp_path / "cut.warc"
    for size in set(range(8, len(whole))) - {len(first)}:
        path.write_bytes(whole[:size])
        with pytest.raises(CalaError, match=r"truncated|not a WARC"):
            last_captures([path])
    assert not capsys.readouterr().err


def test_a_damaged_warc_is_read_or_refused_in_a_sentence(tmp_path):
    whole, path, rng, outcomes = record(BASE, page("A")) * 3, tmp_path / "x.warc", random.Random(3), set()
    for _ in range(400):
        at = rng.randrange(len(whole))
        path.write_bytes(whole[:at] + rng.randbytes(rng.randrange(4)) + whole[at + rng.randrange(9) :])
        try:
            outcomes.add(len(last_captures([path])) <= 3)
        except CalaError:
            outcomes.add("refused")
    assert outcomes == {True, "refused"}

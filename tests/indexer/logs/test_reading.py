import bz2
import gzip
import lzma
import random
import tarfile

import msgspec
import pytest

from cala_core.errors import CalaError
from indexer.logs import pieces, reading
from indexer.logs.files import TooLarge, zstd
from tests.indexer.logs.logs import BROWSER, GOOGLE, figures, line, study, study_files, write

LINES = [
    text
    for visitor in range(20)
    for text in (
        line("/a", visitor, GOOGLE, f"192.0.2.{visitor}"),
        line("/site.css", visitor, "/a", f"192.0.2.{visitor}"),
        line(f"/a/{visitor % 3}", visitor + 25, "/a", f"192.0.2.{visitor}"),
    )
]
TEXT = "".join(f"{text}\n" for text in LINES).encode()


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    report = study(tmp_path_factory.mktemp("clean"), LINES)
    assert (report.lines, report.sessions, report.search_sessions_continued) == (60, 20, 20)
    return figures(report)


@pytest.mark.parametrize(
    "content",
    [
        *(compress(TEXT) for compress in (gzip.compress, bz2.compress, lzma.compress, zstd.compress)),
        gzip.compress(TEXT[:999]) + gzip.compress(TEXT[999:]),
        b"\xef\xbb\xbf" + TEXT.replace(b"\n", b"\r\n"),
        TEXT.replace(b"\n", b"\r\n", 7),
        TEXT.replace(b"\n", b"\n\n \n").rstrip(),
        b"\0" * 5000 + TEXT,
    ],
    ids=["gzip", "bzip2", "xz", "zstd", "two members", "Windows", "mixed ends", "blank lines", "truncated in place"],
)
def test_a_log_reads_the_same_however_it_was_saved(tmp_path, clean, content):
    path = tmp_path / "it's [1]*=.gz"
    path.write_bytes(content)
    assert figures(study_files(path)) == clean


def test_a_compressed_log_passes_through_in_blocks(tmp_path, clean, monkeypatch):
    monkeypatch.setattr(pieces, "CHUNK", 1000)
    monkeypatch.setattr(reading, "_MOST_COPIED", 3000)
    (tmp_path / "log.gz").write_bytes(gzip.compress(TEXT))
    assert figures(study_files(tmp_path / "log.gz")) == clean


def test_several_servers_give_the_same_as_one_sorted_log(tmp_path, clean):
    shuffled = random.Random(1).sample(LINES, len(LINES))
    for server, lines in (("one", shuffled[:25]), ("two", shuffled[25:]), ("idle", [])):
        (tmp_path / server).mkdir()
        write(tmp_path / server / "access.log", lines)
    assert figures(study_files(tmp_path)) == figures(study_files(tmp_path / "*" / "*.log")) == clean


@pytest.mark.parametrize(("first", "second"), [(LINES, LINES), (LINES[:10], LINES), (LINES[20:], LINES[:35])])
def test_lines_that_two_files_share_count_once(tmp_path, clean, first, second):
    (tmp_path / "log.1.gz").write_bytes(gzip.compress("\r\n".join(second).encode()))
    report = study_files(write(tmp_path / "log.1", first), tmp_path / "log.1.gz")
    assert figures(report) == clean
    assert f"{len(first) + len(second) - len(LINES)} lines of" in report.notes[0]


def test_a_file_named_twice_counts_once(tmp_path, clean):
    path = write(tmp_path / "log", LINES)
    assert figures(study_files(path, path)) == clean


def test_a_line_that_two_servers_happen_to_share_counts_twice(tmp_path):
    files = write(tmp_path / "one", [LINES[0], LINES[4]]), write(tmp_path / "two", [LINES[3], LINES[4]])
    assert study_files(*files).requests == 4


def test_lines_that_do_not_parse_are_counted_and_shown_masked(tmp_path):
    broken = [line("/a?mail=ann@example.org")[:-9], "Starting the server \x1b[31m", line("/a").replace("Jun", "Xyz")]
    path = write(tmp_path / "log", broken[:1] + LINES + broken[1:])
    path.write_bytes(path.read_bytes() + b"caf\xe9 au lait\n" + b"x" * 300_000 + b"\n")
    report = study_files(path)
    assert (report.lines, report.requests, report.skipped) == (65, 60, 5)
    shown = [entry.text for entry in report.skipped_lines]
    assert '… - … [09/Jun/2026:23:50:00 +0000] "GET /a…" 200 512 "-" "…' in shown
    assert "Starting the server  [31m" in shown
    assert "A line too long to read" in shown


@pytest.mark.parametrize("pack", [bytes, gzip.compress], ids=["plain", "gzip"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
def test_a_log_as_windows_saves_it_reads_the_same(tmp_path, clean, encoding, pack):
    (tmp_path / "log").write_bytes(pack(("\ufeff" + TEXT.decode().replace("\n", "\r\n")).encode(encoding)))
    report = study_files(tmp_path / "log")
    assert figures(report) == clean
    assert not any("UTF-8" in note for note in report.notes)


@pytest.mark.parametrize("ending", [b"", b"\n"])
def test_a_last_line_of_any_length_is_counted(tmp_path, ending):
    (tmp_path / "log").write_bytes(TEXT + b"x" * 17_000_000 + ending)
    report = study_files(tmp_path / "log")
    assert (report.requests, report.skipped) == (len(LINES), 1)


def test_a_line_with_a_byte_that_is_not_utf8_counts(tmp_path, clean):
    content = TEXT.replace(b"X11", "Andr\xe9's".encode("latin-1"))
    (tmp_path / "log").write_bytes(content)
    (tmp_path / "twin.gz").write_bytes(gzip.compress(content))
    report = study_files(tmp_path / "log", tmp_path / "twin.gz")
    assert figures(report) == clean
    assert any("are not UTF-8" in note for note in report.notes)


@pytest.mark.parametrize("odd", [b"\xe9", b"x" * 20_000_000, b"\xff" * 2_200_000], ids=["byte", "line", "both"])
def test_what_stops_reading_in_place_far_into_a_file_costs_one_line(tmp_path, odd):
    (tmp_path / "log").write_bytes(TEXT * 200 + odd + b"\n" + TEXT)
    report = study_files(tmp_path / "log")
    assert (report.requests, report.skipped) == (201 * len(LINES), 1)


def test_a_log_that_was_emptied_under_its_server_is_read_past_the_zeros(tmp_path):
    (tmp_path / "log").write_bytes(bytes(6_000_000) + TEXT)
    assert study_files(tmp_path / "log").requests == len(LINES)


def test_what_a_server_says_before_its_first_request_is_skipped(tmp_path):
    report = study(tmp_path, [f"worker {number} is starting" for number in range(250)] + LINES)
    assert (report.requests, report.skipped) == (60, 250)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"name,price\nkettle,20\n", "not an access log.*name,price"),
        (b'{"name": "kettle"}\n', "not an access log"),
        (random.Random(0).randbytes(5000), "not an access log"),
        (b"#Fields: date time s-ip\n", "no request and no status"),
        (TEXT.decode().encode("utf-16-le"), "byte-order mark"),
        (gzip.compress(tarfile.TarInfo("access.log").tobuf() + TEXT), "unpack it"),
        (b"", "no requests"),
        (gzip.compress(TEXT)[:-40], "damaged or cut short"),
        (zstd.compress(TEXT)[:-40], "damaged or cut short"),
    ],
    ids=["CSV", "JSON", "binary", "too few fields", "bare UTF-16", "tar", "empty", "cut gzip", "cut zstd"],
)
def test_a_file_that_is_no_log_is_refused_by_name(tmp_path, content, message):
    (tmp_path / "given").write_bytes(content)
    with pytest.raises(CalaError, match=message) as refusal:
        study_files(tmp_path / "given")
    assert "given" in str(refusal.value)


def test_among_logs_another_file_is_named_and_left_out(tmp_path, clean):
    write(tmp_path / "access.log", LINES)
    write(tmp_path / "error.log", ["2026/06/09 20:00:05 [error] 31#31: *1 open() failed, client: 192.0.2.1"])
    report = study_files(tmp_path)
    assert figures(report) == clean
    assert "error.log" in report.notes[0]


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(CalaError, match=r"no file .*\*\.log"):
        study_files(tmp_path / "*.log")


def test_the_size_limit_applies_after_decompression(tmp_path):
    (tmp_path / "log.gz").write_bytes(gzip.compress(TEXT * 200))
    with pytest.raises(TooLarge, match="1 MB once decompressed"):
        study_files(tmp_path / "log.gz", limit_mb=1)


def test_nothing_is_left_in_the_scratch_folder(tmp_path, monkeypatch):
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(scratch))
    (tmp_path / "log.gz").write_bytes(gzip.compress(TEXT))
    report = study_files(tmp_path / "log.gz")
    assert list(scratch.iterdir()) == []
    assert not any(secret.encode() in msgspec.json.encode(report) for secret in ("192.0.2.", BROWSER[:11]))

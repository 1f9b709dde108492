"""Compressed, mislabelled and encrypted bodies are read or reported, whether crawled or recorded."""

import gzip
import io
import random
import sys
import zlib

import brotli
import pytest
from pypdf import PdfWriter

from indexer.pipeline import index
from indexer.sources.http.decompression import Undecodable, decompress
from tests.indexer.live_site import Reply, found, page, paths, pdf, word
from tests.indexer.sources.test_files import BASE, record

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

HTML = page("Otter", text=" ".join(map(word, range(300))) + " finis").encode()
NOISE = random.Random(1).randbytes(3000)
COMPRESSORS = {"gzip": gzip.compress, "deflate": zlib.compress, "br": brotli.compress, "zstd": zstd.compress}


@pytest.fixture(params=["crawled", "recorded"])
def failures(request, serve, tmp_path, data):
    """Indexes a site whose page `/a` has the given body, and returns the reasons for what failed."""

    def run(body, coding="", content_type="text/html"):
        headers = {"Content-Encoding": coding} if coding else {}
        if request.param == "crawled":
            source = serve({"/": page("Home", "/a"), "/a": Reply(body, 200, headers, content_type)}).url
        else:
            answer = record(BASE + "/a", body, Content_Type=content_type, **headers)
            (source := tmp_path / "site.warc").write_bytes(record(BASE, page("Home", "/a")) + answer)
        return list(index(source, data=data)[0].failed.values())

    return run


@pytest.mark.parametrize(
    ("coding", "body"),
    [
        ("br", brotli.compress(HTML)),
        ("zstd", zstd.compress(HTML[:500]) + zstd.compress(HTML[500:])),
        ("gzip, BR", brotli.compress(gzip.compress(HTML))),
        ("x-gzip", gzip.compress(HTML[:500]) + gzip.compress(HTML[500:]) + b"\n"),
        ("deflate", zlib.compress(HTML, wbits=-15)),
        ("br", HTML),
        ("UTF-8", HTML),
        ("", b"\0" + HTML),
    ],
    ids=["br", "zstd", "layers", "members", "raw deflate", "decoded already", "no coding", "stray byte"],
)
def test_a_body_is_decoded(failures, data, coding, body):
    assert (failures(body, coding), found(data, "finis")) == ([], ["/a"])


@pytest.mark.parametrize(
    ("coding", "body", "reason"),
    [
        *((name, compress(HTML)[:-40], f"{name} body cut short") for name, compress in COMPRESSORS.items()),
        ("gzip", NOISE, "damaged gzip body"),
        ("compress", NOISE, "unknown content encoding 'compress'"),
        ("", gzip.compress(HTML), "it is said to be HTML, but is not text"),
    ],
    ids=[*COMPRESSORS, "damaged", "unknown", "undeclared"],
)
def test_a_body_that_cannot_be_decoded_is_reported(failures, data, coding, body, reason):
    assert (failures(body, coding), paths(data)) == ([reason], ["/"])


def test_a_binary_without_a_type_is_reported_even_if_it_has_no_zero_byte(failures, data):
    assert failures(NOISE.replace(b"\0", b""), content_type="") == ["it has no content type, and is not text"]
    assert paths(data) == ["/"]


def test_a_pdf_that_is_said_to_be_html_is_read_as_a_pdf(failures, data):
    assert (failures(pdf("Badger")), found(data, "badger"), found(data, "endobj")) == ([], ["/a"], [])


@pytest.mark.parametrize("coding", COMPRESSORS)
def test_every_coding_is_held_to_the_size_limit(monkeypatch, coding):
    monkeypatch.setattr("indexer.sources.http.decompression.MAX_BYTES", 1000)
    assert decompress(COMPRESSORS[coding](bytes(1000)), coding) == bytes(1000)
    with pytest.raises(Undecodable, match="larger than"):
        decompress(COMPRESSORS[coding](bytes(100_000)), coding)


def encrypted(password, algorithm):
    writer, out = PdfWriter(clone_from=io.BytesIO(pdf("Badger"))), io.BytesIO()
    writer.encrypt(password, "owner", algorithm=algorithm)
    writer.write(out)
    return out.getvalue()


@pytest.mark.parametrize("algorithm", ["AES-128", "AES-256"])
def test_an_encrypted_pdf_is_read_if_it_opens_without_a_password(serve, data, algorithm):
    files = {"/open.pdf": encrypted("", algorithm), "/locked.pdf": encrypted("secret", algorithm)}
    site = serve({path: Reply(body, content_type="application/pdf") for path, body in files.items()})
    site.routes["/"] = page("Home", *files)
    [report] = index(site.url, data=data)
    assert (found(data, "badger"), list(report.failed)) == (["/open.pdf"], [site.origin + "/locked.pdf"])

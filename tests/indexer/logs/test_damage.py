"""Whatever happens to some of a log's lines, the others are read, all are accounted for, and no visitor shows."""

import random
import re
from itertools import islice

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.visitors import WRITERS, Habits, visits
from indexer.logs.formats.recognition import recognise
from indexer.logs.masking import masked
from tests.indexer.logs.logs import line, site, study_files

DEBRIS = [
    b'"',
    b"\\",
    b"'",
    b" ",
    b"\t",
    b"[",
    b"]",
    b"{",
    b"%",
    b"%ff",
    b"\0",
    b"\xff",
    b"\xc3",
    b"$x",
    b"9" * 30,
    b"\x1b",
]


def damage(text, rng):
    start, end = sorted(rng.randrange(1, len(text)) for _ in range(2))
    return rng.choice(
        [
            text[:start],
            text[start:],
            text[:start] + text[end:],
            text[:start] + text,
            text[:start] + rng.choice(DEBRIS) + text[start:],
            text[:start] + rng.choice(DEBRIS) + text[start + 1 :],
            b"x" + rng.randbytes(end).replace(b"\n", b"").replace(b"\r", b""),
        ]
    )


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("format", WRITERS)
def test_damaged_lines_cost_only_themselves(tmp_path, format, seed):
    rng, known = random.Random(seed), site(tmp_path)
    requests = list(islice(visits(known.hierarchy, known.link_graph, Habits(), seed), 600))
    lines = [text.rstrip().encode() for text in WRITERS[format](requests, "www.example.org")]
    header, lines = lines[:-600], lines[-600:]
    hit = set(rng.sample(range(600), 150))
    intact = [text for number, text in enumerate(lines) if number not in hit]
    mixed = [damage(text, rng) if number in hit else text for number, text in enumerate(lines)]
    for name, content in (("intact", intact), ("mixed", mixed)):
        (tmp_path / name).write_bytes(b"\n".join(header + content) + b"\n")

    expected, report = (study_files(tmp_path / name, site=known) for name in ("intact", "mixed"))

    assert report.lines == report.requests + report.skipped == 600
    assert 0 < report.skipped <= len(hit)
    assert report.requests == report.page_views + sum(report.left_out.values())
    assert expected.page_views <= report.page_views <= expected.page_views + len(hit)
    assert not re.findall(rb".{0,60}(?:198\.18\.0|Mozilla|WebKit|Chrome/).{0,20}", msgspec.json.encode(report))


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.randoms(use_true_random=True), st.text(max_size=40))
def test_recognition_never_fails(rng, noise):
    lines = [damage(line("/a").encode(), rng).decode(errors="replace") + noise * rng.randrange(2) for _ in range(3)]
    assert all(layout.fields.time and layout.fields.request for layout in recognise(lines))


@settings(derandomize=True, deadline=None)
@given(st.ip_addresses(), st.integers(0, 170), st.integers(0, 170))
def test_no_part_of_a_line_shows_its_address_or_agent(address, start, length):
    shown = masked(line("/a", address=str(address))[start : start + length + len(str(address))])
    assert len(str(address)) < 4 or str(address) not in shown
    assert not any(piece in shown for piece in ("Mozilla/", "Firefox/", "X11;", "rv:140", "Gecko/"))

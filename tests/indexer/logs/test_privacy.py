"""What tells of a person, or is a secret, reaches no report."""

import msgspec
import pytest

from cala_cli.study_summary import summary
from cala_core.study.tables import csv_tables
from indexer.logs.saved import delete_study, load_study, save_study
from tests.indexer.logs.logs import GOOGLE, TREE, figures, line, site, study, views
from webui.views.study_report import standalone_report

HEX = "9f86d081884c7d659a2feaa0c55ad015"
# Each address, and a part of it that must not be shown.
PRIVATE = {
    "/unsubscribe/annlee@example.org/yes": "annlee",
    "/annlee%40example.org/list/1": "annlee",
    "/go?to=annlee%2Bnews%2540example.org": "annlee",
    "/go?annlee@example.org": "annlee",
    f"/reset/{HEX}": HEX[:8],
    f"/x?id={HEX}": HEX[:8],
    "/order/123e4567-e89b-12d3-a456-426614174000/": "e89b",
    "/in/eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiJhbm4ifQ.dBjftJeZ4CVPmB92K27uhbUJU1p1r_wW1g": "dBjft",
    "/in/YW5ubGVlQGV4YW1wbGUub3Jn": "YW5ub",
    "/in/q8Zt3Kx/Vb7mN2pL+w/Rr5Yc1A==": "q8Zt3",
    "/reset/MQ/c3xk2p-9d41": "c3xk2p",
    "/back?code=Zq7wXy": "Zq7wXy",
    "/call/+44-20-7946-0958": "7946",
    "/pay?id=4111%201111%201111%209876": "9876",
}
ORDINARY = [
    "/blog/2026/06/09/10-ways-to-install-python-3-11",
    "/news/2026-06-09-open-day",
    "/Annual_Report_2024-2025",
    "/dom/getElementsByTagName",
    "/datenschutzgrundverordnung",
    "/help/reset-password",
    "/item?id=48213",
]


def every_form(report):
    tables = b"".join(csv_tables(report).values()).decode()
    return "\n".join((msgspec.json.encode(report).decode(), summary(report), standalone_report(report), tables))


@pytest.mark.parametrize("has_site", [True, False])
@pytest.mark.parametrize(("address", "secret"), PRIVATE.items())
def test_no_form_of_the_report_has_it(tmp_path, address, secret, has_site):
    lines = [line("/a"), line(address, 1, GOOGLE), line("/b", 2, address), line(address, 3, "/b")]
    broken = line(address).replace("Jun", "Xyz")
    report = study(tmp_path, [*lines * 3, broken], site=site(tmp_path) if has_site else None)
    assert report.page_views == 12
    assert secret not in every_form(report)


@pytest.mark.parametrize("has_site", [True, False])
@pytest.mark.parametrize("address", ORDINARY)
def test_an_ordinary_address_stays_readable(tmp_path, address, has_site):
    assert views(study(tmp_path, [line(address)], site=site(tmp_path) if has_site else None)) == {address: 1}


def test_pages_of_the_hierarchy_keep_their_addresses_and_masked_ones_are_added_up(tmp_path):
    lines = [line(f"/commit/{HEX}"), line(f"/reset/{HEX}"), line(f"/reset/{HEX[::-1]}")]
    report = study(tmp_path, lines, site=site(tmp_path, TREE | {f"/commit/{HEX}": "/"}))
    assert views(report) == {f"/commit/{HEX}": 1, "/reset/…": 2}


def test_a_bare_word_of_a_broken_line_is_masked_too(tmp_path):
    report = study(tmp_path, [*[line("/a")] * 9, f"failed {HEX} annlee%40localhost pin=4711 twice"])
    assert [entry.text for entry in report.skipped_lines] == ["failed … … … twice"]


def test_masking_changes_no_figure(tmp_path):
    def visit(first, second):
        return figures(study(tmp_path, [line(f"/p/{first}", 0, GOOGLE), line(f"/p/{second}", 1, f"/p/{first}")]))

    masked, plain = visit(HEX, HEX[::-1]), visit("one", "two")
    assert (masked.moves, masked.search_sessions_continued) == (plain.moves, 1)


def test_one_sites_study_can_be_deleted(tmp_path):
    report = study(tmp_path, [line("/a")])
    for key in ("example.org/", "example.org/blog/"):
        save_study(tmp_path, key, report, {})
    for _ in range(2):
        delete_study(tmp_path, "example.org/")
    assert load_study(tmp_path, "example.org/") is None
    assert load_study(tmp_path, "example.org/blog/").report == report


@pytest.mark.parametrize("has_tree", [True, False])
def test_no_rare_term_shows_in_the_address_of_its_results(tmp_path, has_tree):
    results = [
        "/search/annlee+divorce",
        "/en/search/node/annlee",
        "/search?title=annlee",
        "/suche?q=ann&oq=annlee",
        "/find/annlee",
        "/find?w=annlee",
    ]
    lines = [line(target, minute) for minute, target in enumerate(["/a", *results])]
    report = study(tmp_path, lines, site=site(tmp_path) if has_tree else None, site_search=("/find",))
    assert (report.page_views, "annlee" in msgspec.json.encode(report).decode()) == (7, False)

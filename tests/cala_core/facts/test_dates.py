from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cala_core.facts.written_dates import DateReader
from tests.cala_core.tiny_sites import facts, html

HEADLINES = ["The library opens late on Fridays", "A new bridge crosses the river", "Our choir wins the county cup"]


def dates(pages, **selectors):
    found = facts({"/": html("Home", "Hello")} | pages, **selectors)
    return {path: node.date for path, node in found.items() if node.date}


def published(day):
    return f'<meta property="article:published_time" content="{day}">'


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("en", "Posted on 3rd December 2021 by Ann"),
        ("en", "Dec. 3, 2021, 4:11 p.m."),
        ("en", "3–5 December 2021"),
        ("en", "Fri 3 Dec – Sun 5 Dec 2021"),
        ("en", "2021-12-03T23:10:00Z"),
        ("de", "Freitag, 3. Dezember 2021"),
        ("de", "03.12.21"),
        ("fr", "le 3 décembre 2021"),
        ("es", "3 de diciembre de 2021"),
        ("ru", "3 декабря 2021 г."),
        ("fi", "3. joulukuuta 2021"),
        ("hu", "2021. december 3."),
        ("zh", "发布时间：2021年12月03日"),
        ("ko", "2021. 12. 3."),
    ],
)
def test_a_day_is_read_in_the_sites_language(language, text):
    assert DateReader([language]).read(text)[0].as_date() == date(2021, 12, 3)


@pytest.mark.parametrize("text", ["Version 1.10.12", "10.0.12.21", "Room 3, 2021 Hill Road", "May 2021", "31.02.2021"])
def test_other_numbers_are_no_days(text):
    assert [day for written in DateReader([]).read(text) if (day := written.as_date())] == []


@given(st.text("0123456789 ./-–,MayDec年月²٣", max_size=30))
def test_any_text_can_be_read(text):
    assert all(0 <= written.start < written.end <= len(text) for written in DateReader([]).read(text))


def test_a_post_has_the_day_beside_its_headline_and_its_list_has_none():
    teasers = "".join(f'<p>{n + 1} May 2021</p><p><a href="/{n}">{text}</a></p>' for n, text in enumerate(HEADLINES))
    pages = {f"/{n}": html(t, f"<h1>{t}</h1><p>{n + 1} May 2021</p><p>On {t}.</p>") for n, t in enumerate(HEADLINES)}
    found = dates(pages | {"/news": html("News", f"<h1>News</h1>{teasers}")})
    assert found == {"/0": "2021-05-01", "/1": "2021-05-02", "/2": "2021-05-03"}


@pytest.mark.parametrize(
    "body", ["<p>We open at nine.</p>", "<p>Last updated: 3 May 2021</p>", "<dl><dt>Reviewed<dd>3 May 2021</dl>"]
)
def test_an_evergreen_page_has_none_whatever_its_metadata_says(body):
    assert dates({"/hours": html("Hours", f"<h1>Hours</h1>{body}", published("2021-05-03"))}) == {}


def test_the_day_that_is_shown_beats_one_in_utc():
    page = html("Storm", "<h1>Storm</h1><p>May 3, 2021</p>", published("2021-05-04T02:00:00Z"))
    assert dates({"/storm": page}) == {"/storm": "2021-05-03"}


def test_the_byline_beats_the_day_on_which_a_post_was_moved_to_a_new_system():
    pages = {
        f"/news/{n}": html(title, f"<h1>{title}</h1><p>{n} May 2015</p><p>So it was.</p>", head=published("2024-02-01"))
        for n, title in enumerate(HEADLINES, 1)
    }
    assert dates(pages) == {f"/news/{n}": f"2015-05-0{n}" for n in (1, 2, 3)}


def test_todays_date_in_the_template_dates_no_page():
    assert dates({f"/{n}": html(f"T{n}", f"<p>3 May 2021</p><h1>T{n}</h1><p>Text {n}</p>") for n in range(9)}) == {}


def test_the_template_may_keep_the_day_far_from_the_headline():
    def post(n):
        paragraphs = "".join(f"<p>Part {part} of story {n}.</p>" for part in range(9))
        return html(f"T{n}", f"<h1>T{n}</h1>{paragraphs}<p>Published: {n + 20}/5/2021</p>")

    assert dates({"/0": post(0)}) == {}  # one page shows no template
    listed = html("Home", "<ul>" + "".join(f'<li><a href="/{n}">T{n}</a></li>' for n in range(3)) + "</ul>")
    assert dates({"/": listed} | {f"/{n}": post(n) for n in range(3)}) == {f"/{n}": f"2021-05-2{n}" for n in range(3)}


def test_one_unmistakable_day_tells_the_order_of_day_and_month():
    pages = {f"/{n}": html(f"T{n}", f"<h1>T{n}</h1><p>{day}</p>") for n, day in enumerate(["3/25/2021", "3/5/2021"])}
    assert dates(pages) == {"/0": "2021-03-25", "/1": "2021-03-05"}


def test_an_event_has_the_day_on_which_it_takes_place():
    event = '<script type="application/ld+json">{"@type": "MusicEvent", "startDate": "2031-07-09T19:00+02:00"}</script>'
    pages = {"/gig": html("Gig", "<h1>Gig</h1>", event + published("2031-01-02"))}
    for n in range(3):
        pages[f"/{n}"] = html(f"T{n}", f"<h1>T{n}</h1><p>When</p><p>Sat {n + 4} Jan</p>", published("2030-11-02"))
    assert dates(pages) == {"/gig": "2031-07-09", "/0": "2031-01-04", "/1": "2031-01-05", "/2": "2031-01-06"}


def test_a_url_or_a_time_element_may_state_it():
    pages = {"/2021/05/03/storm": html("Storm", "Wind"), "/2021/05/03/": html("Archive", "Posts")}
    pages["/flood"] = html("Flood", '<h1>Flood</h1><p><time datetime="2021-06-04T10:00">3 days ago</time></p>')
    assert dates(pages) == {"/2021/05/03/storm": "2021-05-03", "/flood": "2021-06-04"}


def test_the_owners_selector_overrules():
    page = html("Grant", '<h1>Grant</h1><p>3 May 2021</p><p>Deadline: <b class="due">9 June 2021</b></p>')
    assert dates({"/grant": page}, date=".due") == {"/grant": "2021-06-09"}

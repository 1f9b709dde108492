"""Archives of figures are crawled to their end. Endless series with figures are cut, and the cut is reported."""

import calendar
import random
import re
from datetime import date, timedelta

import pytest

from indexer.pipeline import index
from tests.indexer.live_site import Reply, page, paths

FIRST = date(2020, 1, 1)
ADDRESSES = {
    "dated": lambda n: f"/days/{FIRST + timedelta(n)}",
    "folders": lambda n: f"/{FIRST + timedelta(n):%Y/%b/%d}/",
    "query": lambda n: f"/day.php?n={n}",
}


def weather(n):
    rng = random.Random(n)
    return f"High {rng.uniform(0, 30):.1f} C</p><p>Rain {rng.uniform(0, 9):.1f} mm"


def day(n, figures, following):
    link = f'<a href="{following}">Next day</a>' if following else ""
    return f"<title>Readings, {FIRST + timedelta(n):%d %B %Y}</title><p>{figures}</p>{link}"


def endless(serve, write):
    """A site with a page for every date, by `write(n)`."""

    def answer(request):
        if not (dated := re.fullmatch(r"/days/([\d-]{10})", request.path)):
            return Reply(status=404)
        n = (date.fromisoformat(dated[1]) - FIRST).days
        return day(n, write(n), ADDRESSES["dated"](n + 1))

    return serve({"/": page("Home", "/days/2020-01-01")}, answer)


@pytest.mark.parametrize(
    ("address", "figures", "days"),
    [
        (ADDRESSES["dated"], weather, 600),
        (ADDRESSES["folders"], weather, 150),
        (ADDRESSES["query"], lambda n: f"Visitors: {n * 5 % 13}", 150),
        (ADDRESSES["dated"], lambda n: f"High tide {n % 12}:{n * 7 % 60:02}", 150),
    ],
    ids=["decimals", "month names", "few small numbers", "times"],
)
def test_daily_pages_whose_only_news_is_figures_are_all_indexed(serve, data, address, figures, days):
    routes = {address(n): day(n, figures(n), n + 1 < days and address(n + 1)) for n in range(days)}
    site = serve({"/": page("Home", address(0)), **routes})
    [report] = index(site.url, data=data)
    assert (paths(data), report.notes) == (sorted(["/", *routes]), [])
    assert len(site.log) < days + 30


def test_figures_are_followed_to_their_end_though_empty_days_go_on_for_ever(serve, data):
    def write(n):
        return f"{weather(n) if n < 200 else 'Rain 0.0 mm'}</p><p>Made in {random.random():.4f} s"

    site = endless(serve, write)
    index(site.url, data=data, max_pages=1000)
    assert ADDRESSES["dated"](199) in paths(data)
    assert len(site.log) < 400


@pytest.mark.parametrize(
    "write",
    [
        lambda n: f"No events. Sunrise {5 + n % 3}:{n % 60:02}",
        lambda n: f"No events in week {(FIRST + timedelta(n)).isocalendar().week}",
        lambda n: f"No events. Made in {random.random():.4f} s",
        lambda n: f"No events on {FIRST + timedelta(n):%B %d, %Y}. Back to {FIRST + timedelta(n - 7):%d.%m.%Y}",
    ],
    ids=["computed", "week", "volatile", "dates"],
)
def test_an_endless_calendar_with_figures_is_cut_and_named(serve, data, write):
    site = endless(serve, write)
    [report] = index(site.url, data=data, max_pages=1000)
    assert len(site.log) < 100
    assert [note.partition(" were left as a trap")[0] for note in report.notes] == ["Links to /days/*"]


def test_the_grids_of_months_are_no_figures_even_where_the_calendar_has_an_end(serve, data):
    def month(n):
        days = calendar.Calendar().itermonthdates(1950 + n // 12, n % 12 + 1)
        return page("Diary", f"/diary?m={n + 1}", text=" ".join(str(each.day) for each in days))

    site = serve({"/": page("Home", "/diary?m=0"), **{f"/diary?m={n}": month(n) for n in range(500)}})
    [report] = index(site.url, data=data)
    assert len(site.log) < 100
    assert report.notes[0].startswith("Links to /diary?* were left")


def test_facets_with_prices_and_counts_still_end(serve, data):
    def shop(request):
        if not (chosen := re.fullmatch(r"/shop\?a=(\d)&b=(\d)&c=(\d)&d=(\d)&e=(\d)", request.path)):
            return Reply(status=404)
        links = (re.sub(rf"{name}=\d", f"{name}={value}", chosen[0]) for name in "abcde" for value in range(6))
        rng = random.Random(request.path)
        text = f"<title>Shop</title><p>{rng.randrange(99)} results from {rng.uniform(1, 99):.2f}</p>"
        return text + "".join(f'<li><a href="{link}">Choose</a>' for link in links)

    site = serve({"/": page("Home", "/shop?a=0&b=0&c=0&d=0&e=0")}, shop)
    index(site.url, data=data, max_pages=2000)
    assert len(site.log) < 900

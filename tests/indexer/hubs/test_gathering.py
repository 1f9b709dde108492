import pytest

from cala_core.errors import CalaError
from cala_core.extract.html import extract
from indexer.hubs.gathering import gather_hubs, without_empty
from indexer.hubs.keywords import Keywords
from indexer.sources.http.fetcher import Fetcher
from tests.indexer.hubs.library import Library, serving


def gather(library, path="/"):
    with serving(library) as origin, Fetcher(origin + path) as fetcher:
        return gather_hubs(fetcher)


def paths(library):
    return {target.partition("?")[0] for _, target in library.requests}


@pytest.mark.parametrize("method", ["get", "post"])
def test_a_hundred_hubs_are_gathered_through_the_form_and_nothing_else(method):
    hubs = gather(library := Library(method))
    assert (len(hubs.pages), hubs.why_lists) == (100, "")
    assert all(any("/book/" in link.url for link in hub.links()) for hub in hubs.pages)
    assert hubs.discarded > 0
    assert paths(library) == {"/robots.txt", "/", "/search"}


def test_redirects_to_the_results_are_followed_within_the_budget():
    hubs = gather(library := Library("post", answer="see other"))
    assert len(hubs.pages) > 40
    assert len(library.requests) <= 150


def test_a_jump_to_the_only_result_is_not_followed():
    hubs = gather(library := Library(answer="jump"))
    assert len(hubs.pages) > 50
    assert "/book/1" not in paths(library)


@pytest.mark.parametrize(
    ("library", "reason"),
    [
        (Library(method=""), "no keyword search form"),
        (Library(answer="nothing"), "gave no pages of results"),
        (Library(answer="the same"), "gave no pages of results"),
        (Library(robots="Disallow: /search"), "robots.txt forbids"),
    ],
)
def test_list_pages_stand_in_for_a_search(library, reason):
    hubs = gather(library)
    assert reason in hubs.why_lists
    assert {f"/shelf/{number}" for number in range(4)} <= paths(library)
    assert ("/search" in paths(library)) == ("results" in reason)
    assert len(library.requests) <= 150


def test_a_missing_start_page_is_an_error():
    with pytest.raises(CalaError, match="/nowhere answers 404"):
        gather(Library(), "/nowhere")


def page(markup):
    return extract("https://example.org/", markup.encode())


def test_a_page_with_outlyingly_few_links_is_empty():
    hubs = [page("".join(f"<a href=/{n}>x</a>" for n in range(count))) for count in [*range(120, 150), 5]]
    assert without_empty(hubs) == hubs[:-1]


def test_keywords_are_the_rarest_words_each_once():
    keywords = Keywords()
    keywords.read(page("<p>this heron and this egret, this 2024 heron, this Crane</p>"), most=2)
    keywords.read(page("<p>this egret, this stork</p>"), most=1)
    assert list(iter(keywords.take, None)) == ["egret", "crane", "stork"]

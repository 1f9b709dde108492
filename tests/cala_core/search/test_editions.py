import pytest

from cala_core.search.indexing.editions import Editions, preference


@pytest.mark.parametrize(
    ("paths", "labels"),
    [
        (["/docs/3.11/a", "/docs/stable/a", "/docs/3.11/b"], ["3.11", "stable", ""]),
        (["/a", "/pt-BR/a", "/a?lang=de"], ["", "pt-BR", "de"]),
        (["/en/v1/", "/de/v2/index.html"], ["en v1", "de v2"]),
        (["/news/page/2/", "/news/page/3/"], ["", ""]),
        ([f"/item/{n}/reviews" for n in range(40)], [""] * 40),
    ],
)
def test_editions_are_read_from_urls(paths, labels):
    urls = [f"https://example.test{path}" for path in paths]
    assert list(map(Editions(urls).label, urls)) == labels


def test_the_current_release_is_preferred_then_the_newest():
    order = ["stable", "3.11", "3.9", "2.7", "dev"]
    assert sorted({*order}, key=lambda label: preference(label, "en", (), ("en",))) == order

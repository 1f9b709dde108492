"""What a page asks of crawlers, in meta tags and in headers."""

import pytest

from indexer.pipeline import index
from indexer.workspace.export import export
from tests.indexer.live_site import Reply, found, page, paths


@pytest.mark.parametrize(
    ("rules", "is_indexed", "is_followed"),
    [
        ("max-image-preview: none", True, True),
        ("index, follow, max-image-preview : none, max-snippet:-1", True, True),
        ("max-image-preview: none noindex", False, True),
        ("noarchive;nofollow", True, False),
        ("unavailable_after: Friday, 25-Jun-2100 15:00:00 GMT, NOINDEX", False, True),
        ("unavailable_after: 2100-06-25T15:00:00+01:00 nofollow", True, False),
        ("otherbot: none", True, True),
        ("max-snippet: 20, none", False, False),
    ],
)
def test_robots_rules_mean_the_same_in_a_meta_tag_and_in_a_header(serve, data, rules, is_indexed, is_followed):
    site = serve(
        {
            "/": page("Home", "/meta", "/header"),
            "/meta": page("Alder", "/m", head=f'<meta name="robots" content="{rules}">'),
            "/header": Reply(page("Birch", "/h"), headers={"X-Robots-Tag": rules}),
        }
    )
    index(site.url, data=data)
    assert found(data, "alder") + found(data, "birch") == (["/meta", "/header"] if is_indexed else [])
    assert {"/m", "/h"} & set(site.requested()) == ({"/m", "/h"} if is_followed else set())


@pytest.mark.parametrize(("path", "word"), [("/", "hazel"), ("/a", "alder")])
def test_a_robots_header_that_comes_or_goes_with_a_304_takes_effect(serve, data, path, word):
    site = serve({"/": Reply(page("Hazel", "/a", "/b")), "/a": Reply(page("Alder")), "/b": page("Birch")})
    index(site.url, data=data)
    site.routes[path].headers = {"X-Robots-Tag": "noindex"}
    index(site.url, data=data)
    assert found(data, word) == []

    site.log.clear()
    index(site.url, data=data)
    assert (found(data, word), site.requested(200)) == ([], [])

    site.routes[path].headers = {}
    index(site.url, data=data)
    assert found(data, word) == [path]


@pytest.mark.parametrize(
    "headers",
    [
        {"Link": '</s.css>; rel=preload; title="a, <b>; rel=canonical", </a>; type="text/html"; REL="Canonical"'},
        {"Refresh": "0; url=/a"},
    ],
)
def test_a_header_that_names_another_page_takes_effect_even_on_a_304(serve, data, headers):
    site = serve({"/": page("Home", "/a", "/b"), "/a": page("Alder"), "/b": Reply(page("Alder", text="Printed."))})
    index(site.url, data=data)
    assert paths(data) == ["/", "/a", "/b"]
    site.routes["/b"].headers = headers
    index(site.url, data=data)
    assert paths(data) == ["/", "/a"]
    assert site.origin + "/b" in list(export(data))[1].aliases

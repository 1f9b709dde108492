from collections import Counter

import pytest

from cala_core.errors import CalaError
from indexer.sources.host_patterns import matching, parse_patterns, related_hosts


@pytest.mark.parametrize(
    ("written", "inside", "outside"),
    [
        ("*.example.org", "https://a.b.example.org:8443/", "https://notexample.org/"),
        ("*.example.org", "https://example.org/", "https://a.example.org.evil.test/"),
        (".Example.org.", "http://a.example.org/", "http://example.com/"),
        ("https://*.example.org/", "http://a.example.org/x", "http://a.example.com/"),
        ("*.example.org:443", "https://a.example.org/", "http://a.example.org/"),
        ("dept-*.example.ac.uk", "https://www.dept-law.example.ac.uk/", "https://law.example.ac.uk/"),
        ("a.example.org, b.example.org", "https://www.b.example.org/", "https://c.b.example.org/"),
        ("bücher.example.org", "https://xn--bcher-kva.example.org/", "https://bucher.example.org/"),
        ("*.localhost:*", "http://a.localhost:8001/", "http://localhost.example.org/"),
        ("http://127.0.0.2:8001", "http://127.0.0.2:8001/", "http://127.0.0.2:8002/"),
        ("127.0.0.1", "http://127.0.0.1:8002/", "http://127.0.0.10/"),
        ("127.0.0.*", "http://127.0.0.3:8002/", "http://127.0.0.example.org/"),
        ("[::1]:81", "http://[::1]:81/", "http://[::1]:82/"),
    ],
)
def test_patterns_in_their_natural_spellings(written, inside, outside):
    patterns = parse_patterns([written])
    assert matching(patterns, inside)
    assert not matching(patterns, outside)


@pytest.mark.parametrize(
    "written", ["*", "*.*", "*:80", "*.com", ".org", "*.co.uk", "*.github.io", "*example.org", "example.*", "10.0.*"]
)
def test_a_pattern_that_takes_in_other_peoples_sites_is_refused(written):
    with pytest.raises(CalaError, match=r"other people's sites|no host's name"):
        parse_patterns([written])


@pytest.mark.parametrize("written", ["example.org/docs", "ftp://example.org", "a.org:70000", "me:secret@a.org", "a..b"])
def test_what_is_no_host_is_refused(written):
    with pytest.raises(CalaError, match="--hosts") as refusal:
        parse_patterns([written])
    assert "secret" not in str(refusal.value)


def test_related_hosts_share_the_registered_domain_and_the_most_linked_come_first():
    linked = {"https://law.uni.ac.uk": 2, "http://art.uni.ac.uk": 9, "https://rival.ac.uk": 30, "http://uni.ac.uk": 5}
    linked["https://it's.uni.ac.uk"] = 4
    assert related_hosts("https://www.uni.ac.uk/", (), Counter(linked)) == [
        "Related hosts were left out: art.uni.ac.uk, law.uni.ac.uk. To take them in, add --hosts '*.uni.ac.uk'"
    ]
    assert related_hosts("https://www.uni.ac.uk/", ("*.uni.ac.uk",), Counter(linked)) == []
    [note] = related_hosts("https://www.uni.ac.uk/", ("art.uni.ac.uk",), Counter(linked))
    assert note.endswith("--hosts 'art.uni.ac.uk,law.uni.ac.uk'")

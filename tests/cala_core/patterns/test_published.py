"""The thesis' algorithm, on its own examples."""

import random

import pytest

from cala_core.patterns.outliers import cantelli_bounds
from cala_core.patterns.published import build_patterns, match, significant, tokenise

MSAS = "http://academic.research.microsoft.com"


def running_example():
    """A hundred hubs with the p-estimators of table 7.2, and as many rare siblings as make `Journal` an outlier."""
    rng = random.Random(7)

    def some(kind, count):
        return [f"{MSAS}/{kind}/{rng.randrange(10**7)}/name-{rng.randrange(10**7)}" for _ in range(count)]

    return [
        [
            *some("Publication", 10 * (hub < 99)),
            *some("Author", 20 * (hub < 99)),
            *some("Journal", 2 * (hub < 89)),
            f"{MSAS}/Detail?entityType=1&searchType=5&id={rng.randrange(10**7)}",
            f"{MSAS}/rare{hub}",
        ]
        for hub in range(100)
    ]


def test_the_running_example_gives_table_7_1():
    patterns = {"".join(pattern) for pattern in build_patterns(running_example())}
    assert patterns - {f"{MSAS}/*"} == {
        f"{MSAS}/Publication/*/*",
        f"{MSAS}/Author/*/*",
        f"{MSAS}/Journal/*/*",
        f"{MSAS}/Detail?entityType=1&searchType=5&id=*",
    }


def test_a_url_never_seen_matches_its_pattern_and_no_other():
    patterns = build_patterns(running_example())
    assert "".join(match(patterns, f"{MSAS}/Author/516258/peter-j-burt")) == f"{MSAS}/Author/*/*"
    assert match(patterns, f"{MSAS}/Author/516258") is None


def test_tokens_and_separators():
    assert tokenise("http://a.org/b?c=1&d#e") == (
        "http",
        "://",
        "a.org",
        "/",
        "b",
        "?",
        "c",
        "=",
        "1",
        "&",
        "d",
        "#",
        "e",
    )


def test_siblings_that_are_equally_rare_all_become_wildcards():
    assert significant(dict.fromkeys("abc", 0.01)) == set()


def test_a_sibling_near_one_or_far_above_the_others_stays():
    assert significant({"a": 0.96, "b": 0.94}) == {"a"}
    assert significant({"a": 0.5} | {str(number): 0.01 for number in range(40)}) == {"a"}


def test_the_lower_bound_of_section_6_3_2():
    lower, _ = cantelli_bounds([130.43 - 25.43, 130.43 + 25.43])
    assert lower == pytest.approx(19.58, abs=0.01)

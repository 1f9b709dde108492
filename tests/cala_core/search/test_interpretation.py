import pytest

from cala_core.search.query.interpretation import Meaning, Term, obscurity
from cala_core.search.text.analysis import words


def of(query, *spoken):
    return obscurity(
        Meaning(query, [Term(word, words(word), {}, 1.0) for word in query.split()], [], [], spoken or ["en"])
    )


@pytest.mark.parametrize(
    ("query", "spoken"),
    [("school holidays 2031", "en"), ("2nd", "en"), ("", "en"), ("votar", "en es"), ("स्कूल", "hi"), ("kool", "et")],
)
def test_everyday_words_are_not_obscure(query, spoken):
    assert of(query, *spoken.split()) == 0


def test_a_query_is_as_obscure_as_its_rarest_word():
    assert 0 < of("school canteen") < of("school eigenvalue") < of("school xlogdump") == of("school open_day") == 1

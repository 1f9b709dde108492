import pytest

from cala_core.search.query.interpretation import Meaning, Term, obscurity
from cala_core.search.text.analysis import words


def of(query):
    return obscurity(Meaning(query, [Term(word, words(word), {}, 1.0) for word in query.split()], [], []), "en")


@pytest.mark.parametrize("query", ["school holidays", "school holidays 2031", ""])
def test_everyday_words_are_not_obscure(query):
    assert of(query) == 0


def test_a_query_is_as_obscure_as_its_rarest_word():
    assert 0 < of("school canteen") < of("school eigenvalue") < of("school xlogdump") == of("school open_day") == 1

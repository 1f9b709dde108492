import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cala_core.model.document import Document, Section
from cala_core.search.indexing.page_fields import analyse
from cala_core.search.query.interpretation import Meaning, Term
from cala_core.search.results.snippets import Highlighter
from cala_core.search.text import languages, names
from cala_core.search.text.analysis import encode, fold, folded_length, identifier_words, words
from cala_core.search.text.languages import function_words

seeded = settings(derandomize=True, deadline=None, max_examples=150)
texts = st.text(st.one_of(st.sampled_from("ab é\n.中й’"), st.characters()), max_size=300)


@seeded
@given(texts)
def test_folding_keeps_lines_and_leaves_only_the_spaces_that_engines_split_on(text):
    folded = fold(encode(text), lines=True)
    assert folded.count(b"\n") == text.count("\n")
    assert [word.decode() for word in folded.split()] == list(words(text))


@seeded
@given(st.text("aB ’—\xa0™…é\u0301→", max_size=12))
def test_a_long_text_is_folded_as_a_short_one_is(text):
    assert fold(encode(text + " " * 300)) == fold(encode(text)) + b" " * 300


@seeded
@given(texts)
def test_the_length_of_a_folded_text_is_known_without_folding_it(text):
    assert folded_length(encode(text)) == len(fold(encode(text)))


@seeded
@given(texts, texts, texts)
def test_a_word_is_highlighted_whatever_surrounds_it(heading, before, after):
    sections = Section("Title", "", before), Section(heading, "part", f"{before * 5} Zèbra {after}")
    _, text = analyse(Document("https://example.test/", "Title", "", "", sections, ((heading, "term"),), ()))
    meaning = Meaning("zebra", [Term("zebra", ("zebra",), {("zebra",): 1.0}, 1.0)], [], [])
    snippet = Highlighter(meaning, ()).snippet(text, "Title")
    assert [snippet.text[start:end] for start, end in snippet.highlights] == ["Zèbra"]
    assert snippet.anchor == "part"


@pytest.mark.parametrize(
    ("text", "further"),
    [
        ("getUserId", "get user id getuser userid"),
        ("HTTPServer and URLs", "http server"),
        ("__init__(MAX_SIZE) --no-gui", "__init__ max_size --no-gui"),
        ("Plain WORDS 0xFF", ""),
        ("_exit(), é_private and a.b_c", "b_c _exit _private"),
    ],
)
def test_identifiers_give_further_words(text, further):
    assert identifier_words(encode(text)).decode().split() == further.split()


@pytest.mark.parametrize(
    ("line", "short"),
    [
        ("9.2.\xa0abs(x)", "abs"),
        ("Chapter 32. JIT", "JIT"),
        ("asyncio — Asynchronous I/O", "asyncio"),
        ("Tutorial: first steps", "Tutorial"),
        ("A day out", "A day out"),
        ("std::vector", "std::vector"),
    ],
)
def test_short_forms_drop_numbering_and_sequel(line, short):
    assert names.short_forms(encode(line)).decode() == short


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Het is een van de grootste steden.", "nl"),
        ("Це одне з найбільших міст і центр для науки.", "uk"),
        ("Установка пакетов", "ru"),
        ("東京は大都市です", "ja"),
        ("北京是大城市", "zh"),
        ("Price list", ""),
    ],
)
def test_languages_are_recognised(text, language):
    assert languages.detect(fold(encode(text))) == language


def test_the_words_in_which_a_visitor_asks_are_function_words():
    query = ["onde", "posso", "pagar", "minha", "compra"]
    assert [word for word in query if word not in function_words(["pt"], query)] == ["pagar", "compra"]

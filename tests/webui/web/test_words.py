import re
import tomllib
from pathlib import Path

import pytest
from jinja2 import Environment, nodes

import webui
from cala_core.errors import CalaError
from tests.webui.harbour import client_for, href, read, texts
from webui.web.words import Translations

WEBUI = Path(webui.__file__).parent
FOR_VISITORS = "above_results frame dialog error explorer facets form hit parts results search sign_in"


def phrases_in(template):
    tree = Environment().parse((WEBUI / f"templates/cala/{template}.html").read_text(encoding="utf-8"))
    calls = [call for call in tree.find_all(nodes.Call) if getattr(call.node, "name", "") in ("t", "tn")]
    return {argument.value for call in calls for argument in call.args if isinstance(argument, nodes.Const)}


@pytest.mark.parametrize("file", sorted((WEBUI / "translations").iterdir()), ids=lambda file: file.stem)
def test_a_bundled_translation_has_all_that_visitors_read_and_nothing_stale(file):
    wordings = tomllib.loads(file.read_text(encoding="utf-8"))
    phrases = set().union(*map(phrases_in, FOR_VISITORS.split()))
    code = "".join(module.read_text(encoding="utf-8") for module in WEBUI.rglob("*.py"))
    assert phrases - wordings.keys() == set()
    assert [phrase for phrase in wordings.keys() - phrases if f'"{phrase}"' not in code] == []
    for phrase, wording in wordings.items():
        for form in [wording] if isinstance(wording, str) else wording.values():
            assert re.findall(r"\{\w+\}", form) == re.findall(r"\{\w+\}", phrase)
    assert f'{file.stem}: "{wordings["Search is not available"]}"' in (WEBUI / "static/dialog.js").read_text("utf-8")


@pytest.mark.parametrize(
    ("language", "counted"),
    [
        ("ru", ["1 результат", "3 результата", "11 результатов", "21 результат"]),
        ("pl", ["1 wynik", "3 wyniki", "11 wyników", "21 wyników"]),
        ("ja", ["1件", "3件", "11件", "21件"]),
    ],
)
def test_bundled_languages_have_their_plurals(language, counted):
    words = Translations({}).find(language)
    assert [words.count("{count} result", "{count} results", count) for count in (1, 3, 11, 21)] == counted


@pytest.mark.parametrize(("path", "status"), [("/?q=x&section=/nowhere", 400), ("/?q=x&page=0", 400)])
def test_an_error_page_gives_its_reason_in_the_readers_language(client, path, status):
    page = read(client, path, status, headers={"Accept-Language": "de"})
    assert texts(page, ".empty p")[0].startswith("Die Adresse verlangt")


def test_the_words_follow_the_browser_unless_the_settings_or_the_address_say_otherwise(client, harbour_data):
    swiss = {"Accept-Language": "rm, de-CH;q=0.9, en;q=0.5"}
    page = read(client, "/", headers=swiss, q="changelog")
    assert (page.get("lang"), texts(page, "[role=status]")) == ("de", ["2 Ergebnisse"])

    french = client_for(harbour_data, ui={"language": "fr"})
    assert texts(read(french, "/", headers=swiss, q="yawl"), "[role=status]") == ["1 résultat"]
    spanish = read(french, "/", headers=swiss, q="vessel", locale="es-MX")
    assert texts(read(french, href(spanish, "Siguiente")), "[role=status]") == ["12 resultados"]


def test_the_owner_can_reword_and_add_languages_and_wordings_stay_text(harbour_data):
    words = {"ar": {"Search": "بحث"}, "de-AT": {"{count} results": "<b>{count}</b> Treffer"}}
    client = client_for(harbour_data, ui={"words": words})
    arabic = read(client, "/", locale="ar")
    assert (arabic.get("dir"), texts(arabic, ".button")) == ("rtl", ["بحث"])
    assert texts(read(client, "/", q="changelog", locale="de-AT"), ".button, [role=status]") == [
        *("Suche", "<b>2</b> Treffer")
    ]


def test_a_count_takes_the_plural_form_of_its_language():
    forms = {"few": "{count} результата", "other": "{count} результатов"}
    words = {"{count} result": "{count} результат", "{count} results": forms, "This page": "Эта страница"}
    russian, english = map(Translations({"ru": words}).find, ("ru", "en"))
    counted = [russian.count("{count} result", "{count} results", count) for count in (1, 2, 5, 21, 1002)]
    assert counted == ["1 результат", "2 результата", "5 результатов", "21 результат", "1\xa0002 результата"]
    assert russian.count("This page", "These {count} pages", 21) == "These 21 pages"
    assert english.count("{count} result", "{count} results", 1001) == "1,001 results"
    with pytest.raises(CalaError, match="may have the forms one, other"):
        Translations({"de": words})

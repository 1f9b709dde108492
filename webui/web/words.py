"""The interface's words. Templates hold English phrases; a translation maps each to another wording."""

import re
import tomllib
from collections.abc import Iterable, Mapping
from functools import cache
from importlib.resources import files

from babel import Locale, UnknownLocaleError
from babel.numbers import format_decimal
from markupsafe import Markup, escape

from cala_core.errors import CalaError
from webui.web.formats import Formats

_PLACEHOLDER = re.compile(r"\{(\w+)\}")

Wording = str | dict[str, str]  # for a count, also by plural form: "zero", "one", "two", "few", "many" and "other"


@cache
def _locale(language: str) -> Locale | None:
    try:
        return Locale.parse(language.partition("-")[0])
    except (ValueError, UnknownLocaleError):
        return None


def language_name(code: str) -> str:
    """In that language, so that a reader finds theirs whatever the language of the page."""
    name = (locale := _locale(code)) and locale.get_language_name()
    return name[0].upper() + name[1:] if name else code


class Translation:
    """One language. A phrase without a translation stays English."""

    def __init__(self, language: str, phrases: Mapping[str, Wording]) -> None:
        self.language = language
        self._locale = _locale(language) or Locale("en")
        self._phrases = phrases
        self.formats = Formats(self._locale)

    @property
    def direction(self) -> str:
        return self._locale.text_direction

    def has(self, phrase: str) -> bool:
        return phrase in self._phrases or self._locale.language == "en"

    def say(self, phrase: str, /, **values: object) -> Markup:
        """Translate `phrase` and fill in its `{placeholders}`. Only values that are `Markup` stay markup."""
        return _filled(self._forms(phrase)["other"], values)

    def count(self, one: str, many: str, count: int, /, **values: object) -> Markup:
        """Russian has the singular for 21 too, which "Search this page" would not suit."""
        forms, single = self._forms(many), self._forms(one)["other"]
        form = self._locale.plural_form(count)
        if form not in forms and (count == 1 or (form == "one" and one in self._phrases and "{count}" in single)):
            forms = {form: single}
        return _filled(forms.get(form) or forms["other"], {"count": self.number(count), **values})

    def forms(self, one: str, many: str) -> dict[str, str]:
        """What `count` says for each plural form, for a script to put the number in."""
        return {self._locale.plural_form(n): str(self.count(one, many, n, count="{count}")) for n in range(100)}

    def number(self, number: int) -> str:
        return format_decimal(number, locale=self._locale)

    def _forms(self, phrase: str) -> dict[str, str]:
        wording = self._phrases.get(phrase, phrase)
        return {"other": wording} if isinstance(wording, str) else wording


class Translations:
    """The bundled languages, with the owner's wordings laid over them."""

    def __init__(self, own: Mapping[str, Mapping[str, Wording]], required: str = "") -> None:
        phrases: dict[str, dict[str, Wording]] = {"en": {}}
        for file in (files("webui") / "translations").iterdir():
            phrases[file.name.removesuffix(".toml")] = tomllib.loads(file.read_text(encoding="utf-8"))
        for language in sorted(own, key=len):  # `pt` before `pt-BR`, which builds on it
            _check(language, own[language])
            tag = _tag(language)
            phrases[tag] = {**phrases.get(tag.partition("-")[0], {}), **own[language]}
        self._words = {language: Translation(language, phrases[language]) for language in sorted(phrases)}
        if required and not self.find(required):
            known = ", ".join(self._words)
            raise CalaError(f"There are words for {known}, but not for {required}. Add them as [ui.words.{required}].")

    def find(self, language: str) -> Translation | None:
        tag = _tag(language)
        return self._words.get(tag) or self._words.get(tag.partition("-")[0])

    def choose(self, wanted: Iterable[str]) -> Translation:
        """Return the first of the wanted languages that there are words for, or else English."""
        return next(filter(None, map(self.find, wanted)), self._words["en"])


def _tag(language: str) -> str:
    return language.lower().replace("_", "-")


def _filled(wording: str, values: Mapping[str, object]) -> Markup:
    return Markup(_PLACEHOLDER.sub(lambda name: escape(values.get(name[1], name[0])), escape(wording)))


def _check(language: str, phrases: Mapping[str, Wording]) -> None:
    known = {*(_locale(_tag(language)) or Locale("en")).plural_form.tags, "other"}
    for phrase, wording in phrases.items():
        forms = {"other": wording} if isinstance(wording, str) else wording
        if "other" not in forms or forms.keys() - known:
            listed = ", ".join(sorted(known))
            raise CalaError(f'[ui.words.{language}]: "{phrase}" may have the forms {listed}, and needs "other".')
        if unknown := set(_PLACEHOLDER.findall(" ".join(forms.values()))) - set(_PLACEHOLDER.findall(phrase)):
            raise CalaError(f'[ui.words.{language}]: "{phrase}" has no {{{min(unknown)}}} for its translation to use.')

"""The interface's words. Templates hold English phrases; a translation maps each to another wording."""

import re
import tomllib
from collections.abc import Iterable, Mapping
from importlib.resources import files

from markupsafe import Markup, escape

from cala_core.errors import CalaError

_PLACEHOLDER = re.compile(r"\{(\w+)\}")
_RIGHT_TO_LEFT = {"ar", "fa", "he", "ur"}
# Elsewhere a comma or a point could be read as a decimal sign; a narrow space never is.
_THOUSANDS = {"en": ",", "ja": ",", "ko": ",", "zh": ","}

# Each in itself, so that a reader finds theirs whatever the language of the page. Others are shown by their code.
LANGUAGE_NAMES = {
    "ar": "العربية", "cs": "Čeština", "cy": "Cymraeg", "da": "Dansk", "de": "Deutsch", "el": "Ελληνικά",
    "en": "English", "es": "Español", "fa": "فارسی", "fi": "Suomi", "fr": "Français", "he": "עברית", "hi": "हिन्दी",
    "hu": "Magyar", "id": "Bahasa Indonesia", "it": "Italiano", "ja": "日本語", "ko": "한국어", "nl": "Nederlands",
    "no": "Norsk", "pl": "Polski", "pt": "Português", "ro": "Română", "ru": "Русский", "sv": "Svenska", "th": "ไทย",
    "tr": "Türkçe", "uk": "Українська", "vi": "Tiếng Việt", "zh": "中文",
}  # fmt: skip


class Words:
    """One language. A phrase without a translation stays English."""

    def __init__(self, language: str, phrases: Mapping[str, str]) -> None:
        base = language.partition("-")[0]
        self.language = language
        self.direction = "rtl" if base in _RIGHT_TO_LEFT else "ltr"
        self._phrases = phrases
        self._thousands = _THOUSANDS.get(base, "\u202f")

    def say(self, phrase: str, /, **values: object) -> Markup:
        """Translate `phrase` and fill in its `{placeholders}`. Only values that are `Markup` stay markup."""
        wording = escape(self._phrases.get(phrase, phrase))
        return Markup(_PLACEHOLDER.sub(lambda name: escape(values.get(name[1], name[0])), wording))

    def count(self, one: str, many: str, count: int, /, **values: object) -> Markup:
        return self.say(one if count == 1 else many, count=self.number(count), **values)

    def number(self, number: int) -> str:
        return f"{number:,}".replace(",", self._thousands)


class Translations:
    """The bundled languages, with the owner's wordings laid over them."""

    def __init__(self, own: Mapping[str, Mapping[str, str]], required: str = "") -> None:
        phrases: dict[str, dict[str, str]] = {"en": {}}
        for file in (files("webui") / "translations").iterdir():
            phrases[file.name.removesuffix(".toml")] = tomllib.loads(file.read_text(encoding="utf-8"))
        for language in sorted(own, key=len):  # `pt` before `pt-BR`, which builds on it
            _check_placeholders(language, own[language])
            tag = _tag(language)
            phrases[tag] = {**phrases.get(tag.partition("-")[0], {}), **own[language]}
        self._words = {language: Words(language, phrases[language]) for language in sorted(phrases)}
        if required and not self.find(required):
            known = ", ".join(self._words)
            raise CalaError(f"There are words for {known}, but not for {required}. Add them as [ui.words.{required}].")

    def find(self, language: str) -> Words | None:
        tag = _tag(language)
        return self._words.get(tag) or self._words.get(tag.partition("-")[0])

    def choose(self, wanted: Iterable[str]) -> Words:
        """Return the first of the wanted languages that there are words for, or else English."""
        return next(filter(None, map(self.find, wanted)), self._words["en"])


def _tag(language: str) -> str:
    return language.lower().replace("_", "-")


def _check_placeholders(language: str, phrases: Mapping[str, str]) -> None:
    for phrase, wording in phrases.items():
        if unknown := set(_PLACEHOLDER.findall(wording)) - set(_PLACEHOLDER.findall(phrase)):
            raise CalaError(f'[ui.words.{language}]: "{phrase}" has no {{{min(unknown)}}} for its translation to use.')

"""The `[ui]` table of `cala.toml`."""

from msgspec import Struct


class UiSettings(Struct, frozen=True, forbid_unknown_fields=True):
    title: str = ""  # the home page's, unless set
    language: str = ""  # the reader's, unless set
    origins: tuple[str, ...] = ()  # that may call the API and show the dialog, besides the indexed sites'
    templates: str = ""  # a folder, relative to the settings file
    stylesheet: str = ""  # a file, likewise
    words: dict[str, dict[str, str]] = {}  # by language, then by English phrase

"""The `[ui]` table of `cala.toml`."""

from msgspec import Struct

from cala_core.urls import normalize, origin


class UiSettings(Struct, forbid_unknown_fields=True):
    title: str = ""  # the home page's, unless set
    language: str = ""  # the reader's, unless set
    classes: bool = True  # kinds of page, as a filter and as labels
    pictures: bool = True  # beside the hits that have one
    origins: tuple[str, ...] = ()  # that may call the API and show the dialog, besides the indexed sites'
    templates: str = ""  # a folder, relative to the settings file
    stylesheet: str = ""  # a file, likewise
    words: dict[str, dict[str, str | dict[str, str]]] = {}  # by language, then by English phrase

    def __post_init__(self) -> None:
        self.origins = tuple(map(_as_browsers_send_it, self.origins))


def _as_browsers_send_it(address: str) -> str:
    if address == "*":
        return address
    if url := normalize(address):
        return origin(url)
    raise ValueError(f"{address!r} is not an origin, such as https://example.org")

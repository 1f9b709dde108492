"""Finding a page's keyword search form, and filling it in as a browser would."""

import re
from functools import partial
from urllib.parse import urlencode

from lxml import etree, html
from msgspec import Struct
from w3lib.encoding import html_to_unicode

from cala_core.patterns.parameters import SEARCH_KEY
from cala_core.urls import resolve
from indexer.sources.http.hosts import is_same_site

_SEARCH = re.compile(
    r"(?<!re)search|keyword|\bfind\b|such(?:e|begriff)|cherche|busca|búsqueda|cerca|pesquis|zoek|szukaj|sök|søk|поиск|検索|搜索|검색",
    re.IGNORECASE,
)
_CHANGES_SOMETHING = re.compile(
    r"(?<![a-z])(?:log[-_ ]?(?:in|on|out)|sign[-_ ]?(?:in|up|out)|register|(?:un)?subscri|newsletter|e?-?mail|alert"
    r"|save|delete|remove|create|add(?![a-z])|cart(?![a-z])|basket|checkout|comment|reply|vote|coupon|redeem)",
    re.IGNORECASE,
)
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_TOKEN = re.compile(r"\d.*\d")  # random text can spell anything
_COMMANDS = ("action", "do", "op", "cmd", "task", "_method")


class SearchForm(Struct, frozen=True):
    action: str
    is_post: bool
    field: str
    other_fields: tuple[tuple[str, str], ...]  # hidden ones, defaults, and the button
    encoding: str

    def fields(self, keyword: str) -> list[tuple[bytes, bytes]]:
        """In the encoding of the form's page."""
        encode = partial(str.encode, encoding=self.encoding, errors="xmlcharrefreplace")
        return [(encode(name), encode(value)) for name, value in (*self.other_fields, (self.field, keyword))]

    def url(self, keyword: str) -> str:
        """A GET form's fields replace the query of its action."""
        query = urlencode(self.fields(keyword))
        return self.action if self.is_post else f"{self.action.partition('?')[0]}?{query}"


def find_search_form(url: str, body: bytes, content_type: str = "") -> SearchForm | None:
    """Return the first form that says it searches this site, and gives no sign of doing anything else."""
    encoding, source = html_to_unicode(content_type, body)
    root = etree.fromstring(source.encode(errors="replace"), html.HTMLParser(encoding="utf-8"))
    if root is None:
        return None
    base = resolve(url, next((href for element in root.iter("base") if (href := element.get("href"))), "")) or url
    found = (_read(form, url, base, encoding) for form in root.iter("form") if isinstance(form, html.FormElement))
    return min(filter(None, found), key=lambda form: form.is_post, default=None)


def _read(form: html.FormElement, url: str, base: str, encoding: str) -> SearchForm | None:
    inputs = [element for element in form.iter("input") if isinstance(element, html.InputElement)]
    if form.find(".//textarea") is not None or any(box.type in ("password", "file", "email", "tel") for box in inputs):
        return None
    boxes = [box for box in inputs if box.type in ("text", "search") and box.name and "disabled" not in box.attrib]
    buttons = [element for element in form.iter("input", "button") if _submits(element)][:1]
    written_action = (buttons and buttons[0].get("formaction")) or form.get("action", "").strip()
    action = resolve(base, written_action) if written_action else url
    is_post = ((buttons and buttons[0].get("formmethod")) or form.method).upper() == "POST"
    if not boxes or not action or not is_same_site(action, url) or (is_post and len(boxes) > 1):
        return None

    box = next(
        (box for box in boxes if _SEARCH.search(_wording(box)) or SEARCH_KEY.fullmatch(box.name or "")), boxes[0]
    )
    fields = [(name, value or "") for name, value in form.form_values() if name != box.name]
    fields += [(name, button.get("value", "")) for button in buttons if (name := button.get("name"))]
    commands = [value for name, value in fields if name in _COMMANDS]
    purpose = " ".join([written_action, box.name or "", *map(_wording, (form, *buttons)), *commands])
    says_search = _SEARCH.search(f"{purpose} {_wording(box)}") or form.xpath(
        "ancestor::search | ancestor::*[@role='search']"
    )
    # A POST may change something. So a field that is merely called `q` is not reason enough to send one, and all its
    # words count against it: themes dress newsletter boxes in their search form's classes.
    if is_post:
        words = (word for field in fields for word in field if not _TOKEN.search(word))
        purpose = " ".join([purpose, _wording(box), *form.xpath(".//label//text()"), *words])
    is_named_so = not is_post and SEARCH_KEY.fullmatch(box.name or "")
    if _CHANGES_SOMETHING.search(_HUMP.sub(" ", purpose)) or not (says_search or is_named_so):
        return None
    return SearchForm(action, is_post, box.name or "", tuple(fields), encoding)


def _submits(element: html.HtmlElement) -> bool:
    return element.get("type", "submit" if element.tag == "button" else "").lower() == "submit"


def _wording(element: html.HtmlElement) -> str:
    names = ("type", "role", "name", "id", "class", "value", "title", "placeholder", "aria-label")
    text = element.text_content() if element.tag == "button" else ""
    return " ".join([text, *(element.get(name, "") for name in names)])

"""A page's links, each with its target, its label and the words before it."""

import re
from collections.abc import Mapping
from functools import lru_cache
from operator import attrgetter

from lxml import etree
from lxml.etree import _Element as Element
from msgspec import Struct

from cala_core import urls
from cala_core.extract.limits import MAX_LINKS, TOO_MANY_LINKS, PageRefused
from cala_core.model.page import PROSE, Block, Page

LINK_TAGS = ("a", "area", "frame", "iframe")
CAMPAIGN_MARK = "tm_"  # as in utm_source and mtm_campaign
_LONGEST_LABEL = 200
_LONGEST_LEAD = 24
_WORD = re.compile(r"\w")
_WORDS = re.compile(r"[^\W\d]{2}")
_STEPS_UP = re.compile(r"^(?:\.\./)+")
_MOST_HREFS_OF_A_FOLDER = 10_000


class Anchor(Struct, gc=False):
    """A link or a menu heading on its way into a block."""

    element: Element
    url: str
    label: str
    lead: str = ""
    position: int = 0
    path: str = ""
    depth: int = 0
    long_list: Block | None = None  # that it stands for

    @property
    def is_bare(self) -> bool:
        """Whether it stands alone, not in a sentence."""
        return not self.lead and not (self.url and _WORDS.search(self.element.tail or ""))


url_of = attrgetter("url")


class Resolver:
    """Resolves a page's hrefs against the shortest base that decides them, so that pages share cached answers."""

    def __init__(self, page: Page, base_href: str, encoding: str = "utf-8") -> None:
        self.url = page.url
        self.tagged: dict[str, None] = {}  # for `Page.tagged`
        self._page = page
        # Browsers write a query in the page's own encoding, unless that is UTF-16.
        self._legacy_encoding = "" if encoding.lower().startswith("utf") else encoding
        self._base = (base_href and urls.resolve(page.url, self._as_sent(base_href))) or page.url
        self._known = _known_in(self._base.partition("?")[0].rpartition("/")[0] + "/")

    def __call__(self, href: str) -> str | None:
        if self._legacy_encoding:
            href = self._as_sent(href)
        if href[:1] <= " " or href[0] in "?#":
            return urls.resolve(self._base, href)
        return self._known[href]

    def note_tags(self, href: str) -> None:
        if (target := self(href)) and (variant := urls.tagged(target, self._as_sent(href))):
            self.tagged[variant] = None

    def all(self, hrefs: list[str]) -> list[str | None]:
        """For comparing long lists: an href that depends on more than the page's folder gives None or that folder."""
        return list(map(self._known.__getitem__, map(self._as_sent, hrefs) if self._legacy_encoding else hrefs))

    def is_own_name(self, label: str) -> bool:
        return bool(label) and label in (self._page.heading, self._page.title)

    def is_named_in(self, text: bytes) -> bool:
        return any(name and name.encode() in text for name in (self._page.heading, self._page.title))

    def _as_sent(self, href: str) -> str:
        return urls.encode_query(href, self._legacy_encoding) if self._legacy_encoding else href


class _Known(dict[str, str | None]):
    """Where hrefs lead from one folder."""

    def __init__(self, folder: str) -> None:
        self._folder, self._origin = folder, urls.origin(folder)

    def __missing__(self, href: str) -> str | None:
        if len(self) >= _MOST_HREFS_OF_A_FOLDER:
            self.clear()
        if href.startswith("../"):  # a menu's links are other hrefs in every folder, yet the same once spelt out
            rest = _STEPS_UP.sub("", href)
            above = self._folder[len(self._origin) :].rsplit("/", 1 + (len(href) - len(rest)) // 3)[0]
            url = _resolve_absolute(self._origin, f"{self._origin}{above}/{rest}")
        elif href.startswith(("/", "http://", "https://")):
            url = _resolve_absolute(self._origin, href)
        else:
            url = urls.resolve(self._folder, href)
        self[href] = url
        return url


_known_in = lru_cache(maxsize=32)(_Known)
_resolve_absolute = lru_cache(maxsize=1 << 15)(urls.resolve)


def find_anchors(
    elements: list[Element], resolve: Resolver, long_lists: Mapping[Element, Block]
) -> dict[Element, Anchor]:
    """Of `elements`, the links that can tell something about the site. A long list counts as one.

    Links within the page tell nothing. Nor do links to ever more places in one other page, as an index has them.
    """
    if len(elements) > MAX_LINKS:
        raise PageRefused(TOO_MANY_LINKS)
    found: dict[Element, Anchor] = {}
    first_fragments: dict[str, str] = {}
    for element in elements:
        href = element.get(b"href")  # lxml need not encode such a name
        if href is None and (href := element.get("src")) is None:
            if element in long_lists:
                found[element] = Anchor(element, resolve.url, "", position=len(found), long_list=long_lists[element])
            continue
        address, _, fragment = href.partition("#")
        if (first_fragments.setdefault(address, fragment) != fragment or not address) and fragment:
            continue
        if CAMPAIGN_MARK in address:
            resolve.note_tags(address)
        if href == "#" or href.startswith("javascript:"):
            # Either a drop-down's heading or, in a menu, the page itself.
            label = label_of(element)
            url = resolve.url if resolve.is_own_name(label) else ""
            if url or _WORD.search(label):
                found[element] = Anchor(element, url, label, _lead(element), len(found))
        elif target := resolve(address):
            found[element] = Anchor(element, target, label_of(element), _lead(element), len(found))
    return found


def text_of(element: Element) -> str:
    """Its white space is collapsed as far as a label may go."""
    text = etree.tostring(element, method="text", encoding=str, with_tail=False) if len(element) else element.text
    return " ".join(text.split(None, _LONGEST_LABEL)) if text else ""


def label_of(anchor: Element) -> str:
    if text := text_of(anchor):
        return text[:_LONGEST_LABEL]
    described = (element.get("alt") or element.get("aria-label") for element in anchor.iter())
    return " ".join(next(filter(None, described), anchor.get("title", "")).split())[:_LONGEST_LABEL]


def _lead(anchor: Element) -> str:
    before = anchor.getprevious()
    if before is not None:
        text = before.tail
    else:
        parent = anchor.getparent()
        text = None if parent is None else parent.text
    if not text or not _WORD.search(text):
        return ""
    text = text.strip(" \t\n\xa0,|[]")
    return text if len(text) <= _LONGEST_LEAD else PROSE

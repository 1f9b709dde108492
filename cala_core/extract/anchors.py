"""A page's links, each with its target, its label and the words before it."""

import re
from functools import lru_cache

from lxml import etree
from msgspec import Struct

from cala_core import urls
from cala_core.extract.limits import MAX_LINKS, TOO_MANY_LINKS, PageRefused
from cala_core.page import PROSE

_LONGEST_LABEL = 200
_LONGEST_LEAD = 24
_WORD = re.compile(r"\w")
_WORDS = re.compile(r"[^\W\d]{2}")
_resolve = lru_cache(maxsize=1 << 16)(urls.resolve)


class Entry(Struct, gc=False):
    """A link or a menu heading on its way into a block."""

    element: etree._Element
    url: str
    label: str
    lead: str = ""
    position: int = 0
    path: str = ""
    depth: int = 0

    @property
    def is_bare(self) -> bool:
        """Whether it stands alone, not in a sentence."""
        return not self.lead and not (self.url and _WORDS.search(self.element.tail or ""))


class Resolver:
    """Resolves a page's hrefs against the shortest base that decides them, so that pages share cached answers."""

    def __init__(self, url: str, base_href: str) -> None:
        self.url = url
        self._base = (base_href and urls.resolve(url, base_href)) or url
        self._folder = self._base.partition("?")[0].rpartition("/")[0] + "/"
        self._origin = urls.origin(self._base)

    def __call__(self, href: str) -> str | None:
        if href.startswith(("/", "http://", "https://")):
            return _resolve(self._origin, href)
        return _resolve(self._folder if href[:1] > " " and href[0] not in "?#" else self._base, href)


def find_anchors(root: etree._Element, resolve: Resolver, own_names: tuple[str, ...]) -> dict[etree._Element, Entry]:
    """Return the links that can tell something about the site, in the page's order.

    Links within the page tell nothing. Nor do links to ever more places in one other page, as an index has them.
    """
    found: dict[etree._Element, Entry] = {}
    first_fragments: dict[str, str] = {}
    elements = list(root.iter("a", "area", "frame", "iframe"))
    if len(elements) > MAX_LINKS:
        raise PageRefused(TOO_MANY_LINKS)
    for element in elements:
        href = element.get("href")
        if href is None and (href := element.get("src")) is None:
            continue
        address, _, fragment = href.partition("#")
        first_fragment = first_fragments.setdefault(address, fragment)
        if fragment and (not address or first_fragment != fragment):
            continue
        label = label_of(element)
        if href == "#" or href.startswith("javascript:"):
            # Either a drop-down's heading or, in a menu, the page itself.
            url = resolve.url if label and label in own_names else ""
            if not url and not _WORD.search(label):
                continue
        elif not (url := resolve(address) or ""):
            continue
        found[element] = Entry(element, url, label, _lead(element), len(found))
    return found


def label_of(anchor: etree._Element) -> str:
    text = etree.tostring(anchor, method="text", encoding="unicode", with_tail=False) if len(anchor) else anchor.text
    if not text or text.isspace():
        described = (element.get("alt") or element.get("aria-label") for element in anchor.iter())
        text = next(filter(None, described), anchor.get("title", ""))
    return " ".join(text.split())[:_LONGEST_LABEL]


def _lead(anchor: etree._Element) -> str:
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

"""What a page says about itself: its head, and a schema.org BreadcrumbList in any of the three syntaxes."""

import json
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain
from typing import Any

from lxml import etree

from cala_core.extract.anchors import Resolver
from cala_core.extract.directives import ROBOTS_NAMES, refresh_target, robots_rules
from cala_core.model.page import Page

_RELATIONS = {"canonical": "canonical", "up": "up", "prev": "prev", "previous": "prev", "next": "next"}
_NO_SNIPPET = re.compile(r"\bnosnippet\b|max-snippet:\s*0\b", re.IGNORECASE)
_LONGEST_TITLE = 500
_MARKED_UP_LISTS = etree.XPath("(//*/@itemtype | //*/@typeof)[contains(., 'BreadcrumbList')]/..")
_MARKED_UP_ITEMS = etree.XPath(".//*[contains(@itemtype, 'ListItem') or contains(@typeof, 'ListItem')]")
_ITEM_URL = etree.XPath("string((.//@href | .//@itemid | .//@resource)[1])")
_ITEM_POSITION = etree.XPath("string(.//*[@itemprop = 'position' or contains(@property, 'position')]/@content)")


def read_head(page: Page, root: etree._Element, elements: list[etree._Element], resolve: Resolver) -> None:
    """`elements` are the page's `title`, `meta` and `link` elements."""
    page.language = (root.get("lang") or root.get("xml:lang") or "").strip()
    relations: dict[str, str] = {}
    translations = []
    for element in elements:
        if element.tag == "meta":
            _read_meta(page, element, resolve)
        elif element.tag == "link":
            for relation in _relations_in(element.get("rel", "")):
                if url := resolve(element.get("href", "")):
                    relations.setdefault(relation, url)
            if element.get("hreflang") and "alternate" in element.get("rel", "").lower().split():
                translations.append(resolve(element.get("href", "")))
        elif not page.title and next(element.iterancestors("svg"), None) is None:
            page.title = " ".join((element.text or "").split())[:_LONGEST_TITLE]
    page.canonical = relations.pop("canonical", None)
    page.relations = tuple(relations.items())
    page.translations = tuple(filter(None, translations))


@lru_cache(maxsize=256)
def _relations_in(rel: str) -> list[str]:
    return [_RELATIONS[word] for word in rel.lower().split() if word in _RELATIONS]


def _read_meta(page: Page, meta: etree._Element, resolve: Resolver) -> None:
    name, content = (meta.get("name") or meta.get("http-equiv") or "").lower(), meta.get("content", "")
    if name == "description":
        page.description = " ".join(content.split())
    elif name in ROBOTS_NAMES:
        rules = robots_rules(content)
        page.noindex |= "noindex" in rules
        page.nofollow |= "nofollow" in rules
        page.nosnippet |= bool(_NO_SNIPPET.search(content))
    elif name == "content-language":
        page.language = page.language or content.strip()
    elif name == "refresh" and (href := refresh_target(content)):
        only_without_script = next(meta.iterancestors("noscript"), None) is not None
        if not only_without_script:
            page.refresh = resolve(href)


def declared_trail(root: etree._Element, scripts: list[etree._Element], resolve: Resolver) -> tuple[str, ...]:
    """The URLs of the page's first BreadcrumbList, root first."""
    for items in chain(_json_ld_lists(scripts), _marked_up_lists(root)):
        if all(position.isdecimal() for position, _ in items):
            items.sort(key=lambda item: float(item[0]))
        if trail := tuple(url for _, href in items if href and (url := resolve(href))):
            return trail
    return ()


def _json_ld_lists(scripts: list[etree._Element]) -> Iterator[list[tuple[str, str]]]:
    found: list[dict[str, Any]] = []

    def note(thing: dict[str, Any]) -> dict[str, Any]:
        if "BreadcrumbList" in str(thing.get("@type")):
            found.append(thing)
        return thing

    for script in scripts:
        if "ld+json" in script.get("type", ""):
            try:
                json.loads(script.text or "", object_hook=note, strict=False)
            except (ValueError, RecursionError):
                continue
    for trail in found:
        items = trail.get("itemListElement")
        items = items if isinstance(items, list) else [items]
        yield [(str(item.get("position")), _json_ld_url(item)) for item in items if isinstance(item, dict)]


def _json_ld_url(item: dict[str, Any]) -> str:
    target = item.get("item") or item.get("url")
    url = target.get("url") or target.get("@id") if isinstance(target, dict) else target
    return url if isinstance(url, str) else ""


def _marked_up_lists(root: etree._Element) -> Iterator[list[tuple[str, str]]]:
    for trail in _MARKED_UP_LISTS(root):
        yield [(_ITEM_POSITION(item), _ITEM_URL(item)) for item in _MARKED_UP_ITEMS(trail)]

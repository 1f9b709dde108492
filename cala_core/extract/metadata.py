"""What a page says about its subject: schema.org in JSON-LD or microdata, Open Graph and other `meta` tags."""

import html
import json
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from lxml import etree
from lxml.etree import _Element as Element

from cala_core.extract.anchors import text_of
from cala_core.model.page import Metadata

Thing = dict[str, Any]

_LONGEST_VALUE = 500
# By the ending of a type's name, so that "MusicEvent" is an event. The more telling come first.
_TYPES = {
    "Event": ("Event", "Festival"),
    "Course": ("Course", "OccupationalProgram"),
    "Job": ("JobPosting",),
    "Product": ("Product", "ProductGroup"),
    "Recipe": ("Recipe",),
    "Post": ("NewsArticle", "BlogPosting"),
    "": ("Article", "WebPage"),
}
_PROPERTIES = {
    "published": ("datePublished", "datePosted"),
    "starts": ("startDate",),
    "image": ("image.url", "image.contentUrl", "image"),
    "price": ("offers.price", "offers.lowPrice", "offers.priceSpecification.price"),
    "currency": ("offers.priceCurrency", "offers.priceSpecification.priceCurrency"),
    "place": ("location.name", "location.address.addressLocality", "location", "jobLocation.address.addressLocality"),
    "author": ("author.name", "author"),
    "brand": ("brand.name", "brand"),
    "code": ("courseCode", "sku", "isbn", "mpn"),
    "keywords": ("keywords", "alternateName"),
}
_META_NAMES = {
    "site_name": ("og:site_name",),
    "published": (
        *("article:published_time", "citation_publication_date", "citation_date", "dcterms.issued", "dc.date.issued"),
        *("dcterms.created", "dcterms.date", "dc.date", "pubdate", "publishdate", "date"),
    ),
    "starts": ("event:start_time",),
    "image": ("og:image", "twitter:image"),
    "price": ("product:price:amount", "og:price:amount"),
    "currency": ("product:price:currency", "og:price:currency"),
    "author": ("author", "citation_author", "dc.creator"),
    "brand": ("product:brand",),
    "keywords": ("keywords", "news_keywords"),
}
_OPEN_GRAPH_TYPES = {"product": "Product", "event": "Event"}
_OUTERMOST_ITEMS = etree.XPath(
    "//*/@itemtype/parent::*[not(@itemprop) or @itemprop = 'mainEntity' or @itemprop = 'blogPost']"
)
_PROPERTIES_BELOW = etree.XPath("descendant::*/@itemprop/..")
_DEEPEST_ITEM = 3


def read_metadata(root: Element, head: Iterable[Element], scripts: Iterable[Element], has_items: bool) -> Metadata:
    """`head` holds the page's `meta` elements. `has_items` is whether it may have microdata."""
    tags: dict[str, str] = {}
    for element in head:
        if (content := element.get("content")) and (name := element.get("property") or element.get("name")):
            tags.setdefault(name.lower(), content)
    found = {field: next(filter(None, map(tags.get, names)), "") for field, names in _META_NAMES.items()}
    found["type"] = _OPEN_GRAPH_TYPES.get(tags.get("og:type", "").lower(), "")
    things = list(_json_ld(scripts))
    by_id = {thing["@id"]: thing for thing in things if isinstance(thing.get("@id"), str)}
    items = (_item(item) for item in _OUTERMOST_ITEMS(root) if _type(item.get("itemtype"))) if has_items else ()
    for kind, thing in reversed([*_subjects(things), *_subjects(list(items))]):
        found["type"] = kind or found["type"]
        for field, paths in _PROPERTIES.items():
            found[field] = next(filter(None, (_value(thing, path, by_id) for path in paths)), found.get(field, ""))
    return Metadata(**{field: " ".join(value.split())[:_LONGEST_VALUE] for field, value in found.items() if value})


def _json_ld(scripts: Iterable[Element]) -> Iterator[Thing]:
    """The outermost things. Those within them are other pages' subjects, as in a list of products."""
    for script in scripts:
        if "ld+json" in script.get("type", ""):
            try:
                outermost = _things(json.loads(script.text or "", strict=False))
            except (ValueError, RecursionError):
                continue
            for thing in outermost:
                for member in (thing, *_things(thing.get("@graph"))):
                    yield from (member, *_things(member.get("mainEntity")))


def _things(value: object) -> list[Thing]:
    return [thing for thing in (value if isinstance(value, list) else [value]) if isinstance(thing, dict)]


def _type(names: object) -> str | None:
    listed = list(map(str, names)) if isinstance(names, list) else [str(names)]
    return next((kind for kind, endings in _TYPES.items() if any(name.endswith(endings) for name in listed)), None)


def _subjects(things: list[Thing]) -> list[tuple[str, Thing]]:
    """With their types, the most telling first. A page that describes several events is a list, and no event."""
    typed = [(kind, thing) for thing in things if (kind := _type(thing.get("@type"))) is not None]
    named = {(kind, str(thing.get("name") or thing.get("headline"))) for kind, thing in typed}
    counts = Counter(kind for kind, _ in named)
    return [(kind, thing) for wanted in _TYPES for kind, thing in typed if kind == wanted and counts[kind] == 1]


def _value(thing: Thing, path: str, by_id: dict[str, Thing]) -> str:
    value: Any = thing
    for name in path.split("."):
        holder = next(iter(_things(value)), {})
        value = holder.get(name) or by_id.get(str(holder.get("@id")), {}).get(name)
    values = value if isinstance(value, list) else [value]
    texts = [html.unescape(str(each)) for each in values if isinstance(each, str | int | float)]
    return ", ".join(texts if path == "keywords" else texts[:1]).encode(errors="replace").decode()


def _item(scope: Element, depth: int = 0) -> Thing:
    """A microdata item as JSON-LD would have it."""
    thing: Thing = {"@type": scope.get("itemtype", "")}
    for element in _PROPERTIES_BELOW(scope) if depth < _DEEPEST_ITEM else ():
        if next(outer for outer in element.iterancestors() if outer is scope or _is_item(outer)) is scope:
            for name in element.get("itemprop", "").split():
                if name not in thing:
                    thing[name] = _item(element, depth + 1) if _is_item(element) else stated_value(element)
    return thing


def _is_item(element: Element) -> bool:
    return element.get("itemscope") is not None


def stated_value(element: Element) -> str:
    """What an element says to a program, or else to a reader."""
    return element.get("content") or element.get("datetime") or element.get("src") or text_of(element)

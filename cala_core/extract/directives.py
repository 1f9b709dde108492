"""What a page asks of crawlers, in the syntaxes that meta tags and HTTP headers share."""

import re
from collections.abc import Iterable

from msgspec import Struct

from cala_core.model.page import Page
from cala_core.urls import resolve

AGENT = "cala"
ROBOTS_NAMES = ("robots", AGENT)  # under which rules are meant for us
_RULE_WITH_VALUE = re.compile(r"\bmax-[a-z-]+\s*[:=]\s*[\w-]*|unavailable_after\s*:|\d\d:\d\d(?::\d\d)?")
_RULE_OR_AGENT = re.compile(r"([^\s,;:]+)\s*(:?)")
_REFRESH = re.compile(r"\s*(\d+)[\d.]*\s*[;,\s]\s*(?:url\s*=\s*)?['\"]?([^'\"]+)", re.IGNORECASE)
_LONGEST_REDIRECT_DELAY = 10  # seconds; a longer wait means that the page is there to be read
_LINK = re.compile(r'<([^<>]*)>((?:[^,"]|"(?:[^"\\]|\\.)*+")*+)')  # RFC 8288
_LINK_PARAMETER = re.compile(r';\s*([\w*-]+)\s*=\s*("(?:[^"\\]|\\.)*+"|[^;]*)')


class Directives(Struct, frozen=True, array_like=True, gc=False):
    """What the headers of a response say about its page."""

    noindex: bool = False
    nofollow: bool = False
    canonical: str | None = None
    refresh: str | None = None
    translations: tuple[str, ...] = ()

    def apply_to(self, page: Page) -> None:
        page.noindex |= self.noindex
        page.nofollow |= self.nofollow
        page.canonical = page.canonical or self.canonical
        page.refresh = self.refresh or page.refresh
        page.needs_script &= not self.refresh
        page.translations += self.translations


def read_headers(url: str, headers: Iterable[tuple[str, str]]) -> Directives:
    rules: set[str] = set()
    canonical = refresh = None
    translations = []
    for name, value in headers:
        match name.lower():
            case "x-robots-tag":
                rules |= robots_rules(value)
            case "refresh" if href := refresh_target(value):
                refresh = resolve(url, href)
            case "link":
                for href, rest in _LINK.findall(value):
                    parameters = {key: text.strip('" ') for key, text in _LINK_PARAMETER.findall(rest.lower())}
                    relations = parameters.get("rel", "").split()
                    if "canonical" in relations:
                        canonical = canonical or resolve(url, href)
                    elif "alternate" in relations and "hreflang" in parameters:
                        translations.append(resolve(url, href))
    return Directives("noindex" in rules, "nofollow" in rules, canonical, refresh, tuple(filter(None, translations)))


def robots_rules(value: str) -> set[str]:
    """The rules for us in a robots meta tag or an X-Robots-Tag. A crawler's name holds until the next one.

    `max-image-preview: none, nofollow, otherbot: noindex` gives `nofollow` alone.
    """
    rules: set[str] = set()
    is_for_us = True
    for word, colon in _RULE_OR_AGENT.findall(_RULE_WITH_VALUE.sub(" ", value.lower())):
        if colon:
            is_for_us = word in (*ROBOTS_NAMES, "*")
        elif is_for_us:
            rules.update(("noindex", "nofollow") if word == "none" else (word,))
    return rules


def refresh_target(value: str) -> str | None:
    """The href in a refresh such as `0; url=/new`, if that is quick enough to be a redirect."""
    refresh = _REFRESH.match(value)
    return refresh[2].strip() if refresh and float(refresh[1]) <= _LONGEST_REDIRECT_DELAY else None

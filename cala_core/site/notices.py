"""Tells a notice that stands in for a page (a bot challenge, a login form, an error) from a real edit of that page.

A notice may come with any status, inside the site's template or not, and may quote the URL and a changing id:

    <title>Just a moment...</title> <p>Checking your browser before you visit /fees. Ray ID 8f3a2c71</p>

What gives it away is that the page's own words are gone, and that it has none of its own to put in their place.
"""

import html
import re
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from urllib.parse import quote, unquote

from cala_core.model.page import Page
from cala_core.site.lines import plain_lines
from cala_core.urls import origin

Terms = set[str]  # a page's words, and the URLs that it links to

_FEW_TERMS = 8  # by which the copies of one notice may differ: ids, times, a link back
_SHORT = 40  # words of a notice, beyond the template's
_SUBSTANTIAL = 20  # terms of a page's own, for their loss to be no mere edit
_WORD = re.compile(r"[^\W_]+")
_ID = re.compile(r"(?=\w*\d)\w{4,}")
_TITLE = re.compile(rb"<title[^<>]*>([^<]{0,500})", re.IGNORECASE)
_MISSING = re.compile(r"\b404\b|not.?found", re.IGNORECASE)
_TROUBLE = re.compile(
    r"\W*(?:(?:error )?5\d\d\W+)?(?:just a moment|attention required|checking your browser|verify(?:ing)? (?:that )?you"
    r" are (?:a )?human|(?:database|internal server|fatal|application) error|error establishing a database"
    r"|(?:service|site) (?:is )?(?:temporarily )?unavailable|bad gateway|gateway time-?out|too many (?:requests|conn)"
    r"|(?:site |down )?(?:under|for) maintenance|briefly unavailable|the website encountered an unexpected error"
    r"|there has been a critical error)",
    re.IGNORECASE,
)


def terms(page: Page) -> Terms:
    return _words(page, [page.title, *plain_lines(page)]) | {link.url for link in page.links()}


def common_terms(pages: Sequence[Page]) -> Terms:
    """Those of more than half of the pages, and of two at least."""
    counts = Counter(term for page in pages for term in terms(page))
    return {term for term, count in counts.items() if count > max(1, len(pages) / 2)}


def plain_title(page: Page) -> str:
    """The title, as every copy of a notice has it."""
    return _ID.sub("", _without_echo(page, page.title))


def likenesses(old: Page, new: Page) -> tuple[Hashable, Hashable]:
    """Pages that turned into one notice agree in their new title, or in the words that they have gained."""
    gained = _words(new, _gained_lines(old, new)) - _words(old, [old.title])
    return ("title", plain_title(new)), ("words", hash(frozenset(filter(str.isalpha, gained))))


class BeforeAndAfter:
    """Of pages that changed alike. Give it a sample of them, as they were and as they are."""

    def __init__(self, old: Sequence[Page], new: Sequence[Page]) -> None:
        self._common_before, self._common_now = common_terms(old), common_terms(new)
        self._titles = Counter(map(plain_title, new))
        self._lines = Counter(line for page in new for line in set(plain_lines(page)))

    def is_wiped(self, old: Page, new: Page) -> bool:
        """Whether what set the page apart from the others has gone. A redesign keeps that; a rewrite replaces it."""
        kept = set(plain_lines(old)).intersection(plain_lines(new))
        if sum(len(line.split()) for line in kept if self._lines[line] < 2) > _SHORT:  # the usual case, soon told
            return False
        before = terms(old)
        had, has = before - self._common_before, terms(new) - self._common_now
        if len(had) >= _SUBSTANTIAL and 4 * len(has) < len(had) and len(has) <= _SHORT:
            return True
        if plain_title(new) != plain_title(old):  # a request's number may happen to be the page's
            has = {term for term in has if not term.isdigit()}
        is_anonymous = self._titles[plain_title(new)] > 1 and len(has) <= _FEW_TERMS and had.isdisjoint(has)
        return bool(had) and is_anonymous and not self._common_now <= before


def html_title(body: bytes) -> str:
    """Roughly: enough to know an error page by, without parsing it."""
    title = _TITLE.search(body)
    return " ".join(html.unescape(title[1].decode(errors="replace")).split()) if title else ""


def is_trouble(title: str) -> bool:
    """Whether a whole title is one of the usual messages of servers and firewalls, as "Just a moment..." is."""
    message = _TROUBLE.match(title)
    return bool(message and not re.match(r"\s+\w", title[message.end() :]))


def reports_trouble(old: Page, new: Page, template: Terms) -> bool:
    """Whether the page has given way to one of the usual short messages of servers, firewalls and CMSs."""
    if not any(map(_TROUBLE.match, _gained_lines(old, new))) or _TROUBLE.match(old.title):
        return False
    had, has = terms(old) - template, terms(new) - template
    return len(has - had) <= 3 * _SHORT and 2 * len(had & has) <= len(had)


def has_new_links(old: Page, new: Page) -> bool:
    return not {link.url for link in new.links()} <= {link.url for link in old.links()}


def is_dead_end(old: Page, new: Page, template: Terms) -> bool:
    """Whether the page has lost every link of its own, and has little to say."""
    links, has = {link.url for link in old.links()} - template, terms(new) - template
    return bool(links) and links.isdisjoint(has) and len(has) <= _SHORT


def says_not_found(page: Page) -> bool:
    return bool(_MISSING.search(f"{page.title} {page.heading}"))


def gist(old: Page, new: Page) -> str:
    """How the notice begins."""
    return next((line[:60] for line in _gained_lines(old, new) if line.isprintable()), "")


def _gained_lines(old: Page, new: Page) -> list[str]:
    had = {"", old.title, *plain_lines(old)}
    return [line for line in (new.title, *plain_lines(new)) if line not in had]


def _words(page: Page, lines: Iterable[str]) -> Terms:
    return set(_WORD.findall(_without_echo(page, "\n".join(lines)).lower()))


def _without_echo(page: Page, text: str) -> str:
    path = page.url[len(origin(page.url)) :]
    for echo in (path, unquote(path), quote(path, safe="")) if path != "/" else ():
        text = text.replace(echo, " ")
    return text

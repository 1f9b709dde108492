"""A site's URL classes and the relationships between them, as they are stored."""

import re
from typing import Annotated

import msgspec
from msgspec import Meta, Struct
from webencodings import decode

from cala_core.errors import CalaError
from cala_core.patterns.syntax import check

FORMAT = 1


class UrlClass(Struct, frozen=True):
    name: str  # unique in its site; only a suggestion, unless the owner gave it
    patterns: Annotated[tuple[str, ...], Meta(min_length=1)]  # the commonest first
    size: int = 0  # how many of the URLs seen while learning it holds, fetched or only linked
    examples: tuple[str, ...] = ()
    reached_from: tuple[str, ...] = ()  # the classes that a crawl passes through to find its pages
    named_by_owner: bool = False
    template: str = ""  # names what tells it from the class whose patterns it shares; it then has only its `pages`
    pages: tuple[str, ...] = ()  # the `path_key` of each fetched page whose pattern holds several kinds

    @property
    def key(self) -> str:
        """The `class` of its pages everywhere. A suggested name can pass to another class as the site grows."""
        if self.named_by_owner:
            return self.name
        return f"{self.patterns[0]} ({self.template})" if self.template else self.patterns[0]


class Relationship(Struct, frozen=True):
    """Pages of `source` link to pages of `target` from one place in their template."""

    source: str
    target: str
    xpath: str
    share: float  # of the source's pages that have such links
    many: bool  # whether a page may have several
    ordinal: int = 0  # which of the lists that `xpath` finds, from 1, where each has a role of its own

    @property
    def role(self) -> str:
        """A suggested name: the site's own for the innermost element around the links."""
        name = (re.findall(r"'([^']*)'", self.xpath) or ["link"])[-1]
        return f"{name} {self.ordinal}" if self.ordinal else name


class UrlClasses(Struct, frozen=True):
    host: str = ""  # empty for patterns that hold on any host
    classes: tuple[UrlClass, ...] = ()  # the largest first
    paging: tuple[str, ...] = ()  # path endings, such as `/page/{number}`, that leave a URL's class as it is
    preferred: tuple[str, ...] = ()  # the patterns tried before all others: the owner's, and exceptions within them
    relationships: tuple[Relationship, ...] = ()
    further_hosts: tuple["UrlClasses", ...] = ()  # of a site on several
    format: int = FORMAT

    @property
    def names(self) -> dict[str, str]:
        """Of the classes on all its hosts, by key."""
        return {entry.key: entry.name for host in (*self.further_hosts, self) for entry in host.classes}

    def to_json(self) -> bytes:
        return msgspec.json.encode(self)

    @classmethod
    def from_json(cls, data: bytes, source: str = "The stored set of URL classes") -> "UrlClasses":
        """`source` names the data in an error."""
        text, _ = decode(data, "utf-8")
        try:
            if (found := msgspec.json.decode(text, type=_Header).format) > FORMAT:
                raise CalaError(f"{source} has format {found}, but this cala reads format {FORMAT}: upgrade cala.")
            loaded = msgspec.json.decode(text, type=cls)
        except ValueError as error:
            raise CalaError(f"{source} is not a set of URL classes: {error}.") from error
        for host in (loaded, *loaded.further_hosts):
            for pattern in (*host.paging, *(pattern for entry in host.classes for pattern in entry.patterns)):
                check(pattern)
        return loaded


class _Header(Struct):
    format: int

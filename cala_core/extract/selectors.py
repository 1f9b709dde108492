"""The owner's choice of what to index: `[content]` in `cala.toml`."""

import re
from functools import cache
from typing import TYPE_CHECKING

from msgspec import Struct

from cala_core.errors import CalaError
from cala_core.model.page import Given

if TYPE_CHECKING:
    from lxml.etree import XPath

_FIELD_NAME = re.compile(r"\w[\w -]*")


class ContentSelectors(Struct, frozen=True, forbid_unknown_fields=True):
    """CSS selectors for the content to index. A page on which `keep` finds nothing is read whole."""

    keep: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    title: str = ""  # overrules what is learnt, on the pages where it finds something
    date: str = ""  # likewise
    fields: dict[str, str] = {}  # the owner's own, by name
    site_name: str = ""  # in place of the one that is learnt
    # These correct how the navigation is read.
    trail: str = ""
    main_menu: str = ""
    not_navigation: str = ""

    def __post_init__(self) -> None:
        for name in self.fields:
            if name in ("title", "date") or not _FIELD_NAME.fullmatch(name):
                raise CalaError(
                    f'[content.fields] cannot have a field "{name}". A name is made of letters, digits, spaces, '
                    '"-" and "_", and is neither "title" nor "date".'
                )
        single = ((one,) for one in (*self.named.values(), *self.given.values()))
        for selectors in filter(None, (self.keep, self.ignore, *single)):
            compile_selectors(selectors)

    @property
    def given(self) -> dict[Given, str]:
        return {meaning: selector for meaning in Given if (selector := getattr(self, meaning))}

    @property
    def named(self) -> dict[str, str]:
        """The selectors that each find a value."""
        return {name: one for name, one in (("title", self.title), ("date", self.date)) if one} | self.fields


@cache
def compile_selectors(selectors: tuple[str, ...]) -> "XPath":
    from cssselect import HTMLTranslator, SelectorError
    from lxml.etree import Element, XPath, XPathError

    paths = []
    for selector in selectors:
        try:
            paths.append(HTMLTranslator().css_to_xpath(selector))
            XPath(paths[-1])(Element("html"))  # some faults, such as a namespace prefix, show only in use
        except (SelectorError, XPathError, ValueError) as error:
            cause = str(error).removesuffix(".")
            raise CalaError(f'[content] has a CSS selector that cannot be used, "{selector}": {cause}.') from error
    return XPath(" | ".join(paths))

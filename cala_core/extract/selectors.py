"""The owner's choice of what to index: `[content]` in `cala.toml`."""

from functools import cache
from typing import TYPE_CHECKING

from msgspec import Struct

from cala_core.errors import CalaError

if TYPE_CHECKING:
    from lxml.etree import XPath


class ContentSelectors(Struct, frozen=True, forbid_unknown_fields=True):
    """CSS selectors for the content to index. A page on which `keep` finds nothing is read whole."""

    keep: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        for selectors in filter(None, (self.keep, self.ignore)):
            compile_selectors(selectors)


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
            raise CalaError(f'[content] has a CSS selector that cannot be used, "{selector}": {error}.') from error
    return XPath(" | ".join(paths))

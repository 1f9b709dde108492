"""Each page's `fields`: what it declares in schema.org and `meta` tags, and what the owner's selectors found."""

import re
from collections import Counter
from collections.abc import Container

from cala_core.model.fields import Values
from cala_core.model.page import Page
from cala_core.site import Site

_DECLARED = ("price", "currency", "place", "author", "brand", "code")
_NO_NAME = re.compile(
    r".*\badmin(?:istrator)?|webmaster|super user|root|\S+@\S+|https?:.*|none|null|n/a", re.IGNORECASE
)
_NO_PRICE = re.compile(r"[^1-9]*")
_FEWEST_WITH_A_TEMPLATES_VALUE = 3


def page_values(site: Site, dated: Container[str]) -> dict[str, Values]:
    """By URL. The home page's author or place, where many pages repeat it, is the template's."""
    home = _declared(site.pages[0]).items()
    counts = Counter(pair for page in site.pages for pair in _declared(page).items() & home)
    templates = {pair for pair, count in counts.items() if count >= _FEWEST_WITH_A_TEMPLATES_VALUE}
    found = {}
    for page in site.pages:
        values: Values = {
            name: value
            for name, value in _declared(page).items()
            if (name, value) not in templates and not site.name.is_name(value)
            if name != "author" or page.url in dated  # elsewhere it is whoever set the page up
        }
        own = ((name, texts) for name, texts in page.selected.items() if name not in ("title", "date"))
        found[page.url] = values | {name: texts[0] if len(texts) == 1 else texts for name, texts in own}
    return found


def _declared(page: Page) -> dict[str, str]:
    left_out = ("price", "currency") if _NO_PRICE.fullmatch(page.metadata.price) else ()
    stated = ((name, getattr(page.metadata, name)) for name in _DECLARED if name not in left_out)
    return {name: value for name, value in stated if value and not _NO_NAME.fullmatch(value)}

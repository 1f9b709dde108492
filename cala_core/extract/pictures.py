"""The pictures that may be a page's own."""

import re
from collections.abc import Iterable

from lxml.etree import _Element as Element

from cala_core.extract.anchors import Resolver
from cala_core.model.page import Picture

_MOST_PICTURES = 40
_LONGEST_ALT = 300
_SMALLEST_SIDE = 80  # pixels; icons, badges and counters are smaller
_MOST_OBLONG = 4  # a banner's or a rule's width to its height
_SOURCES = ("data-src", "data-lazy-src", "data-original", "src")  # a lazily loaded one has a stand-in for `src`
_IMAGE_FILE = re.compile(r"\.(?:jpe?g|png|webp|avif|gif)(?:$|\?)", re.IGNORECASE)
_FURNITURE = re.compile(
    r"(?<![a-z])(?:icons?|ico|avatar|gravatar|badge|button|btn|arrow|bullet|spacer|sprite|emoji|placeholder|spinner"
    r"|loading|blank|pixel)(?![a-z])|logo|favicon|[{}]|\.(?:svg|gif|ico)(?:$|[?\s])",
    re.IGNORECASE,
)


def is_furniture(url: str, names: str = "") -> bool:
    """Whether an image's file name, or the `names` of its element, give it away as a logo or the like."""
    return bool(_FURNITURE.search(f"{url.rpartition('/')[2]} {names}"))


def find_pictures(images: Iterable[Element], resolve: Resolver) -> tuple[Picture, ...]:
    pictures: dict[Picture, None] = {}
    for image in images:
        if _is_teaser(image, resolve):
            continue
        alt = " ".join(image.get("alt", "").split())[:_LONGEST_ALT]
        source = next(filter(None, map(image.get, _SOURCES)), "")
        is_fit = source and _is_large(image) and not is_furniture(source, f"{image.get('class', '')} {alt}")
        if (url := (is_fit and resolve(source)) or "") or alt:
            pictures[Picture(url, alt)] = None
        if len(pictures) == _MOST_PICTURES:
            break
    return tuple(pictures)


def _is_teaser(image: Element, resolve: Resolver) -> bool:
    """A picture that leads to another page is that page's. One that leads to a larger copy of itself is not."""
    link = next(image.iterancestors("a"), None)
    address = "" if link is None else link.get("href", "").partition("#")[0]
    return bool(address) and not _IMAGE_FILE.search(address) and resolve(address) not in (None, resolve.url)


def _is_large(image: Element) -> bool:
    stated = (image.get(side, "").removesuffix("px") for side in ("width", "height"))
    sides = [float(side) for side in stated if side.isdecimal()]
    return not sides or (min(sides) >= _SMALLEST_SIDE and max(sides) <= _MOST_OBLONG * min(sides))

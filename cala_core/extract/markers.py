"""The parts of a page that are no text to find, or none to quote: by other engines' markers, and by what is hidden."""

import re
from collections.abc import Iterable, Iterator

from lxml import etree
from lxml.etree import _Element as Element

from cala_core.extract.selectors import compile_selectors
from cala_core.extract.text import Parts

# A selector is tried only on a page whose source holds its key, since trying one walks the whole tree.
_IGNORED = {
    b"data-pagefind-ignore": "[data-pagefind-ignore]",
    b"data-swiftype-index": "[data-swiftype-index=false]",
    b"data-elastic-exclude": "[data-elastic-exclude]",
    b"data-search-exclude": "[data-search-exclude]",
    b"data-addsearch": "[data-addsearch=exclude]",
    b"robots-no": ".robots-nocontent, .robots-noindex",
    b"<noindex": "noindex",
}
_KEPT = {
    b"data-pagefind-body": "[data-pagefind-body]",
    b"data-swiftype-index": "[data-swiftype-index=true]:not([data-swiftype-index=false] *)",
}
_UNQUOTED = {b"data-nosnippet": "[data-nosnippet]"}
_DATA_KEY = re.compile(rb"data-(?:pagefind|swiftype|elastic|search|addsearch|nosnippet)[a-z-]*")
_OFF = re.compile(rb"<!--\s*(?:(?:google|cludo)off:\s*(?:index|all)|(?:htdig_)?noindex)\s*-->")
_ON = re.compile(rb"<!--\s*(?:(?:google|cludo)on:\s*(?:index|all)|/(?:htdig_)?noindex|endnoindex)\s*-->")
_SWITCH_OFF, _SWITCH_ON = b'<link cala="off">', b'<link cala="on">'

_HAS_HIDDEN = re.compile(rb" hidden[ >=/\n]")
_HIDDEN = etree.XPath("body/descendant::*/@hidden/..")
_OPENED_BY_A_CONTROL = etree.XPath("//@aria-controls | //@data-target | //@data-bs-target")
_PANEL = re.compile(r"until-found|region|panel|accordion|collaps|tab-|answer", re.IGNORECASE)

_HAS_ICON_WORD = [re.compile(name + rb"[^<>]*+>\s*+[a-z][a-z\d_]++\s*+</") for name in (b"icon", b"symbols")]
_ICON_CLASS = re.compile(r"(?:^|[\s_-])icons?(?:\s|$)|material-(?:icons|symbols)")
_ICON_WORD = re.compile(r"\s*[a-z][a-z\d_]+\s*")


def with_switches(source: bytes) -> bytes:
    """Turns the comments that switch indexing off and on into elements, which the parser keeps."""
    return _ON.sub(_SWITCH_ON, _OFF.sub(_SWITCH_OFF, source)) if _OFF.search(source) else source


def drop_icon_words(root: Element, source: bytes) -> None:
    """An icon font draws the word in `<i class="material-icons">chevron_right</i>` as an arrow."""
    if any(pattern.search(source) for pattern in _HAS_ICON_WORD):
        for element in root.iter("i", "span", "mat-icon"):
            if _ICON_CLASS.search(element.get("class", "")) and _ICON_WORD.fullmatch(element.text or ""):
                element.text = None


def withhold(
    root: Element, source: bytes, containers: Iterable[Element], *, kept: list[Element], ignored: list[Element]
) -> Parts:
    """Empties what is not to be found. `kept` and `ignored` are the owner's choice, beside the page's own markers.

    The labels of the forms among `containers` are not quoted.
    """
    keys = {*_DATA_KEY.findall(source), *(key for key in (b"robots-no", b"<noindex") if key in source)}

    def marked(markers: dict[bytes, str]) -> list[Element]:
        selectors = tuple(selector for key, selector in markers.items() if key in keys)
        return compile_selectors(selectors)(root) if selectors else []

    hidden = _hidden(root) if _HAS_HIDDEN.search(source) else ()
    forms = (element for element in containers if element.tag == "form")
    controls = (control for form in forms for control in form.iter("label", "legend", "button"))
    parts = Parts(root, _outermost(kept or marked(_KEPT)), [*marked(_UNQUOTED), *controls])
    ignored = [*ignored, *marked(_IGNORED), *hidden]
    if _SWITCH_OFF in source:
        _empty_switched_off(root)
    for element in ignored:
        _empty(element)
    return parts


def _outermost(elements: list[Element]) -> list[Element]:
    chosen = set(elements)
    return [element for element in elements if chosen.isdisjoint(element.iterancestors())]


def _empty(element: Element) -> None:
    element.clear(keep_tail=True)
    element.tag = "span"  # which means nothing


def _empty_switched_off(root: Element) -> None:
    """The switches need not be siblings, so the elements between them stay, without what they say."""
    is_on = True
    for event, element in etree.iterwalk(root, events=("start", "end")):
        if element.tag == "link" and (switch := element.get("cala")):
            is_on = switch == "on"
        if is_on:
            continue
        if event == "end":
            element.tail = None
        elif element.tag == "img":
            _empty(element)
        elif element.tag != "script":
            element.text = None
            element.attrib.pop("itemprop", "")


def _hidden(root: Element) -> Iterator[Element]:
    """Not the panels that a reader can open, nor a whole page that waits for its script."""
    hidden = _HIDDEN(root)
    panels = {name.lstrip("#") for names in _OPENED_BY_A_CONTROL(root) for name in names.split()} if hidden else set()
    for element in hidden:
        names = " ".join(element.get(name, "") for name in ("hidden", "role", "class"))
        is_panel = element.get("id") in panels or element.get("aria-labelledby") or _PANEL.search(names)
        if not is_panel and not _follows_its_control(element) and next(element.iter("main", "h1"), None) is None:
            yield element


def _follows_its_control(element: Element) -> bool:
    before = element.getprevious()
    return before is not None and any(inner.get("aria-expanded") for inner in before.iter())

"""A title and a snippet, as text, from what someone else's index has stored and highlighted."""

import re

import lxml.html
from lxml import etree
from lxml.html.defs import block_tags

from cala_core.search.results import Span
from cala_core.search.results.foreign import Passage
from cala_core.search.results.passages import LENGTH, shorten

START, END = "\ufdd0", "\ufdd1"  # noncharacters, which Unicode keeps for such uses
LONGEST_HIGHLIGHTED = 100_000  # characters of a document

# What a CMS stores: `<!-- wp:paragraph --><p>Owls`, or `Owls <a href="/barns">roost`. A text may well say `<b>`.
_MARKUP = re.compile(r'^\s*<[a-z!]|</(?:p|div|li|h[1-6]|td|strong|em)>|<(?:a|img|span) [a-z-]+="|<br ?/?>')
_BLOCK_TAG = re.compile(rf"<(?=/?(?:br|figcaption|{'|'.join(sorted(block_tags))})\b)", re.IGNORECASE)  # it parts words
_MARKED = re.compile(f"{START}(.*?){END}", re.DOTALL)
_LEAD = 60  # characters before the first match


def is_html(text: str) -> bool:
    return bool(_MARKUP.search(text, endpos=LONGEST_HIGHLIGHTED))


def passage(marked: str) -> Passage:
    text = ""
    spans: list[Span] = []
    for number, part in enumerate(re.split(f"[{START}{END}]", " ".join(marked.split()))):
        if number % 2:
            spans.append((len(text), len(text) + len(part)))
        text += part
    return Passage(text, spans)


def passage_of_html(html: str, fragment: str) -> Passage:
    """The engine's `fragment` may begin or end within a tag, so it only tells which words matched."""
    text = text_of(html[:LONGEST_HIGHLIGHTED])
    words = sorted({text_of(word) for word in _MARKED.findall(fragment)} - {""}, key=len, reverse=True)
    matches = re.compile(rf"(?<![A-Za-z])(?:{'|'.join(map(re.escape, words)) or '(?!)'})(?![A-Za-z])")
    first = found.start() if (found := matches.search(text)) else 0
    start = (text.find(" ", first - _LEAD, first) + 1 or first) if first > _LEAD else 0
    shown = shorten(text[start : start + 2 * LENGTH], "", (), matches.search)
    return Passage(shown, [match.span() for match in matches.finditer(shown)])


def text_of(html: str) -> str:
    root = lxml.html.document_fromstring(f"<body>{_BLOCK_TAG.sub(' <', html)}")
    etree.strip_elements(root, "script", "style", with_tail=False)
    return " ".join(root.text_content().split())

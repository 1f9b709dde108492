"""Pages that a site has in several versions or languages: which are copies, and which copy to show."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from zlib import crc32

from msgspec import Struct

from cala_core.search.text.languages import primary
from cala_core.urls import CURRENT_VERSIONS, LANGUAGE, UNRELEASED_VERSIONS, VERSION, host_key, split_edition

_MOST_NUMBERS = 30  # more bare numbers in one place are the ids of things, not versions
_SKETCH = 96
# The share of words that copies have in common. It takes more where the URL leaves doubt, as `/hr/` and `/it/` do.
_ALIKE_VERSIONS = 0.5
_ALIKE = 0.75


class _Original(Struct):
    page_id: int
    title: list[str]  # without version or chapter numbers
    language: str
    sketch: frozenset[int]


class Editions:
    """Takes pages whose URLs differ only in a version or language for editions of one page."""

    def __init__(self, urls: Iterable[str]) -> None:
        slots: defaultdict[str, dict[str, str]] = defaultdict(dict)
        for url in urls:
            common, parts = split_edition(url)
            slots[host_key(url) + common][url] = " ".join(parts)
        self._pages = {
            url: (slot, label)
            for slot, labels in slots.items()
            if len(set(labels.values())) > 1 and sum(map(str.isdigit, labels.values())) <= _MOST_NUMBERS
            for url, label in labels.items()
        }
        self._originals: defaultdict[str, list[_Original]] = defaultdict(list)

    def __contains__(self, url: str) -> bool:
        """Whether the page has other editions. Only such a page may be asked for its `original`."""
        return url in self._pages

    def label(self, url: str) -> str:
        return self._pages.get(url, ("", ""))[1]

    def original(self, url: str, page_id: int, folded_title: str, folded_text: bytes, language: str) -> int:
        """The id of the first page seen of which this is a copy, or else its own."""
        slot, label = self._pages[url]
        title = [word for word in folded_title.split() if not re.fullmatch(rf"\d+|{VERSION}", word)]
        alike = _ALIKE_VERSIONS if is_unmistakable(label) else _ALIKE
        sketch = frozenset(sorted(map(crc32, set(folded_text.split())))[:_SKETCH])
        originals = self._originals[slot]
        for other in originals:
            if (other.title, other.language) == (title, language) and _likeness(sketch, other.sketch) >= alike:
                return other.page_id
        originals.append(_Original(page_id, title, language, sketch))
        return page_id


def is_unmistakable(label: str, language: str = "") -> bool:
    """Whether a label names an edition even without a copy to prove it: `v2` does, `12` and `hr` need not."""
    return any(
        primary(part) == language or (re.fullmatch(VERSION, part) and not part.isdigit()) for part in label.split()
    )


def _likeness(one: frozenset[int], other: frozenset[int]) -> float:
    """Estimate the Jaccard index of two sets from the smallest hashes of each."""
    smallest = sorted(one | other)[:_SKETCH]
    return len((one & other).intersection(smallest)) / len(smallest) if smallest else 1.0


def preference(label: str, language: str, chosen: Sequence[str], languages: Sequence[str]) -> tuple[object, ...]:
    """Sorts first the edition to show: in the reader's language, then the owner's choice, then the newest release."""
    parts = label.split()
    spoken = next((primary(part) for part in parts if re.fullmatch(LANGUAGE, part.lower())), language)
    version = [-int(number) for number in re.findall(r"\d+", label)]
    return (
        languages.index(spoken) if spoken in languages else len(languages),
        next((rank for rank, wanted in enumerate(chosen) if wanted in parts), len(chosen)),
        any(part in UNRELEASED_VERSIONS for part in parts),
        not any(part in CURRENT_VERSIONS for part in parts),
        bool(version),
        version,
    )

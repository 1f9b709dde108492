"""The owner's classes laid over the learnt ones."""

import re
from collections.abc import Iterable, Mapping, Sequence

from cala_core.patterns.classes import UrlClass, UrlClasses
from cala_core.patterns.classifier import Classifier
from cala_core.patterns.syntax import fixed_text

OwnClasses = Mapping[str, Sequence[str]]  # the patterns of each name

_SAMPLE_VALUES = {"{date}": "2001-02-03", "{number}": "1", "{hash}": "abcdef12", "{title}": "x-x-x-x", "{path}": "x/x"}


def overlay(learnt: Iterable[list[str]], own: OwnClasses) -> tuple[list[list[str]], tuple[str, ...]]:
    """Return what remains of the learnt classes, and the patterns to try before all others.

    The owner's pattern takes every URL it matches, except where a learnt one lies within it and spells out more: to
    rename `/wiki/{path}` leaves `/wiki/{path}?action=edit` a class of its own.
    """
    preferred = [pattern for patterns in own.values() for pattern in patterns]
    covers = {pattern: Classifier(UrlClasses(classes=(UrlClass(pattern, (pattern,)),))) for pattern in preferred}
    remaining = []
    for patterns in learnt:
        kept = []
        for pattern in patterns:
            sample = re.sub(r"\{\w+\}", lambda found: _SAMPLE_VALUES.get(found[0], "x"), pattern)
            around = [wider for wider, classify in covers.items() if classify(sample)]
            if pattern not in covers and all(_letters(pattern) > _letters(wider) for wider in around):
                kept.append(pattern)
                preferred += [pattern] if around else []
        if kept:
            remaining.append(kept)
    return remaining, tuple(preferred)


def _letters(pattern: str) -> int:
    return sum(map(str.isalnum, fixed_text(pattern)))

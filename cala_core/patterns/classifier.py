"""From a URL to its class: by one match of one regular expression, or by the template that its page was seen with."""

import re
from collections.abc import Iterator
from itertools import groupby

from cala_core.patterns import syntax
from cala_core.patterns.classes import UrlClasses
from cala_core.urls import path_key, without_www

_Rule = tuple[list[str], list[str]]  # the segments still to match, and the query's conditions


class Classifier:
    """Call it with a URL, or a bare path with its query. It gives the key of the class, or None if none fits."""

    def __init__(self, *sites: UrlClasses) -> None:
        self._keys: list[str | None] = [None]  # by group number
        self._seen: list[dict[str, str]] = [{}]  # likewise: the key of each page that the site's classes list
        branches = []
        for site in (host for each in sites for host in (each, *each.further_hosts)):
            rules = ordered_patterns(site)
            self._seen += [{page: entry.key for entry in site.classes for page in entry.pages}] * len(rules)
            self._keys += [key for key, _ in rules]
            tree = _tree([syntax.parts(pattern) for _, pattern in rules], syntax.ending_regex(site.paging))
            branches.append(_origin_regex(site.host) + tree)
        self._match = re.compile("|".join(branches)).match

    def __call__(self, url: str) -> str | None:
        rule = self._rule(url)
        return (self._seen[rule] and self._seen[rule].get(path_key(url))) or self._keys[rule]

    def by_pattern(self, url: str) -> str | None:
        """The class that the URL would have if its page had not been seen."""
        return self._keys[self._rule(url)]

    def _rule(self, url: str) -> int:
        found = self._match(url)
        return (found and found.lastindex) or 0


def ordered_patterns(site: UrlClasses) -> list[tuple[str, str]]:
    """Every pattern after the key of its class. The first that matches a URL decides."""
    rules = [(entry.key, pattern) for entry in site.classes if not entry.template for pattern in entry.patterns]
    return sorted(rules, key=lambda rule: (rule[1] not in site.preferred, syntax.precedence(rule[1])))


def regular_expressions(site: UrlClasses) -> Iterator[tuple[str, str]]:
    """`ordered_patterns` for other programs: each expression stands alone, in the syntax that Python and PCRE share."""
    ending = syntax.ending_regex(site.paging)
    for key, pattern in ordered_patterns(site):
        segments, conditions = syntax.parts(pattern)
        path = "".join(syntax.segment_regex(segment, ending) for segment in segments)
        yield key, f"^{_origin_regex(site.host)}{path}{ending}{syntax.query_regex(conditions)}"


def _origin_regex(host: str) -> str:
    name = re.escape(without_www(host)) if host else "[^/?#]+"
    return rf"(?:(?i:https?://(?:www\.)?{name})|(?=/))"


def _tree(rules: list[_Rule], ending: str) -> str:
    """Neighbours that begin alike share that beginning. Each rule ends in an empty group, which tells that it won."""
    branches = []
    for head, group in groupby(rules, key=_shared_start):
        if head:
            rest = [(segments[len(head) :], conditions) for segments, conditions in group]
            branches.append("".join(syntax.segment_regex(segment, ending) for segment in head) + _tree(rest, ending))
        else:
            branches.append(f"{ending}(?:{'|'.join(f'{syntax.query_regex(query)}()' for _, query in group)})")
    return f"(?:{'|'.join(branches) or '(?!)'})"


def _shared_start(rule: _Rule) -> list[str]:
    """A wildcard that spans segments cannot be shared: the longest span would decide, not the first rule."""
    segments = rule[0]
    return segments if segments and syntax.spans_segments(segments[0]) else segments[:1]

"""Which query parameters choose the kind of page, and which only choose its subject, order or extent."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, combinations

from cala_core.patterns.evidence import Sighting, Sightings, Traits, grouped
from cala_core.patterns.shapes import type_of, with_numbers_wild
from cala_core.patterns.syntax import literal

Conditions = tuple[str, ...]

_MOST_ACTIONS = 40

# Conventions of the web at large. They decide where no page was fetched that could show what a parameter does.
_ACTION_KEY = re.compile(
    r"\W*(?:a|act|action|c|cmd|command|controller|do|feed|func|function|m|method|mod|mode|module|op|option|p|page|r"
    r"|route|task|template|view)",
    re.IGNORECASE,
)
_REFINING_KEY = re.compile(
    r"\W*(?:page[ds]?|page_?(?:no|num|number|size)|pg|start(?:with)?|offset|limit|per_?page|sort.*|order.*|dir|direction"
    r"|asc|desc|filter.*|lang|language|locale|hl|highlight|hilit|sid|.*\[.*\])",
    re.IGNORECASE,
)
SEARCH_KEY = re.compile(r"q|s|query|search|keywords?", re.IGNORECASE)
_WORD = re.compile(r"[^\W\d][\w.:-]{0,30}(?:/[\w.{}-]{1,30}){0,3}")
_SCRIPT = re.compile(r".*\.(?:php[0-9]?|cgi|pl|aspx?|jsp|cfm|do|action)")


def refines(key: str) -> bool:
    """Whether the parameter pages, sorts or filters."""
    return bool(_REFINING_KEY.fullmatch(key))


def is_script(segment: str) -> bool:
    return bool(_SCRIPT.fullmatch(segment))


def by_query(urls: Sightings, is_front: bool) -> Iterator[tuple[Conditions, Sightings]]:
    """Part the URLs of one path. A front controller is a path that serves all kinds of pages."""
    return _by_action(urls, (), frozenset(), is_front)


def _by_action(
    urls: Sightings, conditions: Conditions, used: frozenset[str], is_front: bool
) -> Iterator[tuple[Conditions, Sightings]]:
    counts = Counter(chain.from_iterable(url.query for url in urls))
    keys = sorted(counts.keys() - used, key=lambda key: (not _ACTION_KEY.fullmatch(key), -counts[key], key))
    for key in keys[:_MOST_ACTIONS]:
        actions = grouped(urls, lambda url: _action(url, key))  # noqa: B023
        others = actions.pop("", [])
        # Once the action is known, it takes a conventional name to part its pages further.
        if actions and (_ACTION_KEY.fullmatch(key) or not conditions) and _are_actions(key, actions, others, is_front):
            for action, some in actions.items():
                yield from _by_action(some, (*conditions, action), used | {key}, is_front)
            yield from _by_action(others, conditions, used | {key}, is_front)
            return
    if is_front and not conditions:
        yield from _by_subject(urls)
    elif urls:
        yield conditions, urls


def _action(url: Sighting, key: str) -> str:
    """The condition that `key` would put on URLs like this one, if it named an action."""
    value = url.query.get(key, "")
    if "/" in value:  # a path inside a parameter
        value = "/".join(type_of(part) or literal(part) for part in value.split("/"))
    return f"{key}={value}" if _WORD.fullmatch(value) else ""


def _are_actions(key: str, actions: dict[str, list[Sighting]], others: Sightings, is_front: bool) -> bool:
    """An action has a few word-like values, each used on many subjects, whose pages differ."""
    size = sum(map(len, actions.values()))
    if len(actions) > _MOST_ACTIONS or size < 3 * len(actions):
        return False
    if size < sum(bool(url.query.get(key)) for url in others):  # most values are no words
        return False
    if key != "page" and refines(key):
        return False
    groups = [group for group in (*actions.values(), others) if group]
    templates = [traits for traits in map(Traits, groups) if traits.has_template]
    differing = [one.differ_from(other) for one, other in combinations(templates, 2)]
    if _ACTION_KEY.fullmatch(key):
        same_template = len(templates) > max(1, len(groups) / 2) and not any(differing)
        return _has_subjects(key, actions) and not same_template
    return is_front and len(actions) > 1 and _has_subjects(key, actions) and _take_own_parameters(key, actions)


def _has_subjects(key: str, actions: dict[str, list[Sighting]]) -> bool:
    subjects = {
        (url.segments, *sorted(pair for pair in url.query.items() if pair[0] == key or not refines(pair[0])))
        for urls in actions.values()
        for url in urls
    }
    return len(subjects) >= 2 * len(actions)


def _take_own_parameters(key: str, actions: dict[str, list[Sighting]]) -> bool:
    """Whether the value foretells which other parameters a URL has."""
    usual = {}
    for action, urls in actions.items():
        usual[action] = Counter(frozenset(_telling_keys(url)) for url in urls).most_common(1)[0]
    sizes = Counter[frozenset[str]]()
    for keys, count in usual.values():
        sizes[keys] += count
    total = sum(map(len, actions.values()))
    return sizes.total() >= 0.8 * total and max(sizes.values()) <= 0.8 * sizes.total()


def _telling_keys(url: Sighting) -> Iterator[str]:
    """A key without a value may hold the id itself, as in `?article12`."""
    for key, value in url.query.items():
        if not refines(key) and (value or (key := with_numbers_wild(key)).endswith("}")):
            yield key


def _by_subject(urls: Sightings) -> Iterator[tuple[Conditions, Sightings]]:
    """Without an action, the key that names the subject is the route, and a second key asks for a view of it."""
    for subject, some in _by_commonest_key(urls, ""):
        views = [("", some)] if not subject or SEARCH_KEY.fullmatch(subject) else _by_commonest_key(some, subject)
        pages = {url.page.url for url in some if url.page and set(_telling_keys(url)) == {subject}}
        plain: list[Sighting] = []
        for view, viewed in views:
            same_pages = [url.page.url in pages for url in viewed if url.page]
            if view and len(viewed) >= 3 and not (same_pages and all(same_pages)):
                yield (_condition(subject, viewed), _condition(view, viewed)), viewed
            else:
                plain += viewed
        if plain:
            yield (_condition(subject, plain),) if subject else (), plain


def _by_commonest_key(urls: Sightings, besides: str) -> list[tuple[str, list[Sighting]]]:
    keys = {url: [key for key in _telling_keys(url) if key != besides] for url in urls}
    counts = Counter(chain.from_iterable(keys.values()))
    return list(grouped(urls, lambda url: max(keys[url], key=lambda key: (counts[key], key), default="")).items())


def _condition(key: str, urls: Sightings) -> str:
    if key.endswith("}"):
        return key
    types = {type_of(url.query.get(key, "")) for url in urls}
    return f"{key}={(len(types) == 1 and types.pop()) or '{text}'}"

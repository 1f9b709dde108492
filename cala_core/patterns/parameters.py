"""Which query parameters choose the kind of page, and which only choose its subject, order or extent."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import chain, combinations

from cala_core.patterns.evidence import NEARLY_ALL, Branches, SeenUrl, Sightings, Traits, flatten, grouped
from cala_core.patterns.shapes import type_of, with_numbers_wild
from cala_core.patterns.syntax import literal

Conditions = tuple[str, ...]

_MOST_ACTIONS = 40  # a parameter with more values names subjects
_FEWEST_URLS = 3  # for a parameter to make a class
_MANY_VARIANTS = 8  # URLs of one subject with a parameter of its own, for the subject to be a class,
_VARIANT_SHARE = 1 / 4  # and their share of all its URLs

# Conventions of the web at large. They decide where no page was fetched that could show what a parameter does.
_ACTION_KEY = re.compile(
    r"\W*(?:act|action|cmd|command|controller|do|feed|func|function|method|mod|mode|module|op|option|route|task"
    r"|template|view)",
    re.IGNORECASE,
)
_FRONT_ACTION_KEY = re.compile(r"[acmr]|page")  # on other paths these are filters
_REFINING_KEY = re.compile(
    r"\W*(?:page[ds]?|page_?(?:no|num|number|size)|pg|start(?:with)?|offset|limit|per_?page|sort.*|order.*"
    r"|dir|direction|asc|desc|filter.*|.*facet.*|lang|language|locale|hl|highlight|hilit|sid|.*\[.*\])",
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

    def is_conventional(key: str) -> bool:
        return bool(_ACTION_KEY.fullmatch(key) or (is_front and _FRONT_ACTION_KEY.fullmatch(key)))

    keys = sorted(counts.keys() - used, key=lambda key: (not is_conventional(key), -counts[key], key))
    for key in keys[:_MOST_ACTIONS]:
        # Under any other name, only the parameter that routes nearly all of a front controller's URLs can be one.
        if not is_conventional(key) and (
            conditions or not is_front or refines(key) or counts[key] < NEARLY_ALL * len(urls)
        ):
            continue
        actions = grouped(urls, partial(_action, key))
        others = actions.pop("", [])
        is_believed = is_front and is_conventional(key)
        if _are_few_words(key, actions, others) and (is_believed or _lead_apart(actions, others, is_conventional(key))):
            for action, some in actions.items():
                yield from _by_action(some, (*conditions, action), used | {key}, is_front)
            yield from _by_action(others, conditions, used | {key}, is_front)
            return
    if is_front and not conditions:
        yield from _by_subject(urls)
    elif urls:
        yield conditions, urls


def _action(key: str, url: SeenUrl) -> str:
    """The condition that `key` would put on URLs like this one, if it named an action."""
    value = url.query.get(key, "")
    if "/" in value:  # a path inside a parameter
        value = "/".join(type_of(part) or literal(part) for part in value.split("/"))
    return f"{key}={value}" if _WORD.fullmatch(value) else ""


def _are_few_words(key: str, actions: Branches, others: Sightings) -> bool:
    """An action has a few word-like values, each used on several subjects: `?do=edit&id=a`, `?do=edit&id=b`."""
    subjects = {
        (url.segments, *sorted(pair for pair in url.query.items() if pair[0] == key or not refines(pair[0])))
        for url in flatten(actions)
    }
    no_words = sum(bool(url.query.get(key)) for url in others)
    return 0 < len(actions) <= _MOST_ACTIONS and len(subjects) >= max(_FEWEST_URLS, 2 * len(actions), no_words)


def _lead_apart(actions: Branches, others: Sightings, is_conventional: bool) -> bool:
    """Whether the values give different kinds of page. A conventional name is believed unless templates deny it."""
    groups = [group for group in (*actions.values(), others) if group]
    templates = [traits for traits in map(Traits, groups) if traits.has_template]
    differing = [one.differ_from(other) for one, other in combinations(templates, 2)]
    if sum("{" in action for action in actions) > len(actions) / 2 or _take_own_parameters(actions):
        return True
    if is_conventional:
        return any(differing) or len(templates) <= max(1, len(groups) / 2)
    return sum(differing) > len(differing) / 2


def _take_own_parameters(actions: Branches) -> bool:
    """Whether the value foretells which other parameters a URL has: `?x=thread&t=7`, but `?x=member&u=7`."""
    sizes = Counter[frozenset[str]]()
    for urls in actions.values():
        [(usual, count)] = Counter(frozenset(_telling_keys(url)) for url in urls).most_common(1)
        sizes[usual] += count
    return sizes.total() >= NEARLY_ALL * len(flatten(actions)) and max(sizes.values()) <= NEARLY_ALL * sizes.total()


def _telling_keys(url: SeenUrl) -> Iterator[str]:
    """A key without a value may hold the id itself, as in `?article12`."""
    for key, value in url.query.items():
        if not refines(key) and (value or (key := with_numbers_wild(key)).endswith("}")):
            yield key


def _by_subject(urls: Sightings) -> Iterator[tuple[Conditions, Sightings]]:
    """Without an action, the key that names the subject is the route: `/?p=7` is a post and `/?cat=7` a list."""
    for subject, some in _by_commonest_key(urls, ""):
        if not subject:
            yield (), some
        elif SEARCH_KEY.fullmatch(subject):
            yield (_condition(subject, some),), some
        else:
            yield from _by_view(some, subject)


def _by_view(urls: Sightings, subject: str) -> Iterator[tuple[Conditions, Sightings]]:
    """A second key asks for another view, as in `?id=tea&rev=5`, unless it was seen to give the same page."""
    by_value = grouped(urls, lambda url: url.query.get(subject, ""))
    for value in _special_values(by_value, subject):
        yield (f"{subject}={literal(value)}",), by_value.pop(value)
    plain_pages = {url.page for url in urls if url.page and set(_telling_keys(url)) == {subject}}
    plain: list[SeenUrl] = []
    for view, some in _by_commonest_key(flatten(by_value), subject):
        pages = {url.page for url in some if url.page}
        if view and len(some) >= _FEWEST_URLS and not (pages and pages <= plain_pages):
            yield (_condition(subject, some), _condition(view, some)), some
        else:
            plain += some
    if plain:
        yield (_condition(subject, plain),), plain


def _special_values(by_value: Branches, subject: str) -> list[str]:
    """Among many subjects, the few that take parameters which no other does, as `title=Special:Search` takes `q`."""
    keys = {value: {key for url in urls for key in url.query} - {subject} for value, urls in by_value.items()}
    users = Counter(chain.from_iterable(keys.values()))

    def is_special(urls: Sightings) -> bool:
        return sum(any(users[key] == 1 for key in url.query) for url in urls) >= max(
            _MANY_VARIANTS, _VARIANT_SHARE * len(urls)
        )

    return [value for value, urls in by_value.items() if len(by_value) > _MOST_ACTIONS and is_special(urls)]


def _by_commonest_key(urls: Sightings, besides: str) -> list[tuple[str, list[SeenUrl]]]:
    keys = {url: [key for key in _telling_keys(url) if key != besides] for url in urls}
    counts = Counter(chain.from_iterable(keys.values()))
    return list(grouped(urls, lambda url: max(keys[url], key=lambda key: (counts[key], key), default="")).items())


def _condition(key: str, urls: Sightings) -> str:
    if key.endswith("}"):
        return key
    types = {type_of(url.query.get(key, "")) for url in urls}
    return f"{key}={(len(types) == 1 and types.pop()) or '{text}'}"

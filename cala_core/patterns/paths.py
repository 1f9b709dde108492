"""The prefix tree of a site's paths, in which values give way to wildcards and route words stay."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import chain

from cala_core.patterns import shapes
from cala_core.patterns.evidence import Sighting, Sightings, Traits, grouped, hub_count
from cala_core.patterns.parameters import is_script, refines
from cala_core.patterns.published import significant
from cala_core.patterns.shapes import Branches, flatten, stem_and_extension

Route = tuple[str, ...]

_DEEPEST = 24  # longer paths come from crawler traps
_CROWD = 15  # so many siblings that behave alike are data: nobody writes that many routes to do one thing
_MOST_ACTIONS = 25  # of one kind of thing
_LANGUAGE = re.compile(r"[a-z]{2}(?:[-_][a-zA-Z]{2,4})?")


def routes(urls: Sightings) -> Iterator[tuple[Route, list[Sighting]]]:
    """Yield each path pattern with its URLs."""
    return _grow((), [url for url in urls if len(url.segments) <= _DEEPEST], hub_count(urls) or 1, at_top=True)


def _grow(route: Route, urls: Sightings, hubs: int, at_top: bool) -> Iterator[tuple[Route, list[Sighting]]]:
    """`at_top` holds until the site's routes have parted: below the folder it is mounted in, and its languages."""
    depth = len(route)
    branches = grouped(urls, lambda url: url.segments[depth] if len(url.segments) > depth else "")
    if here := branches.pop("", None):
        yield route, here

    if at_top:
        languages = {token: below for token, below in branches.items() if _LANGUAGE.fullmatch(token)}
        if len(languages) > 1 and len(flatten(languages)) > 0.8 * len(urls):
            yield from _grow((*route, "{slug}"), flatten(languages), hubs, at_top)
            branches = {token: below for token, below in branches.items() if token not in languages}

    follows_value = not at_top and "{" in route[-1]
    for segment, family in _part(branches, depth, hubs, at_top, follows_value):
        below = flatten(family)
        yield from _grow((*route, segment), below, hubs, at_top and "{" not in segment and len(below) > 0.9 * len(urls))


def _part(branches: Branches, depth: int, hubs: int, at_top: bool, follows_value: bool) -> list[tuple[str, Branches]]:
    """Sort sibling tokens into route words and families of values."""
    parts = list(shapes.take_identifiers(branches))
    named = {token: urls for shape, family in parts if "{slug}" in shape for token, urls in family.items()}
    for namespace, words in shapes.namespaces(branches).items():
        siblings = _Siblings(words, named, depth, hubs, at_top)
        kept = siblings.route_words() | (siblings.actions() if follows_value else set())
        parts += [(token, {token: urls}) for token, urls in words.items() if token in kept]
        values = {token: urls for token, urls in words.items() if token not in kept}
        parts += shapes.word_families(values, namespace)
    return parts


class _Siblings:
    """The words that follow one prefix. A folder has longer paths beneath it; a leaf has none."""

    def __init__(self, words: Branches, named: Branches, depth: int, hubs: int, at_top: bool) -> None:
        self._words, self._depth, self._hubs, self._at_top = words, depth, hubs, at_top
        self._pages: Branches = {}  # the URLs that end in each token
        self._folders: Branches = {}
        for token, urls in (named | words).items():
            for goes_on, some in grouped(urls, lambda url: len(url.segments) > depth + 1).items():
                if token in words or not goes_on:
                    (self._folders if goes_on else self._pages)[token] = some
        self._leaves = {token: urls for token, urls in self._pages.items() if token not in self._folders}

    def route_words(self) -> set[str]:
        """A folder is a route word until it is shown to be a value, and a leaf the other way round."""
        values = self._parallel() | self._sections() | self._insignificant() if self._folders else set()
        return (self._folders.keys() - values) | self._endpoints()

    def actions(self) -> set[str]:
        """The words that follow many different values, as `edit` does in `/{number}/edit`."""
        subjects = {token: {url.segments[: self._depth] for url in urls} for token, urls in self._words.items()}
        everyone = len(set[Route]().union(*subjects.values()))
        recurring = {token for token, some in subjects.items() if len(some) >= max(2, min(3, everyone))}
        if len(recurring) > _MOST_ACTIONS:
            return set()
        crowd = Traits([url for token, urls in self._words.items() if token not in recurring for url in urls])
        return {
            token
            for token in recurring
            if 2 * len(subjects[token]) > everyone or not Traits(self._words[token]).pass_for(crowd)
        }

    def _parallel(self) -> set[str]:
        """Folders that go on with the same words, as projects do with `issues` and `wiki`.

        So do `/tree/src` and `/log/src`. But where two URLs differ only in a value, their links stand in one place and
        read alike, and where they differ in a route word, they don't.
        """
        after = self._depth + 1
        onward = {
            token: Counter(url.segments[after] for url in urls if not re.search("[0-9]", url.segments[after]))
            for token, urls in self._folders.items()
        }
        users = Counter(chain.from_iterable(onward.values()))
        candidates = []
        for token, words in onward.items():
            shared = [count for word, count in words.items() if users[word] > 1]
            if 2 * sum(shared) > len(self._folders[token]) or (len(shared) > 2 and len(self._folders) >= _CROWD):
                candidates.append(token)

        twins = grouped(chain(*map(self._folders.get, candidates)), lambda url: (url.segments[after:], *url.query))
        votes: Counter[str] = Counter()
        for urls in twins.values():
            links = {
                token: {link for url in some for link in url.labels.items()} for token, some in self._by_token(urls)
            }
            readers = Counter(chain.from_iterable(links.values()))
            for token in links if len(links) > 1 else ():
                votes[token] += 1 if any(readers[link] > 1 for link in links[token]) else -1
        parallel = {token for token in candidates if votes[token] >= 0}
        return parallel if len(parallel) > 1 else set()

    def _by_token(self, urls: Sightings) -> Iterator[tuple[str, list[Sighting]]]:
        return iter(grouped(urls, lambda url: url.segments[self._depth]).items())

    def _sections(self) -> set[str]:
        """Folders of a tree of pages: each is a page itself, and what lies in it is like what lies beside it."""
        stems = {re.sub(r"[-_][0-9]+$", "", stem_and_extension(token)[0]) for token in self._pages}
        sections = {
            token: Traits(urls)
            for token, urls in self._folders.items()
            if token in stems and not shapes.type_of(urls[len(urls) // 2].segments[self._depth + 1])
        }
        if not sections:
            return set()
        leaves = Traits(flatten(self._leaves))
        largest = sorted(sections, key=lambda token: -sections[token].size)[:_CROWD]
        nested = {token for token in sections if self._is_nested(token)}

        def alike(token: str, others: Traits, both_nested: bool) -> bool:
            ours = sections[token]
            return ours.pass_for(others) and (ours.match(others) or both_nested or not self._at_top)

        found = set()
        for token, ours in sections.items():
            peers = [other for other in largest if other != token]
            like_peers = any(
                alike(token, sections[other], {token, other} <= nested)
                and (token in nested or other in nested or ours.match(sections[other]))
                for other in peers
            )
            if like_peers or alike(token, leaves, False):
                found.add(token)
        # A section too small to show its template goes with those that have shown theirs.
        shown = Traits([url for token in sorted(found) for url in self._folders[token]])
        return found | {token for token, ours in sections.items() if not ours.has_template and ours.mingle_with(shown)}

    def _is_nested(self, token: str) -> bool:
        """Whether a page in the folder has pages beneath it in turn."""
        paths = {url.segments for url in self._folders[token]}
        return any(path[:-1] in paths for path in paths)

    def _insignificant(self) -> set[str]:
        """The published criterion, held to folders that are linked like a crowd of their siblings."""
        siblings = self._folders if self._at_top else self._pages | self._words
        estimators = {token: hub_count(urls) / self._hubs for token, urls in siblings.items()}
        rare = estimators.keys() - significant(estimators)
        if len(rare) < _CROWD:
            return set()
        users = Counter(where for token in rare for where in {at for url in siblings[token] for at in url.labels})
        crowded = {where for where, count in users.items() if count >= _CROWD}
        return {
            token
            for token in rare & self._folders.keys()
            if sum(1 if where in crowded else -1 for url in self._folders[token] for where in url.labels) > 0
        }

    def _endpoints(self) -> set[str]:
        """Leaves that take parameters of their own, as `/search` does beside `/about`."""
        users: defaultdict[str, int] = defaultdict(int)
        keys = {token: {key for url in urls for key in url.query} for token, urls in self._pages.items()}
        for token, urls in self._pages.items():
            keys[token] |= {"page"} if any(url.paged for url in urls) else set()
            for key in keys[token]:
                users[key] += 1

        def is_endpoint(token: str, urls: Sightings) -> bool:
            own = [key for key in keys[token] if users[key] < _CROWD]
            if is_script(token) and own:
                return True
            if len(urls) < 3 or not own or self._at_top:
                return len(urls) >= 3 and bool(own)
            needs_query = all(url.query for url in urls)
            return any(not refines(key) and (needs_query or users[key] == 1) for key in own)

        return {token for token, urls in self._leaves.items() if token in self._words and is_endpoint(token, urls)}

"""Which of the words that follow one prefix are route words, and which are values.

To take two route words for values mixes their classes, while to take a value for a route word only divides one. So a
folder is a route word until it is shown to be a value, and sharing a template or a place is never proof enough.
"""

import re
from collections import Counter, defaultdict
from itertools import chain

from cala_core.patterns.evidence import NEARLY_ALL, Branches, Sightings, Traits, flatten, grouped, hub_count
from cala_core.patterns.parameters import is_script, refines
from cala_core.patterns.published import significant
from cala_core.patterns.shapes import stem_and_extension, type_of

_CROWD = 15  # so many siblings that behave alike are data: nobody writes that many routes to do one thing
MOST_ACTIONS = 25  # on one kind of thing
_FEWEST_COPIES = 5  # siblings that are alike, for that to be no accident
_FEWEST_CHAPTERS = 3
_FEWEST_USES = 3  # values before an action, hubs that link to a route word, or URLs of an endpoint
_MOST_NOUNS = 3  # in an owner's folder, such as `projects` and `teams` in `/ada/`
_MOST_ENDPOINTS = 3  # siblings that share a parameter
_NAMED_SHARE = 0.7  # of the subpages in a tree that have a name of their own, and no number or repeated word
_SMALL_SHARE = 1 / 4  # of the pages beside a section, of the hubs, or of a folder's URLs

# Every controller has these, so sharing them does not make two folders one route.
VERB = re.compile(r"view|show|details?|display|read|index|list|edit|update|new|add|create|delete|print", re.IGNORECASE)
_DIGIT = re.compile("[0-9]")
_ID_SUFFIX = re.compile(r"[-_][0-9]+$")


class Siblings:
    """A folder is a word with longer paths beneath it; a leaf has none. `named` are siblings known to hold an id."""

    def __init__(self, words: Branches, named: Branches, depth: int, hubs: int, at_top: bool) -> None:
        self._words, self._depth, self._hubs, self._at_top = words, depth, hubs, at_top
        self._pages: Branches = {}  # the URLs that end in each token
        self._folders: Branches = {}  # those that go on, other than to an action
        for token, urls in chain(words.items(), named.items()):
            for url in urls:
                if len(url.segments) == depth + 1:
                    self._pages.setdefault(token, []).append(url)
                elif token in words and not url.action:
                    self._folders.setdefault(token, []).append(url)

    def route_words(self) -> set[str]:
        values = set()
        if self._folders:
            values = self._parallel() | self._sections() | self._copies() | self._insignificant()
            values |= self._chapters() if self._at_top else set()
            values -= self._views(values) | self._applications()
        if len(self._words) == 1 and not values and (self._at_top or len(flatten(self._words)) > 2):
            return set(self._words)
        return (self._folders.keys() - values) | self._endpoints() | self._actions_below(values)

    def actions(self) -> set[str]:
        """After a value, a route word is one that follows many different values, as `edit` does in `/{number}/edit`."""
        subjects = {token: {url.segments[self._depth - 1] for url in urls} for token, urls in self._words.items()}
        everyone = len(set[str]().union(*subjects.values()))
        recurring = {
            token for token, some in subjects.items() if len(some) >= (_FEWEST_USES if everyone > _FEWEST_USES else 2)
        }
        if len(recurring) > MOST_ACTIONS:  # the same pages in each version, say
            return self.route_words()
        usual = {token for token in recurring if len(subjects[token]) > max(2, everyone / 2)}
        if usual == recurring:
            return usual
        crowd = Traits([url for token, urls in self._words.items() if token not in recurring for url in urls])
        return usual | {token for token in recurring - usual if not Traits(self._words[token]).pass_for(crowd)}

    def _insignificant(self) -> set[str]:
        """Folders that few hubs link to (the published criterion), from lists that hold many siblings: `/{user}/`."""
        siblings = self._folders if self._at_top else self._pages | self._words
        if len(siblings) < _CROWD:
            return set()
        counts = {token: hub_count(urls) for token, urls in siblings.items()}
        kept = significant({token: count / self._hubs for token, count in counts.items()})
        # On a large site most siblings are in no sampled hub, and one that happens to be in two is no outlier.
        rare = {token for token, count in counts.items() if token not in kept or count < min(_FEWEST_USES, self._hubs)}
        users = Counter(where for token in rare for where in {at for url in siblings[token] for at in url.labels})
        return {
            token
            for token in rare & self._folders.keys()
            if sum(1 if users[where] >= _CROWD else -1 for url in self._folders[token] for where in url.labels) > 0
        }

    def _parallel(self) -> set[str]:
        """Folders that go on with the same nouns: `/tea/issues` and `/cup/issues`, or `/ada/projects/tea/issues`."""
        owners = {
            token: urls
            for token, urls in self._folders.items()
            if len(held := {url.segments[self._depth + 1] for url in urls}) <= _MOST_NOUNS and all(map(_is_noun, held))
        }
        return self._going_on_alike(self._folders, self._depth + 1) or self._going_on_alike(owners, self._depth + 2)

    def _going_on_alike(self, folders: Branches, depth: int) -> set[str]:
        onward = {
            token: Counter(url.segments[depth] for url in urls if len(url.segments) > depth)
            for token, urls in folders.items()
        }
        users = Counter(chain.from_iterable(onward.values()))
        nouns = {word for word, count in users.items() if count > 1 and _is_noun(word)}
        alike = set()
        for token, words in (
            onward.items() if len(nouns) >= (2 if self._at_top and len(folders) < _CROWD / 2 else 1) else ()
        ):
            shared = [count for word, count in words.items() if word in nouns]
            if 2 * sum(shared) > len(folders[token]) or (len(shared) > 2 and len(folders) >= _CROWD):
                alike.add(token)
        alike = {token for token in alike if not _is_controller(folders[token], depth)}
        return alike if len(alike) > 1 else set()

    def _sections(self) -> set[str]:
        """Folders of a tree of pages: each is a page itself, and what lies in it is like what lies beside it.

        At the top, `/blog` and `/shop` are pages too, and search results list the contents of both. There it takes
        more: a tree that goes deeper, or the template of many pages beside it.
        """
        stems = {_ID_SUFFIX.sub("", stem_and_extension(token)[0]) for token in self._pages}
        sections = {
            token: Traits(urls)
            for token, urls in self._folders.items()
            if (token in self._pages or token in stems) and not type_of(urls[len(urls) // 2].segments[self._depth + 1])
        }
        if not sections:
            return set()
        beside = Traits(flatten(self._pages))
        trees = sorted(filter(self._is_tree, sections), key=lambda token: -sections[token].size)
        if not self._at_top:
            found = {token for token, ours in sections.items() if ours.pass_for(beside)}
            found |= {token for token in trees if sections[token].mingle_with(beside)}
        elif len(self._pages) - len(sections) >= _CROWD:
            # Where one folder holds nearly the whole site, it may be a route (`/wiki`) as well as a mount.
            slight = {
                token
                for token, ours in sections.items()
                if self._depth and ours.size <= _SMALL_SHARE * len(self._pages)
            }
            found = {token for token, ours in sections.items() if ours.match(beside)}
            found |= {token for token in slight if sections[token].pass_for(beside)}
        else:
            found = set()
        for token in trees:
            if any(other != token and sections[token].pass_for(sections[other]) for other in trees[:_CROWD]):
                found.add(token)

        # A flat section goes with these if it has their template, or is no larger than they are.
        shown = Traits([url for token in sorted(found) for url in self._folders[token]])
        return found | {
            token
            for token, ours in sections.items()
            if ours.pass_for(shown) and (ours.match(shown) or ours.size * len(found) <= shown.size)
        }

    def _is_tree(self, token: str) -> bool:
        """Whether pages in the folder have pages beneath them in turn, under names of their own."""
        paths = {url.segments for url in self._folders[token]}
        names = [path[-1] for path in paths if path[:-1] in paths or (*path[:-2], f"{path[-2]}.html") in paths]
        return len(names) > 1 and len({name for name in names if not type_of(name)}) > _NAMED_SHARE * len(names)

    def _copies(self) -> set[str]:
        """Below the top: many folders of HTML files with one template, such as `/api/list/` and `/api/map/`."""
        if self._at_top or len(self._folders) < _FEWEST_COPIES:
            return set()
        folders = {
            token: urls
            for token, urls in self._folders.items()
            if (extensions := Counter(stem_and_extension(url.segments[-1])[1] for url in urls if not url.query))
            and extensions[".html"] > extensions.total() / 2
        }
        everything = Traits(flatten(folders))
        copies = {token for token, urls in folders.items() if not Traits(urls).differ_from(everything)}
        return copies if len(copies) >= _FEWEST_COPIES else set()

    def _chapters(self) -> set[str]:
        """At the top: folders whose pages stand in one menu, have one template, and are nearly the whole site."""
        fewest = max(_FEWEST_COPIES, _SMALL_SHARE * self._hubs)
        listed = {
            token: urls
            for token, urls in self._folders.items()
            if sum(url.hubs.bit_count() >= fewest for url in urls) > len(urls) / 2
        }
        everything = Traits(flatten(listed))
        chapters = {token: urls for token, urls in listed.items() if Traits(urls).pass_for(everything)}
        is_manual = len(chapters) >= _FEWEST_CHAPTERS and len(flatten(chapters)) > NEARLY_ALL * len(
            flatten(self._words)
        )
        return set(chapters) if is_manual and everything.has_template else set()

    def _views(self, folders: set[str]) -> set[str]:
        """Folders that show the same things in different ways, as `/tree/src` and `/log/src` do.

        Where two URLs differ only in a value, their links stand in one place and read the same. Where they differ in a
        route word, they don't.
        """
        urls = (url for token in folders for url in self._folders[token])
        votes = Counter[str]()
        for twins in grouped(urls, lambda url: (url.segments[self._depth + 1 :], *url.query.items())).values():
            if len({url.segments[self._depth] for url in twins}) > 1 and not _DIGIT.search(twins[0].segments[-1][:1]):
                readers = Counter(chain.from_iterable(url.labels.items() for url in twins))
                for url in twins:
                    votes[url.segments[self._depth]] += (
                        -1 if any(readers[link] > 1 for link in url.labels.items()) else 1
                    )
        return {token for token in folders if votes[token] > _SMALL_SHARE * len(self._folders[token])}

    def _applications(self) -> set[str]:
        """Folders whose own page takes a parameter that no sibling does, as `/search?q=tea` above `/search/help`."""
        keys, users = self._parameters()
        return {
            token
            for token in self._folders.keys() & self._pages.keys()
            if self._at_top
            and len(self._pages[token]) >= _CROWD
            and any(users[key] == 1 and not refines(key) for key in keys[token])
        }

    def _actions_below(self, values: set[str]) -> set[str]:
        """A word that is an action in most sibling folders is one here too: `/edit` beside `/tea/edit`."""
        below = Counter(
            word for token in values for word in {url.segments[self._depth + 1] for url in self._folders[token]}
        )
        return {word for word in below.keys() & self._words.keys() if below[word] > max(2, len(values) / 2)}

    def _endpoints(self) -> set[str]:
        """Leaves that take parameters of their own, as `/search` does beside `/about`."""
        keys, users = self._parameters()
        all_stand_alone = all(any(not url.query for url in self._pages[token]) for token in keys)
        crowd = min(_CROWD, max(_FEWEST_COPIES, NEARLY_ALL * len(self._pages))) if all_stand_alone else _CROWD

        def is_endpoint(token: str) -> bool:
            urls = self._pages[token]
            has_rare_key = any(users[key] < crowd for key in keys[token])
            if is_script(token):
                return has_rare_key or all(url.query for url in urls)
            if self._at_top:
                return has_rare_key and len(urls) >= _FEWEST_USES
            most_users = _MOST_ENDPOINTS if all(url.query for url in urls) else 1
            return (
                len(urls) >= _FEWEST_USES
                and 0 < max((users[k] for k in keys[token] if not refines(k)), default=0) <= most_users
            )

        return {token for token in keys if token in self._words and token not in self._folders and is_endpoint(token)}

    def _parameters(self) -> tuple[dict[str, set[str]], Counter[str]]:
        """The query keys of each token that has some, and how many tokens use each key."""
        keys: dict[str, set[str]] = {}
        for token, urls in self._pages.items():
            for url in urls:
                if url.query or url.paged:
                    keys.setdefault(token, set()).update(url.query, ["page"] if url.paged else [])
        return keys, Counter(chain.from_iterable(keys.values()))


def _is_controller(urls: Sightings, depth: int) -> bool:
    """Whether the words at `depth` are verbs in any language: one is a known verb, or two act on the same ids."""
    objects = defaultdict(set)
    for url in urls:
        if len(url.segments) > depth + 1:
            objects[url.segments[depth]].add(url.segments[depth + 1])
    ids = [frozenset(some) for some in objects.values() if len(some) > _FEWEST_COPIES and all(map(str.isdigit, some))]
    return len(set(ids)) < len(ids) or any(map(VERB.fullmatch, objects))


def _is_noun(word: str) -> bool:
    return not (_DIGIT.search(word) or VERB.fullmatch(word))

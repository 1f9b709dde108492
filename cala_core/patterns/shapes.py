"""The shapes of tokens: typed wildcards, and the affixes that mark one kind of page among its siblings."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import chain

from cala_core.patterns.evidence import Branches, Sightings, Traits, flatten, grouped

_FEWEST = 3  # tokens of one shape, for it to be no accident
_FEWEST_WITH_AFFIX = 5  # URLs, for an affix such as `-members` to mark a class,
_AFFIX_SHARE = 1 / 20  # and their share of the siblings' URLs
_PLAIN_SHARE = 1 / 10  # of the siblings that have no prefix, for `Talk:` to be a namespace
_TITLE_WORDS = 4  # as the wildcard `{title}` has it
_EXTREME_SHARE = 1 / 5  # of the siblings that have one word, and that have more than a title needs
_MOST_SHAPES = 20  # among siblings
_MOST_PATHS = 8  # through one token, for it to be a single page with its actions, and no year full of posts

LANGUAGE = re.compile(r"[a-z]{2}(?:[-_][a-zA-Z]{2,4})?")
_EXTENSION = re.compile(r"\.[a-zA-Z][a-zA-Z0-9]{1,4}$")
_DOCUMENT = re.compile(r"\.(?:x?html?|php|aspx?|jsp|pdf|xml|json|csv|rss|atom|png|jpe?g|gif|svg|webp)$", re.IGNORECASE)
_TYPED = re.compile(
    r"(?P<number>[0-9]+)|(?P<date>[0-9]{4}-[0-9]{2}(?:-[0-9]{2})?)|(?P<hash>(?=.*[0-9])[0-9a-fA-F][0-9a-fA-F-]{6,})"
)
_NUMBER = re.compile(r"(%[0-9A-F]{2})|[0-9]+")
_MARKED_ID = re.compile(r".+?([-_.,][a-zA-Z]{1,2}[-_]?)[0-9]+|([a-zA-Z]{1,2}[-_]?)[0-9]+([-_.,]).+")
_ID_LAST = re.compile(r".+([-_.,])[0-9]+")
_ID_FIRST = re.compile(r"[0-9]+([-_.,]).+")
NAMESPACE = re.compile(r"[@~+]|[^:]+:(?=.)")
_PREFIX = re.compile(r"[^-_.0-9%]+[-_.]|[a-z]+(?=[A-Z])")
_SUFFIX = re.compile(r"[-_.][^-_.]+$")


def stem_and_extension(token: str) -> tuple[str, str]:
    found = _EXTENSION.search(token)
    return (token[: found.start()], found[0]) if found else (token, "")


def type_of(token: str) -> str | None:
    """The wildcard for a number, date or hash."""
    found = _TYPED.fullmatch(token)
    return f"{{{found.lastgroup}}}" if found else None


def with_numbers_wild(token: str) -> str:
    return _NUMBER.sub(lambda found: found[1] or "{number}", token)


def _numbered(stem: str) -> str | None:
    shape = with_numbers_wild(stem)
    return shape if shape != stem else None


def _with_marked_id(stem: str) -> str | None:
    found = _MARKED_ID.fullmatch(stem)
    return found and (f"{{slug}}{found[1]}{{number}}" if found[1] else f"{found[2]}{{number}}{found[3]}{{slug}}")


def _with_id_last(stem: str) -> str | None:
    found = _ID_LAST.fullmatch(stem)
    return found and f"{{slug}}{found[1]}{{number}}"


def _with_id_first(stem: str) -> str | None:
    found = _ID_FIRST.fullmatch(stem)
    return found and f"{{number}}{found[1]}{{slug}}"


def _with_prefix(stem: str) -> str | None:
    found = _PREFIX.match(stem)
    return found and f"{found[0]}{{slug}}"


def _with_suffix(stem: str) -> str | None:
    found = _SUFFIX.search(stem, 1)
    return found and f"{{slug}}{found[0]}"


def take_identifiers(branches: Branches) -> Iterator[tuple[str, Branches]]:
    """Remove and yield each family of tokens that hold an id, narrow shapes first.

    A few such tokens among many words, linked from the same places, are words too: `2048` and `python-3` among posts.
    """
    stems = [stem_and_extension(token)[0] for token in branches]
    # In `12-python-3`, the id is at the end where most siblings have theirs.
    ends = sorted((_with_id_last, _with_id_first), key=lambda shape_of: -sum(map(bool, map(shape_of, stems))))
    for shape_of in (type_of, _numbered, _with_marked_id, *ends):
        families = _families(branches, shape_of, 1 if shape_of is type_of else _FEWEST)
        if len(families) > _MOST_SHAPES:  # titles that recur with different ids, which a wider shape will take
            families = _families(branches, shape_of, len(branches) // _MOST_SHAPES)
        if not families:
            continue
        if "{hash}" in families and len(families["{hash}"]) > len(families.get("{number}", ())):
            families["{hash}"] |= families.pop("{number}", {})  # a short hash may happen to have no letters
        taken = set(chain.from_iterable(families.values()))
        rest = [urls for token, urls in branches.items() if token not in taken]
        by_depth = grouped(chain.from_iterable(rest), lambda url: len(url.segments))
        crowds = {depth: Traits(urls) for depth, urls in by_depth.items()}
        for shape, family in families.items():
            urls = flatten(family)
            is_slight = len(family) < len(rest) and len({url.segments for url in urls}) <= _MOST_PATHS * len(family)
            depth = max(len(url.segments) - url.action for url in urls)
            ours = [url for url in urls if len(url.segments) == depth]
            if not (is_slight and depth in crowds and _blend_in(ours, crowds[depth])):
                yield shape, {token: branches.pop(token) for token in family}


def _blend_in(urls: Sightings, crowd: Traits) -> bool:
    """Whether they are fewer than the crowd, and are linked and built as it is."""
    return len({url.segments for url in urls}) < crowd.size and Traits(urls).pass_for(crowd)


def namespaces(branches: Branches, route: Sequence[str]) -> Mapping[str, Branches]:
    """Group tokens by a prefix such as `Category:` or `@`, unless nearly all have one: then it is only a folder.

    Within a namespace a token is an argument, as `Talk:Tea` is in `/Special:History/Talk:Tea`.
    """
    if any(map(NAMESPACE.match, route)):
        return {"": branches}
    groups: defaultdict[str, Branches] = defaultdict(dict)
    for token, urls in branches.items():
        found = NAMESPACE.match(token)
        groups[found[0] if found else ""][token] = urls
    return groups if len(groups.get("", ())) >= _PLAIN_SHARE * len(branches) else {"": branches}


def word_families(branches: Branches, namespace: str, at_top: bool) -> Iterator[tuple[str, Branches]]:
    """Give values their wildcards: one for each type of document, and one for each affix whose URLs stand apart."""
    for shape, family in _by_file_type(branches, f"{namespace}{{slug}}").items():
        for shape_of in () if namespace else (_with_suffix, _with_prefix):
            yield from _take_affixed(family, shape_of)
        if at_top and (titles := _titles(family)):
            yield shape.replace("{slug}", "{title}"), {token: family.pop(token) for token in titles}
        if family:
            yield shape, family


def _by_file_type(branches: Branches, wildcard: str) -> dict[str, Branches]:
    """Names may hold dots, as `node.js` among tags does, and in a tree of source files every ending is a name."""
    families = _families(branches, lambda _: wildcard, 1)
    if len(families) > 1:
        plain = families.setdefault(wildcard, {})
        crowd = Traits(flatten(plain))
        for shape, family in list(families.items()):
            blends_in = len(family) < len(plain) and Traits(flatten(family)).mingle_with(crowd)
            if family is not plain and (blends_in or not _DOCUMENT.search(shape)):
                plain |= families.pop(shape)
    return families


def _take_affixed(branches: Branches, shape_of: Callable[[str], str | None]) -> Iterator[tuple[str, Branches]]:
    fewest = max(_FEWEST_WITH_AFFIX, int(_AFFIX_SHARE * len(flatten(branches))))
    for shape, family in _families(branches, shape_of, _FEWEST).items():
        if len(flatten(family)) < fewest:
            continue
        ours, others = _contrast(branches, family)
        stand_apart = ours.differ_from(others) or ours.own_a_place(others) or others.own_a_place(ours)
        if stand_apart and min(ours.size, others.size) >= _FEWEST_WITH_AFFIX:
            yield shape, {token: branches.pop(token) for token in family}


def _titles(branches: Branches) -> Branches:
    """The long names, where they are another kind of page than the short: `/what-we-did-last-summer` and `/about`.

    Templates decide. If too few pages were fetched, there must be many very long names and many of one word.
    """
    lengths = {token: len(re.findall("[^-]+", token)) for token in branches}
    titles = {token: urls for token, urls in branches.items() if lengths[token] >= _TITLE_WORDS}
    if min(len(titles), len(branches) - len(titles)) < 2 * _FEWEST_WITH_AFFIX:
        return {}
    ours, others = _contrast(branches, titles)
    if ours.has_template and others.has_template:
        return titles if ours.differ_from(others) else {}
    extremes = (
        sum(length == 1 for length in lengths.values()),
        sum(length > _TITLE_WORDS for length in lengths.values()),
    )
    return titles if min(extremes) >= _EXTREME_SHARE * len(branches) else {}


def _contrast(branches: Branches, family: Branches) -> tuple[Traits, Traits]:
    """The traits of the family and of its siblings. A URL's variants with a query would only blur them."""
    sides = grouped((url for url in flatten(branches) if not url.query), set(flatten(family)).__contains__)
    return Traits(sides.get(True, ())), Traits(sides.get(False, ()))


def _families(branches: Branches, shape_of: Callable[[str], str | None], fewest: int) -> dict[str, Branches]:
    families: defaultdict[str, Branches] = defaultdict(dict)
    for token, urls in branches.items():
        stem, extension = stem_and_extension(token)
        if shape := shape_of(stem):
            families[shape + extension][token] = urls
    return {shape: family for shape, family in families.items() if len(family) >= fewest}

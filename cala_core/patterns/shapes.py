"""The shapes of tokens: typed wildcards, and the affixes that mark one kind of page among its siblings."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from itertools import chain

from cala_core.patterns.evidence import Sighting, Traits

Branches = dict[str, list[Sighting]]  # the URLs that pass through each of some sibling tokens

_FEWEST = 3  # tokens of one shape, for it to be no accident
_FEWEST_WITH_AFFIX = 5

_EXTENSION = re.compile(r"\.[a-zA-Z][a-zA-Z0-9]{1,4}$")
_TYPED = re.compile(
    r"(?P<number>[0-9]+)|(?P<date>[0-9]{4}-[0-9]{2}(?:-[0-9]{2})?)|(?P<hash>(?=.*[0-9])[0-9a-fA-F][0-9a-fA-F-]{6,})"
)
_NUMBER = re.compile(r"(%[0-9A-F]{2})|[0-9]+")
_MARKED_ID = re.compile(r".+?([-_.,][a-zA-Z]{1,2}[-_]?)[0-9]+|([a-zA-Z]{1,2}[-_]?)[0-9]+([-_.,]).+")
_ID = re.compile(r".+([-_.,])[0-9]+|[0-9]+([-_.,]).+")
_NAMESPACE = re.compile(r"[@~+]|[^:]+:(?=.)")
_PREFIX = re.compile(r"[^-_.]+[-_.]|[a-z]+(?=[A-Z])")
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


def _with_id(stem: str) -> str | None:
    found = _ID.fullmatch(stem)
    return found and (f"{{slug}}{found[1]}{{number}}" if found[1] else f"{{number}}{found[2]}{{slug}}")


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
    for shape_of, fewest in ((type_of, 1), (_numbered, _FEWEST), (_with_marked_id, _FEWEST), (_with_id, _FEWEST)):
        families = _families(branches, shape_of, fewest)
        if not families:
            continue
        if "{hash}" in families and len(families["{hash}"]) > len(families.get("{number}", ())):
            families["{hash}"] |= families.pop("{number}", {})  # a short hash may happen to have no letters
        rest = branches.keys() - set(chain.from_iterable(families.values()))
        crowd = Traits([url for token in sorted(rest) for url in branches[token]])
        depths = {len(url.segments) for token in rest for url in branches[token]}
        for shape, family in families.items():
            urls = flatten(family)
            lost = len(family) < len(rest) and len(urls[-1].segments) in depths and Traits(urls).pass_for(crowd)
            if not lost or (shape_of is type_of and len(family) < len(urls) / 4):
                yield shape, {token: branches.pop(token) for token in family}


def namespaces(branches: Branches) -> Mapping[str, Branches]:
    """Group tokens by a prefix such as `Category:` or `@`, unless nearly all have one: then it is only a folder."""
    groups: defaultdict[str, Branches] = defaultdict(dict)
    for token, urls in branches.items():
        found = _NAMESPACE.match(token)
        groups[found[0] if found else ""][token] = urls
    return groups if len(groups.get("", ())) >= len(branches) / 10 else {"": branches}


def word_families(branches: Branches, namespace: str) -> Iterator[tuple[str, Branches]]:
    """Give values their wildcards: one for each file type, and one for each affix whose URLs stand apart."""
    by_type = _families(branches, lambda _: f"{namespace}{{slug}}", 1)
    plain = by_type.setdefault(f"{namespace}{{slug}}", {})
    for shape in [shape for shape, family in by_type.items() if family is not plain]:
        # Names may hold dots: `node.js` among tags is no file type.
        if len(by_type[shape]) < len(plain) and Traits(flatten(by_type[shape])).mingle_with(Traits(flatten(plain))):
            plain |= by_type.pop(shape)
    for shape, family in by_type.items():
        for shape_of in () if namespace else (_with_suffix, _with_prefix):
            yield from _take_affixed(family, shape_of)
        if family:
            yield shape, family


def _take_affixed(branches: Branches, shape_of: Callable[[str], str | None]) -> Iterator[tuple[str, Branches]]:
    fewest = max(_FEWEST_WITH_AFFIX, len(branches) // 20)
    for shape, family in _families(branches, shape_of, fewest).items():
        ours = Traits(flatten(family))
        others = Traits([url for token, urls in branches.items() if token not in family for url in urls])
        if others.size and (ours.differ_from(others) or not (ours.mingle_with(others) or ours.match(others))):
            yield shape, {token: branches.pop(token) for token in family}


def _families(branches: Branches, shape_of: Callable[[str], str | None], fewest: int) -> dict[str, Branches]:
    families: defaultdict[str, Branches] = defaultdict(dict)
    for token, urls in branches.items():
        stem, extension = stem_and_extension(token)
        if shape := shape_of(stem):
            families[shape + extension][token] = urls
    return {shape: family for shape, family in families.items() if len(family) >= fewest}


def flatten(branches: Branches) -> list[Sighting]:
    return list(chain.from_iterable(branches.values()))

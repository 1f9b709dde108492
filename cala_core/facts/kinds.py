"""What people would call a page, in the site's own words: News, Events, Products. Most pages have no kind.

A kind is a collection: the many pages of one URL class that have nothing below them. Dates or a schema.org type tell a
collection from a section of articles, and so does a folder that is named, in the plural, as the page that lists it.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Container, Sequence
from urllib.parse import unquote

from cala_core.model.tree import Hierarchy, Node
from cala_core.patterns.classes import UrlClasses
from cala_core.search.text.languages import primary
from cala_core.site import Site
from cala_core.site.titles.site_name import letters
from cala_core.urls import split

_FEWEST_MEMBERS = 3
_FEWEST_UNTYPED_MEMBERS = 8
_MOST = 0.8  # of a collection's members
_NAME = re.compile(r"(?=.{2,28}$)[^\W\d_]+(?:[ '’&/-]+[^\W\d_]+){0,2}")
# The words for dated pages, by which their section is known among its topics.
_NEWS = re.compile(
    r"news|blog|diary|event|stories|press(?:e|room|$| rel)|notice|announce|what.?s ?on|aktuell|nachricht|meldung"
    r"|veranstalt|termine|actualit|[ée]v[ée]nement|agenda|not[ií][cz]i|novedad|nieuws|nyhe[td]|evenem|новост|событ"
    r"|新闻|通知|公告|动态|ニュース|お知らせ|공지|뉴스",
    re.IGNORECASE,
)
_LISTS = re.compile(r"tags|categories|collections|topics|authors|archives|pages|docs", re.IGNORECASE)
_DATED = "Post"
_IN_ENGLISH = {"Product": "Products", "Event": "Events", "Course": "Courses", "Job": "Jobs", "Recipe": "Recipes"}


def page_kinds(
    site: Site, tree: Hierarchy, classes: UrlClasses, dated: Container[str], languages: Sequence[str]
) -> dict[str, str]:
    """By URL. A class that the owner has named is a kind of that name, and a document's kind is its type."""
    owners = {each.key: each.name for each in classes.classes if each.named_by_owner}
    kinds = {}
    collections: dict[tuple[str | None, str], list[Node]] = defaultdict(list)
    for page in site.pages:
        node = tree.nodes[page.url]
        if given := owners.get(node.url_class or "") or page.file_type:
            kinds[page.url] = given
        elif page.metadata.type in _IN_ENGLISH and page.url != tree.home:
            collections[None, page.metadata.type].append(node)
        elif page.url in dated:
            collections[node.url_class, _DATED].append(node)
        elif not node.children and not node.continues:
            collections[node.url_class, ""].append(node)

    naming = _Naming(site, tree, is_english=primary("".join(languages[:1])) == "en")
    spellings: dict[str, str] = {}
    for (_, type_name), members in sorted(collections.items(), key=lambda item: -len(item[1])):
        for node, name in naming.names(members, type_name):
            kinds[node.key] = spellings.setdefault(_singular(name.casefold()), _capitalised(name))
    return kinds


class _Naming:
    def __init__(self, site: Site, tree: Hierarchy, *, is_english: bool) -> None:
        self._site, self._tree, self._is_english = site, tree, is_english
        wordings = (*site.template.label_targets, *site.headlines)
        self._wordings = {letters(text): text for text in wordings if self._is_name(text)}

    def names(self, members: list[Node], type_name: str) -> list[tuple[Node, str]]:
        paths = [list(map(letters, unquote(split(node.key)[1]).split("/")[1:-1])) for node in members]
        trails = [
            [step.name for step in self._tree.ancestors(node)[1:] if self._is_name(step.name)] for node in members
        ]
        folders, sections = _shared(paths), _shared(trails)
        agreed = [name for name in sections if _singular(letters(name)) in map(_singular, folders)]
        if not type_name:
            names = [name for name in agreed if len(members) >= _FEWEST_UNTYPED_MEMBERS and self._names_things(name)]
        elif type_name == _DATED:
            # News and events that share the URLs /node/1 to /node/900 are told apart by the pages that list them.
            if self._is_english:
                agreed, sections = ([*filter(self._names_things, names)] for names in (agreed, sections))
            shared = [*agreed, *(self._worded(folder) for folder in folders if _NEWS.search(folder))]
            own = [shared or [*filter(_NEWS.search, reversed(trail)), *sections] for trail in trails]
            counts = Counter(name for names in own for name in names[:1])
            named = zip(members, own, strict=True)
            return [(node, names[0]) for node, names in named if names and counts[names[0]] >= _FEWEST_MEMBERS]
        else:
            worded = [self._worded(folder) for folder in folders if self._wordings.keys() & {folder, f"{folder}s"}]
            names = [_IN_ENGLISH[type_name]] if self._is_english else [*agreed, *worded, *sections]
        return [(node, names[0]) for node in members] if names and len(members) >= _FEWEST_MEMBERS else []

    def _worded(self, folder: str) -> str:
        """As the site's links or titles write it."""
        folder = "events" if folder == "event" else folder
        return self._wordings.get(f"{folder}s") or self._wordings.get(folder) or folder

    def _names_things(self, name: str) -> bool:
        """The pages below "Courses" are courses, and those below "About" are no abouts."""
        is_plural = self._is_english and name.endswith("s") and not name.casefold().endswith((" us", "ss"))
        return (is_plural or bool(_NEWS.search(name))) and not _LISTS.fullmatch(name)

    def _is_name(self, text: str) -> bool:
        return bool(_NAME.fullmatch(text)) and not self._site.name.is_name(text)


def _shared(paths: list[list[str]]) -> list[str]:
    """The steps that most of the paths have, the deepest first."""
    counts = Counter(step for path in paths for step in set(path) if step)
    steps = dict.fromkeys(step for path in paths for step in reversed(path))
    return [step for step in steps if counts[step] >= _MOST * len(paths)]


def _singular(word: str) -> str:
    return word.removesuffix("s")


def _capitalised(name: str) -> str:
    """Menus are often written in capitals, or in none."""
    return name.capitalize() if name.islower() or (name.isupper() and len(name) > len("FAQ")) else name

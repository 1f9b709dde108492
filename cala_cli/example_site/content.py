"""Reads `content.md`, where a heading `## Title | /path` opens a page and its level gives the page's depth.

A page may begin with its day, as `@ 3 May 2027`, and then with a picture.
"""

import re
from functools import cache
from html import escape
from importlib.resources import files

from markupsafe import Markup
from msgspec import Struct

from cala_core.model.tree import Hierarchy, Node

_PAGE = re.compile(r"^(#+) (.+) \| (\S+)\n([^#]+)", re.MULTILINE)
_OPENING = re.compile(r"(?:@ (.+)\s+)?(?:!\[(.+)\]\((.+)\)\s+)?(?s:(.*))")
_LINK = re.compile(r"\[(.+?)\]\((.+?)\)")


class Article(Struct, frozen=True):
    depth: int
    title: str
    day: str
    picture_alt: str
    picture: str
    source: str

    @property
    def text(self) -> str:
        return _LINK.sub(r"\1", self.source)

    @property
    def summary(self) -> str:
        return self.text.partition("\n")[0]

    @property
    def paragraphs(self) -> list[Markup]:
        return [Markup(_LINK.sub(r'<a href="\2">\1</a>', escape(part))) for part in self.source.split("\n\n")]


@cache
def articles() -> dict[str, Article]:
    """By path, in reading order."""
    source = files(__package__).joinpath("content.md").read_text(encoding="utf-8")
    return {
        path: Article(len(marks) - 1, title, *_OPENING.findall(body.strip())[0])
        for marks, title, path, body in _PAGE.findall(source)
    }


def true_tree(origin: str = "") -> Hierarchy:
    """The hierarchy from which the site is rendered. Keys and URLs are `origin` followed by the path."""
    nodes: list[Node] = []
    trail: list[Node] = []
    for path, article in articles().items():
        node = Node(origin + path, article.title, origin + path, subsite=f"{origin}/", main_menu=article.depth == 1)
        del trail[article.depth :]
        if trail:
            node.parent = trail[-1].key
            trail[-1].children += (node.key,)
        trail.append(node)
        nodes.append(node)
    return Hierarchy.of(f"{origin}/", nodes)

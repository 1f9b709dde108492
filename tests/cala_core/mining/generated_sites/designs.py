"""Draws how a site shows its tree. Every backbone alone shows a visitor each page's parent and the order."""

from dataclasses import dataclass

from .markup import Markup
from .trees import URL_STYLES

# The patterns of each backbone, and the depths at which it can show a heading that has no page.
BACKBONES = {
    "client menu": ({"drop-down menu"}, (1, 2)),
    "client sidebar": ({"whole tree"}, (1, 2)),
    "server menu": ({"open path"}, (1, 2)),
    "main and local client menu": ({"main menu", "section tree"}, (2,)),
    "main and local server menu": ({"main menu", "section path"}, (2,)),
    "a bar for each level": ({"main menu", "level bars"}, ()),
    "drop-downs and a deep local menu": ({"one drop-down level", "subsection tree"}, ()),
    "drill-down menu": ({"main menu", "drill-down"}, ()),
    "children or siblings, with a trail": ({"main menu", "children or siblings", "trail"}, ()),
    "children or siblings, under their parent": ({"main menu", "children or siblings", "parent as title"}, ()),
    "trail and lists": ({"main menu", "trail", "child list"}, ()),
    "trail and prose": ({"trail", "children in prose"}, ()),
    "lists alone": ({"main menu", "child list"}, ()),
    "footer map and lists": ({"main menu", "footer map", "deep child list"}, ()),
    "book": ({"up link", "pager", "contents"}, (1,)),
    "one table of contents": ({"contents on the home page", "pager"}, (1,)),
}
EXTRAS = ("trail", "up link", "pager", "child list", "footer map", "home in the menu", "section title")
NOISE = (
    "links in prose",
    "related pages",
    "quick links",
    "latest items",
    "features on the home page",
    "mobile copy",
    "index of everything",
    "tags",
    "links within the page",
    "sibling links in the footer",
    "cross link in a menu",
    "stock declared trail",
    "list of all items",
    "authors",
    "utility bar",
)
ITEM_TRAILS = ("trail only on items", "trail that ends at the list", "trail through a shell")
LIST_SIGNS = ("back link", "neighbouring items", "nothing", *ITEM_TRAILS)


@dataclass(frozen=True)
class Design:
    backbone: str
    patterns: frozenset[str]
    noise: frozenset[str]
    markup: Markup
    trail_start: str  # how a trail shows the home page
    trail_end: str  # how a trail shows the page itself
    list_sign: str  # how an article or product points to its list
    page_size: int
    numbered_pages: bool
    shape: dict  # the arguments of `draw_content`

    @classmethod
    def draw(cls, rng, backbone=None, depths=(2, 3, 3, 4)):
        backbone = backbone or rng.choice(list(BACKBONES))
        patterns, heading_depths = BACKBONES[backbone]
        shape = {
            "url_style": rng.choice(URL_STYLES),
            "depth": rng.choice(depths),
            "heading_depths": heading_depths if rng.random() < 0.4 else (),
            "lists": rng.choice((0, 0, 1, 2)),
            "small_print": rng.choice((0, 2, 3)),
            "long_titles": rng.random() < 0.3,
        }
        return cls(
            backbone,
            frozenset(patterns | {extra for extra in EXTRAS if rng.random() < 0.18}),
            frozenset(noise for noise in NOISE if rng.random() < 0.25),
            Markup.draw(rng),
            trail_start=rng.choice(("link", "link", "link", "dead link", "absent")),
            trail_end=rng.choice(("text", "link", "absent")),
            list_sign=rng.choice(LIST_SIGNS),
            page_size=rng.choice((5, 6, 10)),
            numbered_pages=rng.random() < 0.6,
            shape=shape,
        )

    @property
    def has_main_menu(self):
        return bool(self.patterns & {"main menu", "drop-down menu", "one drop-down level", "whole tree", "open path"})

    def __str__(self):
        lists = f"; items show {self.list_sign}" if self.shape["lists"] else ""
        return (
            f"{self.backbone} {sorted(self.patterns)}; noise {sorted(self.noise)}{lists}; {self.shape}; {self.markup}"
        )

"""Draws what a site holds: its tree, titles and URLs."""

from dataclasses import dataclass, field
from itertools import product

from cala_core.model.tree import Hierarchy, Node

WORDS = {
    "en": (
        "annual coastal digital early formal general historic indoor joint local marine modern native open public "
        "regional rural shared special urban visiting weekly winter young applied basic civic daily foreign green",
        "archives awards budgets courses designs events forests grants harbours journals kitchens lectures maps "
        "networks offices permits records reports schools studies tools tours trains voices walks workshops",
    ),
    "de": (
        "alte andere breite dunkle eigene feine freie ganze gute helle hohe junge klare kleine kurze lange leise "
        "nahe neue offene reine ruhige runde schnelle sichere starke stille tiefe warme weite",
        "akten berge boote briefe felder feste fragen gassen hallen hefte inseln karten kurse listen muster orte "
        "preise regeln reisen schulen seen spiele stellen themen wege werke",
    ),
}
URL_STYLES = ("numbers", "slugs", "query", "folders", "folders by kind")


@dataclass
class Content:
    """One site with one design: a host, a sub-site or a translation."""

    tree: Hierarchy
    language: str
    listed: set[str] = field(default_factory=set)  # articles or products: on their list page, never in a menu
    small_print: list[str] = field(default_factory=list)  # linked from the footer alone

    @property
    def home(self):
        return self.tree.nodes[self.tree.home]

    @property
    def pages(self):
        return [node for _, node in self.tree.walk() if node.url]


def sentence(rng, language):
    adjectives, nouns = (words.split() for words in WORDS[language])
    pairs = (f"{rng.choice(adjectives)} {rng.choice(nouns)}" for _ in range(rng.randint(4, 9)))
    return " ".join(pairs).capitalize() + "."


def draw_content(rng, base, *, url_style, depth, heading_depths, lists, small_print, long_titles, language="en"):
    """The same state of `rng` gives the same shape in every language."""
    pairs = list(product(*(words.split() for words in WORDS[language])))
    rng.shuffle(pairs)
    titles = (" ".join(pair).capitalize() for pair in pairs)
    numbers = iter(rng.sample(range(10, 2000), len(pairs)))
    home = Node(base, "Home" if language == "en" else "Startseite", base)
    content = Content(Hierarchy(base, {base: home}), language)
    folders = {base: base}

    def add(parent, kind="page"):
        title, number = next(titles), next(numbers)
        slug = title.lower().replace(" ", "-")
        folder = f"{folders[parent.key]}{slug}/"
        url = {
            "numbers": f"{base}node/{number}",
            "slugs": f"{base}{slug}.html",
            "query": f"{base}view.php?id={number}",
            "folders": folder,
            "folders by kind": f"{base}{kind}/{slug}",
        }[url_style]
        node = Node(url, title, None if kind == "heading" else url, parent=parent.key)
        if long_titles and node.url:
            node.label, node.title = title, f"Information: {title.lower()} ({number})"
        content.tree.nodes[url], folders[url] = node, folder
        parent.children += (url,)
        return node

    def grow(parent, level):
        count = rng.randint(3, 6) if level == 1 else rng.randint(2, 5 if level == 2 else 4)
        sure = rng.sample(range(count), 2 if level == 1 else 0)
        for place in range(count):
            branches = level < depth and (place in sure or rng.random() < (0.7, 0.45, 0.25)[level - 1])
            is_heading = branches and level in heading_depths and parent.url and rng.random() < 0.6
            node = add(parent, "heading" if is_heading else "page")
            if branches:
                grow(node, level + 1)

    grow(home, 1)
    for leaf in rng.sample([node for node in content.pages if not node.children], lists):
        content.listed |= {add(leaf, "item").key for _ in range(rng.randint(7, 22))}
    content.small_print = [add(home).key for _ in range(small_print)]
    return content

"""The ways in which sites write a menu, a list or a trail. Each takes the entries that GAPD selected."""

from dataclasses import dataclass
from zlib import crc32

NESTINGS = (
    "nested lists",
    "nested divs",
    "submenu in the next item",
    "sibling containers",
    "definition lists",
    "level classes",
    "indented table",
    "details",
    "toggle and overview link",
)
ROWS = ("list", "divs", "table", "inline", "images")
LISTINGS = ("list", "cards", "teasers", "table", "definitions")
TRAILS = ("separators", "list", "spans", "beside tools", "table cell")
MARKS = ("item class", "link class", "path class", "aria", "unlinked", "none")
HEADINGS = ("span", "button", "empty link")


@dataclass(frozen=True)
class Markup:
    nesting: str
    row: str
    listing: str
    trail: str
    mark: str  # how the active entry stands out
    heading: str
    separator: str
    telling_names: bool
    item_classes: bool

    @classmethod
    def draw(cls, rng):
        choices = (NESTINGS, ROWS, LISTINGS, TRAILS, MARKS, HEADINGS, (" &gt; ", " » ", " / ", " › ", " : ", " → "))
        return cls(*map(rng.choice, choices), rng.random() < 0.5, rng.random() < 0.3)

    def name(self, word):
        # Nothing in the HTML tells an opaque level class from a colour; only the style sheet does.
        return word if self.telling_names or word.startswith("level-") else f"c{crc32(word.encode()) % 4096:x}"

    def box(self, word, html, tag="div"):
        tag = tag if self.telling_names or tag not in ("nav", "header", "footer", "aside", "main") else "div"
        return html and f'<{tag} class="{self.name(word)}">{html}</{tag}>'

    def link(self, entry, label=None):
        label = label or entry.label
        if not entry.url:
            return {
                "span": f"<span>{label}</span>",
                "button": f"<button>{label}</button>",
                "empty link": f'<a href="#">{label}</a>',
            }[self.heading]
        if entry.is_active and self.mark == "unlinked":
            return f"<strong>{label}</strong>"
        marks = {"link class": f' class="{self.name("current")}"', "aria": ' aria-current="page"'}
        return f'<a href="{entry.url}"{marks.get(self.mark, "") if entry.is_active else ""}>{label}</a>'

    def item(self, tag, entry, html, *words):
        marked = {"item class": entry.is_active, "path class": entry.is_on_path}.get(self.mark)
        names = [self.name(word) for word in (*words, *["active"] * bool(marked))]
        names += [f"item-{crc32(entry.node.key.encode()) % 1000}"] * self.item_classes
        return f'<{tag} class="{" ".join(names)}">{html}</{tag}>' if names else f"<{tag}>{html}</{tag}>"

    def bar(self, entries):
        """One level of links."""
        if not entries:
            return ""
        match self.row:
            case "list":
                return "<ul>" + "".join(self.item("li", e, self.link(e)) for e in entries) + "</ul>"
            case "divs":
                return "".join(self.item("div", e, self.link(e), "entry") for e in entries)
            case "table":
                return "<table><tr>" + "".join(self.item("td", e, self.link(e)) for e in entries) + "</tr></table>"
            case "inline":
                return " | ".join(self.link(e) for e in entries)
        return "".join(self.link(e, f'<img src="/button.gif" alt="{e.label}">') for e in entries)

    def menu(self, entries, level=1):
        """Any number of levels."""
        html = "".join(self._branch(entry, level) for entry in entries)
        match self.nesting:
            case "nested divs":
                return self.box("group", html)
            case "sibling containers":
                return html if level == 1 else self.box("group", html)
            case "definition lists":
                return html and f"<dl>{html}</dl>"
            case "level classes" | "indented table" if level > 1:
                return html
            case "indented table":
                return html and f"<table>{html}</table>"
        return html and f"<ul>{html}</ul>"

    def _branch(self, entry, level):
        link, below = self.link(entry), self.menu(entry.children, level + 1)
        match self.nesting:
            case "nested divs":
                return self.item("div", entry, self.box("label", link) + below, "entry")
            case "submenu in the next item":
                return self.item("li", entry, link) + (below and f"<li>{below}</li>")
            case "sibling containers":
                return self.item("h4" if level == 1 else "p", entry, link) + below
            case "definition lists":
                return self.item("dt", entry, link) + (below and f"<dd>{below}</dd>")
            case "level classes":
                return self.item("li", entry, link, f"level-{level}") + below
            case "indented table":
                return f"<tr>{self.item('td', entry, '&nbsp;' * 3 * (level - 1) + link, f'level-{level}')}</tr>{below}"
            case "details" if below:
                return self.item("li", entry, f"<details><summary>{link}</summary>{below}</details>")
            case "toggle and overview link" if below and entry.url:
                overview = f"<ul><li>{self.link(entry, 'Overview')}</li>"
                return self.item("li", entry, f"<button>{entry.label}</button>{overview}{below.removeprefix('<ul>')}")
        return self.item("li", entry, link + below)

    def teasers(self, nodes, blurb):
        """Pages as a list page shows them. `blurb(node)` gives a few words on each."""
        outer, inner = {
            "list": ("<ul>{}</ul>", '<li><a href="{url}">{title}</a></li>'),
            "cards": (
                f'<div class="{self.name("grid")}">{{}}</div>',
                '<div><a href="{url}"><img src="/photo.jpg" alt=""></a><h3><a href="{url}">{title}</a></h3></div>',
            ),
            "teasers": ("{}", '<article><h2>{title}</h2><p>{blurb}</p><a href="{url}">Read more</a></article>'),
            "table": ("<table>{}</table>", '<tr><td><a href="{url}">{title}</a></td><td>{blurb}</td></tr>'),
            "definitions": ("<dl>{}</dl>", '<dt><a href="{url}">{title}</a></dt><dd>{blurb}</dd>'),
        }[self.listing]
        html = "".join(inner.format(url=node.url, title=node.title, blurb=blurb(node)) for node in nodes)
        return html and outer.format(html)

    def breadcrumb(self, steps, tools):
        """`steps` are HTML; `tools` are links that some sites keep in the same container."""
        line = self.separator.join(steps)
        html = {
            "separators": f"You are here: {line}",
            "list": "<ol>" + "".join(f"<li>{step}</li>" for step in steps) + "</ol>",
            "spans": f"<span>{self.separator}</span>".join(f"<span>{step}</span>" for step in steps),
            "beside tools": f"{line}<span>{tools}</span>",
            "table cell": f"<table><tr><td>{line}</td><td>{tools}</td></tr></table>",
        }[self.trail]
        return self.box("breadcrumb", html) if steps else ""


def anchor(node, label=None):
    return f'<a href="{node.url}">{label or node.title}</a>' if node.url else f"<span>{node.title}</span>"


def link_list(nodes):
    return "<ul>" + "".join(f"<li>{anchor(node)}</li>" for node in nodes) + "</ul>"

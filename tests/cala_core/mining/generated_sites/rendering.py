"""Renders content in a design. Every menu, trail and pager is a GAPD selection."""

import json
from itertools import pairwise

from cala_core.menus import Selection, active, root
from cala_core.model.tree import Node

from .designs import ITEM_TRAILS
from .markup import anchor, link_list
from .trees import sentence


class Renderer:
    def __init__(self, rng, content, design, name, elsewhere=lambda node: ""):
        """`elsewhere(node)` gives the links that lead out of this design: to the host, or to another language."""
        self.rng, self.content, self.design, self.name, self.elsewhere = rng, content, design, name, elsewhere
        self.tree, self.markup = content.tree, design.markup
        self.has = (design.patterns | design.noise).__contains__
        self.ordinary = [node for node in content.pages[1:] if node.key not in content.small_print]
        self.items = [node for node in self.ordinary if node.key in content.listed]
        self.not_in_menus = Selection(self.tree, None, frozenset([*content.listed, *content.small_print]))
        self.quick_links = self.some_pages(4)
        self.cross_link = self.draw_cross_link()
        self.index = self.aside("a-z", "A to Z")
        tags = [self.aside(f"tag/{word}", word) for word in ("advice", "history", "money", "people")]
        self.tags = tags if self.has("tags") else []
        self.tags_of = {node.key: rng.sample(self.tags, min(2, len(self.tags))) for node in self.items or self.ordinary}
        self.everything = (
            self.aside("everything", "Everything") if self.items and self.has("list of all items") else None
        )
        self.authors = [self.aside(f"author/{name}", name.title()) for name in ("ada", "ben", "cleo")]
        self.author_of = {node.key: rng.choice(self.authors) for node in self.items if self.has("authors")}
        self.tools = [
            self.aside(word, word.title()) for word in ("login", "account", "basket") if self.has("utility bar")
        ]
        lists = dict.fromkeys(node.parent for node in self.items if design.list_sign == "trail through a shell")
        self.shells = {key: self.aside(f"detail-{number}", "Detail view") for number, key in enumerate(lists)}

    def pages(self):
        """HTML by URL."""
        pages = {}
        for node in self.content.pages:
            here = active(self.tree, node)
            for url, listing in self.list_pages(node):
                pages[url] = self.page(here, node, self.body(here, node) + listing)
        gathered = [
            (tag, [node for node in self.ordinary if tag in self.tags_of.get(node.key, ())]) for tag in self.tags
        ]
        if self.has("index of everything"):
            gathered.append((self.index, sorted(self.ordinary, key=lambda node: node.title)))
        for node, members in gathered:
            pages[node.url] = self.page(root(self.tree), node, link_list(members))
        for author in dict.fromkeys(author.key for author in self.author_of.values()):
            own = [node for node in self.items if self.author_of[node.key].key == author]
            pages[author] = self.page(root(self.tree), self.author_of[own[0].key], self.listing(own))
        if self.everything:
            pages[self.everything.url] = self.page(root(self.tree), self.everything, self.listing(self.items))
        for node in (*self.tools, *self.shells.values()):
            pages[node.url] = self.page(root(self.tree), node, f"<p>{self.text()}</p>")
        return pages

    def listing(self, items):
        return self.markup.box("items", self.markup.teasers(items, self.text))

    def aside(self, path, title):
        """A page that gathers others and has no place in the tree."""
        return Node(self.tree.home + path, title, self.tree.home + path)

    def draw_cross_link(self):
        """A section and a page of another section that its menu also offers. Only a trail shows which is right."""
        sections = [node for node in self.tree.children(self.content.home) if set(node.children) - self.content.listed]
        if not (self.has("cross link in a menu") and self.has("trail")):
            return None, None
        host, other = self.rng.sample(sections, 2)
        return host, self.rng.choice(self.tree.child_pages(other))

    def some_pages(self, count):
        return self.rng.sample(self.ordinary, count)

    def text(self, _node=None):
        return sentence(self.rng, self.content.language)

    def entries(self, selection):
        """A heading cannot be clicked open, so it always shows what it holds."""
        for entry in selection:
            if not entry.url:
                selection += active(self.tree, entry.node).children
        menu = (selection - self.not_in_menus).menu()
        host, guest = self.cross_link
        for entry in menu:
            if entry.node is host and entry.children:
                entry.children += Selection(self.tree, None, frozenset([guest.key])).menu()
        return menu

    def page(self, here, node, body):
        box = self.markup.box
        main = box("content", f"{self.trail(node)}<h1>{node.title}</h1>{body}{self.pager(here, node)}", "main")
        return (
            f'<!doctype html><html lang="{self.content.language}"><head><meta charset="utf-8">'
            f"<title>{node.title} - {self.name}</title>{self.declared(node)}</head>"
            f"<body>{box('top', self.header(here, node), 'header')}"
            f"{box('columns', box('sidebar', self.sidebar(here), 'aside') + main)}"
            f"{box('bottom', self.footer(here), 'footer')}</body></html>"
        ).encode()

    def declared(self, node):
        """What a plug-in declares that knows nothing of the site: "Home › this page"."""
        if not self.has("stock declared trail"):
            return ""
        steps = [{"position": n, "item": step.url} for n, step in enumerate((self.content.home, node), 1)]
        trail = json.dumps({"@type": "BreadcrumbList", "itemListElement": steps})
        return f'<script type="application/ld+json">{trail}</script>'

    def header(self, here, node):
        markup, sections = self.markup, here.root.children
        home = here.root.menu() if self.has("home in the menu") else []
        menu = ""
        if self.has("main menu"):
            menu = markup.bar(home + self.entries(sections))
        elif self.has("drop-down menu") or self.has("one drop-down level"):
            menu = markup.menu(home + self.entries(sections.popup(None if self.has("drop-down menu") else 1)))
        html = markup.box("logo", anchor(self.content.home, self.name)) + markup.box("global", self.elsewhere(node))
        html += markup.box("utility", link_list(self.tools) if self.tools else "")
        if self.has("quick links"):
            html += markup.box("quick", link_list(self.quick_links))
        html += markup.box("menu", menu, "nav") + markup.box("drawer", menu if self.has("mobile copy") else "")
        if self.has("level bars"):
            for level in (1, 2, 3):
                html += markup.box(f"bar-{level}", markup.bar(self.entries(here.level(level).children)), "nav")
        return html

    def sidebar(self, here):
        markup, inside = self.markup, here.path - here.root
        # The lowest page of the path that has a menu of its children.
        owner = here if here.children - self.not_in_menus else here.parent
        owner = owner if owner.children - self.not_in_menus else owner.parent
        selections = {
            "whole tree": lambda: here.root.descendants(),
            "open path": lambda: here.path.children,
            "section tree": lambda: here.level(1).descendants(),
            "section path": lambda: inside.children,
            "subsection tree": lambda: here.level(2).descendants(),
            "drill-down": lambda: inside + (owner - here.root).children,
            "children or siblings": lambda: (owner - here.root).children,
        }
        html = "".join(markup.menu(self.entries(select())) for name, select in selections.items() if self.has(name))
        if html and self.has("parent as title"):
            html = "".join(f"<h2>{anchor(entry.node)}</h2>" for entry in owner) + html
        elif html and self.has("section title") and (self.has("section tree") or self.has("section path")):
            html = "".join(f"<h2>{anchor(entry.node)}</h2>" for entry in here.level(1)) + html
        html = markup.box("local", html, "nav")
        if self.has("latest items") and self.items:
            html += markup.box("latest", f"<h3>Latest</h3>{link_list(self.items[:4])}")
        return html

    def shows_trail(self, node):
        only_here = self.design.list_sign in ITEM_TRAILS and node.key in self.content.listed
        return bool(node.parent) and (self.has("trail") or only_here)

    def ends_at_its_list(self, node):
        return self.design.list_sign == "trail that ends at the list" and node.key in self.content.listed

    def trail_steps(self, node):
        """Those between the home page and the trail's end."""
        steps = self.tree.ancestors(node)[1:]
        if self.ends_at_its_list(node):
            return steps[:-1]
        return [*steps, self.shells[node.parent]] if node.key in self.content.listed and self.shells else steps

    def trail(self, node):
        if not self.shows_trail(node):
            return ""
        home = self.content.home
        start = {"link": [anchor(home)], "dead link": [f'<a href="#">{home.title}</a>'], "absent": []}
        end = {"text": [node.title], "link": [anchor(node)], "absent": []}[self.design.trail_end]
        tools = " ".join(anchor(self.tree.nodes[key]) for key in self.content.small_print[:1])
        end = [self.tree.nodes[node.parent].title] if self.ends_at_its_list(node) else end
        steps = [*start[self.design.trail_start], *map(anchor, self.trail_steps(node)), *end]
        return self.markup.breadcrumb(steps, f'<a href="#">Print</a> {tools}')

    def pager(self, here, node):
        previous, up, following = [], [], []
        parent = self.tree.parent_page(node)
        if node.key in self.content.listed:
            if self.design.list_sign == "neighbouring items":
                previous, following = here.before(1), here.after(1)
            up = [anchor(parent, f"Back to {parent.title}")] * (self.design.list_sign == "back link")
        elif here.page and node.key not in self.content.small_print:
            if self.has("pager"):
                previous, following = here.previous - self.not_in_menus, here.next - self.not_in_menus
            up = [anchor(parent, "Up")] if parent and self.has("up link") else []
        links = [*(anchor(e.node, f"← {e.label}") for e in previous), *up]
        return self.markup.box("pager", " ".join(links + [anchor(e.node, f"{e.label} →") for e in following]))

    def body(self, here, node):
        markup, is_home = self.markup, node is self.content.home
        children = [child for child in self.tree.child_pages(node) if child.key not in self.not_in_menus.keys]
        html = f"<p>{self.text()} {self.text()}</p>"
        if author := self.author_of.get(node.key):
            html += markup.box("byline", f"By {anchor(author)}", "p")
        if self.has("links within the page"):
            html += '<ul><li><a href="#one">Summary</a></li><li><a href="#two">Details</a></li></ul>'
        if self.has("links in prose"):
            # Where only prose gives the children's order, an early mention of one would change it.
            others = [
                other for other in self.some_pages(2) if not (self.has("children in prose") and other in children)
            ]
            html += "".join(f"<p>{self.text()} See {anchor(other)}.</p>" for other in others)
        if self.has("children in prose"):
            html += "".join(f"<p>{self.text()} {anchor(child)} {self.text()}</p>" for child in children)
        if self.has("contents") or (is_home and self.has("contents on the home page")):
            html += markup.box("toc", markup.menu(self.entries(here.descendants(2 if self.has("contents") else None))))
        elif self.has("child list") or (self.has("deep child list") and len(here.ancestors) > 1):
            html += markup.box("children", markup.teasers(children, self.text))
        if is_home and self.has("features on the home page"):
            html += markup.box("features", f"<h2>Featured</h2>{markup.teasers(self.some_pages(3), self.text)}")
        if not is_home and self.has("related pages") and self.rng.random() < 0.6:
            html += markup.box("related", f"<h2>See also</h2>{link_list(self.some_pages(3))}")
        return html + markup.box("tags", ", ".join(map(anchor, self.tags_of.get(node.key, ()))), "p")

    def list_pages(self, node):
        """Yield each URL of a page, with the items and page links that it shows."""
        items = [child for child in self.tree.children(node) if child.key in self.content.listed]
        cuts = list(pairwise([*range(0, len(items) or 1, self.design.page_size), None]))
        later = {"/": "{}page/{}/"}.get(node.url[-1], "{}&p={}" if "?" in node.url else "{}?page={}")
        urls = [node.url, *(later.format(node.url, number) for number in range(2, len(cuts) + 1))]
        for place, (url, (start, end)) in enumerate(zip(urls, cuts, strict=True)):
            labels = {n: n + 1 for n in range(len(urls))} if self.design.numbered_pages else {}
            labels = labels or {place - 1: "Newer", place + 1: "Older"}
            links = [
                f"<b>{label}</b>" if n == place else f'<a href="{urls[n].replace("&", "&amp;")}">{label}</a>'
                for n, label in labels.items()
                if 0 <= n < len(urls) > 1
            ]
            yield url, self.listing(items[start:end]) + self.markup.box("pagination", " ".join(links))

    def footer(self, here):
        html = ""
        if self.has("footer map"):
            for section in self.entries(here.root.descendants(2)):
                column = f"<h4>{anchor(section.node)}</h4>{link_list(entry.node for entry in section.children)}"
                html += self.markup.box("column", column)
        if self.has("sibling links in the footer") and len(here.ancestors) > 1:
            others = [entry.node for entry in here.before(2) + here.after(2) if entry.url]
            html += self.markup.box("more", f"<h4>More like this</h4>{link_list(others)}")
        small_print = [self.tree.nodes[key] for key in self.content.small_print]
        small_print += [self.index] * self.has("index of everything") + [self.everything] * bool(self.everything)
        links = [*map(anchor, small_print), '<a href="https://social.example/us">Follow us</a>']
        return html + self.markup.box("legal", " · ".join(links))

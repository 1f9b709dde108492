"""Sites generated from a route table, so that the class of every URL is known.

They are made to tempt a learner into mixing routes: all kinds of page may share one template, and search results
list them all in one place.
"""

import random
import uuid
from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from statistics import mean

from cala_core.extract.html import extract
from cala_core.model.page import Page
from cala_core.site import Site, assemble

ORIGIN = "https://example.org"

# For each URL style: the page of a thing, and an action on it.
STYLES = {
    "rest": ("/{kind}/{id}", "/{kind}/{id}/{action}"),
    "slugs": ("/{kind}/{slug}/", "/{kind}/{slug}/{action}/"),
    "id and slug": ("/{kind}/{id}-{slug}", "/{kind}/{id}-{slug}?action={action}"),
    "id then slug": ("/{kind}/{id}/{slug}", "/{kind}/{action}/{id}"),
    "action first": ("/{kind}/view/{slug}", "/{kind}/{action}/{slug}"),
    "uuid": ("/{kind}/{uuid}", "/{kind}/{uuid}/{action}"),
    "dated": ("/{kind}/{year}/{month}/{slug}.html", "/{kind}/{year}/{month}/{slug}/{action}.html"),
    "marked ids": ("/{slug}-{kind:.2}-{id}.html", "/{action}.php?item={id}&of={kind}"),
    "glued ids": ("/{kind}{id}", "/{kind}{id}?do={action}"),
    "scripts": ("/show_{kind}.cgi?id={id}", "/{action}_{kind}.cgi?id={id}"),
    "front controller": ("/index.php?module={kind}&id={id}", "/index.php?id={id}&action={action}&module={kind}"),
    "keys": ("/?{kind}={id}", "/?{kind}={id}&op={action}"),
    "bare keys": ("/index.php?{kind}{id}", "/index.php?page={action}&{kind}={id}"),
    "path in query": ("/?q={kind}/{id}", "/?q={kind}/{id}/{action}"),
    "projects": ("/{project}/{kind}/{id}", "/{project}/{kind}/{id}/{action}"),
    "owners": ("/{owner}/{project}/{kind}/{id}", "/{owner}/{project}/{kind}/{id}/{action}"),
    "languages": ("/{language}/{kind}/{slug}", "/{language}/{kind}/{slug}/{action}"),
}
KINDS = ["books", "events", "people", "jobs", "videos", "threads", "courses", "recipes", "datasets", "maps"]
ACTIONS = ["edit", "history", "print", "share"]


@dataclass
class Thing:
    kind: str
    title: str
    url: str
    actions: dict[str, str]


class RouteTable:
    def __init__(self, style: str, seed: int) -> None:
        self.random = rng = random.Random(f"{style} {seed}")
        self.style = style
        self.mount = rng.choice(["", "", "/portal"])
        self.kinds = rng.sample(KINDS, rng.randint(2, 6))
        self.actions = rng.sample(ACTIONS, rng.randint(0, 2))
        self.one_template = rng.random() < 0.5
        self.projects = [(self.word(), self.word()) for _ in range(rng.choice([3, 6, 30]))]
        self.standing = [f"{self.mount}/{self.word()}" for _ in range(rng.choice([2, 8, 25]))]
        self.has_lists = rng.random() < 0.7
        self.things = [self.thing(kind) for kind in self.kinds for _ in range(rng.randint(15, 40))]

    def word(self) -> str:
        return "".join(self.random.choice("bdfgklmnprstv") + self.random.choice("aeiou") for _ in range(3))

    def thing(self, kind: str) -> Thing:
        rng = self.random
        words = [self.word() for _ in range(rng.randint(1, 4))] + ([str(rng.randint(2, 9))] * (rng.random() < 0.05))
        owner, project = rng.choice(self.projects)
        values = {
            "kind": kind,
            "id": rng.randint(1, 99999),
            "slug": "-".join(words),
            "uuid": uuid.UUID(int=rng.getrandbits(128)),
            "year": rng.randint(2019, 2024),
            "month": f"{rng.randint(1, 12):02}",
            "owner": owner,
            "project": project,
            "language": rng.choice(["en", "de", "pt-br"]),
        }
        page, acted = (self.mount + route for route in STYLES[self.style])
        actions = {action: acted.format(action=action, **values) for action in self.actions}
        return Thing(kind, " ".join(words), page.format(**values), actions)

    def page(self, url: str, kind: str, content: str) -> Page:
        lists = [f"{self.mount}/{kind}/" for kind in self.kinds if self.has_lists]
        menu = _links((url, url) for url in (f"{self.mount}/", *lists, *self.standing))
        wrapper = "content" if self.one_template else kind
        body = f"<title>{url}</title><nav>{menu}</nav><h1>{url}</h1><main class={wrapper}>{content}</main>"
        return extract(ORIGIN + url, body.encode())

    def listing(self, url: str, things: list[Thing]) -> Page:
        return self.page(url, "listing", _links((thing.url, thing.title) for thing in things))

    def home(self) -> Page:
        return self.listing(f"{self.mount}/", self.things[::7])

    def hubs(self) -> list[Page]:
        searches = (f"{self.mount}/search?words={self.word()}" for _ in range(60))
        return [self.listing(url, self.random.sample(self.things, 10)) for url in searches]

    def site(self) -> Site:
        pages = [self.home(), *(self.page(url, "standing", f"<p>{url}</p>") for url in self.standing)]
        for kind in self.kinds if self.has_lists else ():
            pages.append(self.listing(f"{self.mount}/{kind}/", [thing for thing in self.things if thing.kind == kind]))
        for thing in self.things:
            related = _links((other.url, other.title) for other in self.random.sample(self.things, 3))
            tools = _links((url, action) for action, url in thing.actions.items())
            content = f"<p>{thing.title}</p><div class=tools>{tools}</div><aside>{related}</aside>"
            pages.append(self.page(thing.url, thing.kind, content))
        return assemble(pages, {}, pages[0].url)

    def unseen(self, with_actions: bool) -> dict[str, str]:
        """URLs that the site never showed, each with its route."""
        routes = {}
        for thing in (self.thing(kind) for kind in self.kinds for _ in range(20)):
            routes[thing.url] = thing.kind
            for action, url in thing.actions.items() if with_actions else ():
                routes[url] = action if self.style in ("marked ids", "keys", "bare keys") else f"{thing.kind} {action}"
        return routes


def _links(links: Iterable[tuple[str, str]]) -> str:
    return "<ul>" + "".join(f'<li><a href="{url.replace("&", "&amp;")}">{label}</a>' for url, label in links) + "</ul>"


def precision_and_recall(routes: dict[str, str], classify: Callable[[str], Hashable]) -> tuple[float, float]:
    """Means over routes, each paired with the class that holds most of its URLs."""
    found = {url: classify(url) for url in routes}
    sizes = Counter(found.values())
    scores = []
    for route in set(routes.values()):
        answers = Counter(found[url] for url in routes if routes[url] == route)
        name, right = answers.most_common(1)[0]
        scores.append((right / sizes[name], right / answers.total()) if name else (0, 0))
    return mean(score[0] for score in scores), mean(score[1] for score in scores)

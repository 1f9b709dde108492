"""Sites drawn from a seed, each with the tree from which it was rendered.

python -m tests.cala_core.mining.generated_sites FIRST LAST     what mining gets wrong on these seeds
python -m tests.cala_core.mining.generated_sites SEED --out DIR  write a site's pages, to look at
"""

from dataclasses import dataclass
from random import Random

from cala_core.model.tree import Hierarchy, Node

from .designs import BACKBONES, Design
from .markup import anchor
from .rendering import Renderer
from .trees import draw_content

HOME = "https://site.example/"


@dataclass
class GeneratedSite:
    pages: dict[str, bytes]  # by URL; tag pages, indexes and later pages of lists are not in the tree
    tree: Hierarchy  # a translation's home page has no parent here, and is not judged
    description: str
    main_menu: list[str] | None  # None where the design has none
    trails: dict[str, list[str]]  # the linked ancestors of each page that shows a trail, without its home page


def generate(seed):
    """Seeds take the backbones in turn, so any run of them covers all."""
    rng = Random(seed)
    design = Design.draw(rng, list(BACKBONES)[seed % len(BACKBONES)])
    content = draw_content(Random(f"shape {seed}"), HOME, **design.shape)
    extent = rng.choice(["one site"] * 4 + ["sub-site", "two languages"])
    description = f"{extent}: {design}"

    if extent == "sub-site":
        own_design = Design.draw(rng, depths=(2,))
        own = draw_content(rng, f"{HOME}institute/", **own_design.shape)
        _graft(rng, content, own)
        description += f"\nsub-site: {own_design}"
        renderers = [
            Renderer(rng, content, design, "Example"),
            Renderer(rng, own, own_design, "Institute", lambda _: anchor(content.home, "Example")),
        ]
    elif extent == "two languages":
        german = draw_content(Random(f"shape {seed}"), f"{HOME}de/", **design.shape, language="de")
        renderers = [
            Renderer(rng, content, design, "Example", _switch(content, german, "Deutsch")),
            Renderer(rng, german, design, "Beispiel", _switch(german, content, "English")),
        ]
    else:
        renderers = [Renderer(rng, content, design, "Example")]

    pages = {url: html for renderer in renderers for url, html in renderer.pages().items()}
    trails = {
        node.key: [step.url for step in renderer.trail_steps(node) if step.url]
        for renderer in renderers
        for node in renderer.content.pages
        if renderer.shows_trail(node) and all(node.key != other.tree.home for other in renderers)
    }
    sections = [node.url for node in content.tree.children(content.home) if node.url]
    main_menu = [url for url in sections if url not in content.small_print] if design.has_main_menu else None
    return GeneratedSite(pages, _joined([part.tree for part in renderers]), description, main_menu, trails)


def _graft(rng, host, guest):
    """Give the guest's home page an entry in the host's navigation."""
    sections = [node for node in host.tree.children(host.home) if set(node.children) - host.listed]
    parent = rng.choice(sections)
    host.tree.nodes[guest.home.key] = Node(guest.home.key, "Institute", guest.home.url, parent=parent.key)
    parent.children += (guest.home.key,)


def _switch(content, translation, label):
    counterparts = {page.key: other for page, other in zip(content.pages, translation.pages, strict=True)}
    return lambda node: anchor(counterparts.get(node.key, translation.home), label)


def _joined(trees):
    nodes = {}
    for tree in trees:
        for node in tree.nodes.values():
            node.subsite = tree.home
            node.parent = nodes[node.key].parent if node.key in nodes else node.parent
            nodes[node.key] = node
    return Hierarchy(HOME, nodes)

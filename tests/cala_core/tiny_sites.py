"""Sites that are spelled out inside a test, as a dict from path to HTML."""

from cala_core.extract.html import extract
from cala_core.extract.selectors import ContentSelectors
from cala_core.facts import add_facts
from cala_core.mining import mine
from cala_core.patterns.classifier import Classifier
from cala_core.patterns.learning import learn_classes
from cala_core.site import assemble
from cala_core.site.content import Documents

ORIGIN = "https://site.example"


def html(title, body, head=""):
    return f"<html><head><title>{title}</title>{head}</head><body>{body}</body></html>"


def links(*paths):
    return "<ul>" + "".join(f'<li><a href="{path}">{name(path)}</a></li>' for path in paths) + "</ul>"


def name(path):
    return path.strip("/").rpartition("/")[2].title() or "Home"


def site_of(pages, redirects=None, **selectors):
    moves = {ORIGIN + old: ORIGIN + new for old, new in (redirects or {}).items()}
    extracted = [
        extract(ORIGIN + path, body.encode(), "", ContentSelectors(**selectors)) for path, body in pages.items()
    ]
    return assemble(extracted, moves, f"{ORIGIN}/")


def facts(pages, classes=None, **selectors):
    """Each page's node, in the order given."""
    site = site_of(pages, **selectors)
    learnt = learn_classes(site, classes or {})
    tree = mine(site, classify=Classifier(learnt)).tree
    add_facts(site, tree, learnt)
    return {path: tree.nodes[ORIGIN + path] for path in pages}


def path_of(url):
    return url and url.removeprefix(ORIGIN)


def own_lines(pages):
    return {
        path_of(document.url): [line for s in document.sections for line in (s.heading, *s.text.split("\n")) if line]
        for document in documents(site_of(pages))
    }


def documents(site):
    return list(Documents(site, mine(site).roles))

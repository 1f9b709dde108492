"""Sites that are spelled out inside a test, as a dict from path to HTML."""

from cala_core.extract.html import extract
from cala_core.mining import mine
from cala_core.site import assemble
from cala_core.site.content import Documents

ORIGIN = "https://site.example"


def html(title, body, head=""):
    return f"<html><head><title>{title}</title>{head}</head><body>{body}</body></html>"


def links(*paths):
    return "<ul>" + "".join(f'<li><a href="{path}">{name(path)}</a></li>' for path in paths) + "</ul>"


def name(path):
    return path.strip("/").rpartition("/")[2].title() or "Home"


def site_of(pages, redirects=None):
    moves = {ORIGIN + old: ORIGIN + new for old, new in (redirects or {}).items()}
    return assemble([extract(ORIGIN + path, body.encode()) for path, body in pages.items()], moves, f"{ORIGIN}/")


def path_of(url):
    return url and url.removeprefix(ORIGIN)


def own_lines(pages):
    return {
        path_of(document.url): [line for s in document.sections for line in (s.heading, *s.text.split("\n")) if line]
        for document in documents(site_of(pages))
    }


def documents(site):
    return list(Documents(site, mine(site).roles))

"""Sites of a few lines."""

from html import escape
from itertools import product

from cala_core.extract.html import extract
from cala_core.patterns.classifier import Classifier
from cala_core.patterns.learning import learn_classes
from cala_core.site import assemble

ORIGIN = "https://example.org"
WORDS = ["".join(letters) for letters in product("bdfgklmnpr", ["al", "eron", "ix", "osy", "umble", "ya"])]


def links(place, *urls):
    items = "".join(f'<li><a href="{escape(url)}">{escape(url)}</a>' for url in urls)
    return f"<ul class={place}>{items}</ul>"


def site(pages):
    """From each path's markup; the first is the home page."""
    extracted = [extract(ORIGIN + path, f"<h1>{escape(path)}</h1>{body}".encode()) for path, body in pages.items()]
    return assemble(extracted, {}, extracted[0].url)


def pattern_of(pages, own=()):
    """Learn from `pages`, and return what gives the first pattern of a URL's class."""
    return Classifier(learn_classes(site(pages), dict(own)))


def shop():
    """The menu leads to shelves, shelves to books, and books to their reviews and back."""
    menu = links("menu", "/", "/shelf/art", "/shelf/law", "/shelf/sea")
    pages = {"/": menu}
    for number, shelf in enumerate(["art", "law", "sea"]):
        books = range(number * 10 + 5, number * 10 + 15)
        pages[f"/shelf/{shelf}"] = menu + links("books", *(f"/book/{book}" for book in books))
        for book in books:
            pages[f"/book/{book}"] = menu + links("trail", f"/shelf/{shelf}") + links("more", f"/book/{book}/reviews")
            pages[f"/book/{book}/reviews"] = menu + links("back", f"/book/{book}")
    return pages

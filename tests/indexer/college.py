"""A site with a template, sections and pages of ordinary length, for tests of what a refresh believes."""

import random

from tests.indexer.live_site import word

SECTIONS = ("arts", "law", "maths")


def framed(title, content, head=""):
    menu = "".join(f'<li><a href="/{name}/">{name.title()}</a></li>' for name in SECTIONS)
    return (
        f'<html><head><title>{title} | College</title>{head}</head><body><nav><ul><li><a href="/">Home</a></li>{menu}'
        f"</ul></nav><main><h1>{title}</h1>{content}</main><footer>The College, founded long ago</footer></body></html>"
    )


def prose(seed):
    rng = random.Random(seed)
    return f"<p>{' '.join(word(rng.randrange(10_000, 90_000)) for _ in range(50))}</p>"


def links(paths):
    return "<ul>" + "".join(f'<li><a href="{path}">Read {path.replace("/", " ")}</a></li>' for path in paths) + "</ul>"


def course(section, number):
    """Its path, and the word that finds it."""
    return f"/{section}/c{number}", word(100 * (1 + SECTIONS.index(section)) + number)


def college(courses=8):
    """Only a section's own page links to its courses."""
    routes = {"/": framed("Welcome", prose("/"))}
    for section in SECTIONS:
        pages = dict(course(section, number) for number in range(courses))
        routes[f"/{section}/"] = framed(section.title(), prose(section) + links(pages))
        routes |= {path: framed(name.title(), prose(path)) for path, name in pages.items()}
    return routes

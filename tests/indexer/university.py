"""A university on six hosts, each with a template of its own."""

import json

from tests.indexer.live_site import Reply, pdf

HOSTS = ("www", "physics", "history", "news", "files", "staff")
PASSWORD = "search:secret"
_AUTHORIZATION = "Basic c2VhcmNoOnNlY3JldA=="


def items(entries):
    return "".join(f'<li><a href="{url}">{label}</a></li>' for url, label in entries)


def document(title, body, head=""):
    return f'<html lang="en"><head><title>{title}</title>{head}</head><body>{body}</body></html>'


def article(title, listed=()):
    listing = f'<ul class="cards">{items(listed)}</ul>' if listed else ""
    return f"<main><h1>{title}</h1><p>All that there is to know of {title.lower()} is told here.</p>{listing}</main>"


def above(path, titles):
    """The pages whose folders hold `path`, from the top."""
    return [(other, title) for other, title in titles.items() if path.startswith(other) and other != path]


def below(path, titles):
    return [(other, title) for other, title in titles.items() if above(other, titles)[-1:] == [(path, titles[path])]]


def main_site(at):
    """A menu, trails and a footer. One page lists the departments, and the news host is in the menu."""
    titles = {
        "/": "Home",
        "/study/": "Study",
        "/study/fees": "Fees",
        "/study/housing": "Housing",
        "/departments/": "Departments",
        "/about/": "About",
        "/about/governance": "Governance",
        "/about/visiting": "Visiting",
    }
    listed = {
        "/departments/": [(f"{at['physics']}/", "Physics"), (f"{at['history']}/", "History")],
        "/study/fees": [(f"{at['files']}/docs/a1.pdf", "Schedule of fees")],
        "/about/": [(f"{at['staff']}/", "Staff portal")],
    }
    menu = [("/study/", "Study"), ("/departments/", "Departments"), (f"{at['news']}/", "News"), ("/about/", "About")]
    footer = [("/about/visiting", "Visiting"), (f"{at['history']}/", "History"), (f"{at['news']}/", "News")]
    return {
        path: document(
            f"{title} | Fenwick University",
            f'<header><a href="/">Fenwick University</a></header><nav><ul class="menu">{items(menu)}</ul></nav>'
            + f'<ol class="breadcrumb">{items(above(path, titles))}<li>{title}</li></ol>' * (path != "/")
            + article(title, (below(path, titles) if path != "/" else []) + listed.get(path, []))
            + f"<footer><p>Fenwick is a charity.</p><ul>{items(footer)}</ul></footer>",
        )
        for path, title in titles.items()
    }


def physics(at):
    """Its trails, which no class gives away, begin on the main site."""
    titles = {
        "/": "Physics",
        "/research/": "Research",
        "/research/optics": "Optics",
        "/research/plasma": "Plasma",
        "/people/": "People",
        "/about/": "About us",
    }
    outside = [(f"{at['www']}/", "University"), (f"{at['www']}/departments/", "Departments")]
    listed = {"/research/optics": [(f"{at['files']}/docs/b2.pdf", "Laser safety")]}
    return {
        path: document(
            f"{title} – Cavendish Institute" if path != "/" else "Cavendish Institute",
            f'<div id="side"><ul>{items([("/", "Physics"), *below("/", titles)])}</ul></div>'
            f'<div id="here"><ul>{items(outside + above(path, titles))}<li>{title}</li></ul></div>'
            + article(title, (below(path, titles) if path != "/" else []) + listed.get(path, []))
            + "<div id='end'><p>Quantum greetings from the institute.</p></div>",
        )
        for path, title in titles.items()
    }


def history(at):
    """No trail, and a bar that links its neighbours."""
    titles = {
        "/": "Home",
        "/research/": "Research",
        "/research/vikings": "Vikings",
        "/research/tudors": "Tudors",
        "/seminars/": "Seminars",
        "/archive/": "Archive",
    }
    bar = [(f"{at['www']}/", "University"), (f"{at['physics']}/", "Physics"), (f"{at['news']}/", "News")]
    return {
        path: document(
            f"School of History :: {title}",
            f'<div class="bar"><ul>{items(bar)}</ul></div>'
            f'<div class="top"><ul class="tabs">{items([("/", "Home"), *below("/", titles)])}</ul></div>'
            + article(title, below(path, titles) if path != "/" else []),
        )
        for path, title in titles.items()
    }


def declared_trail(*urls):
    steps = [{"@type": "ListItem", "position": number, "item": url} for number, url in enumerate(urls, 1)]
    trail = {"@context": "https://schema.org", "@type": "BreadcrumbList", "itemListElement": steps}
    return f'<script type="application/ld+json">{json.dumps(trail)}</script>'


def news(at):
    """A list of stories, of which one declares that it belongs to a department."""
    stories = {"/s/1": "Library opens late", "/s/2": "Rowers win again", "/s/3": "Plasma prize awarded"}
    department = (f"{at['www']}/", f"{at['www']}/departments/", f"{at['physics']}/")
    heads = {"/s/3": declared_trail(*department, f"{at['news']}/s/3")}
    top = '<div class="masthead"><a href="/">Fenwick Gazette</a></div>'
    pages = {
        path: document(f"{title} - Fenwick Gazette", top + article(title), heads.get(path, ""))
        for path, title in stories.items()
    }
    return {"/": document("Fenwick Gazette", top + article("Fenwick Gazette", stories.items())), **pages}


def files(at):
    texts = {"/docs/a1.pdf": "Tuition is payable in guineas", "/docs/b2.pdf": "Goggles must be worn"}
    return {path: Reply(pdf(text), content_type="application/pdf") for path, text in texts.items()}


def staff(at):
    """Behind a password, with trails that begin on the main site."""
    titles = {"/": "Staff portal", "/payroll": "Payroll", "/leave": "Leave"}
    outside = [(f"{at['www']}/", "University"), (f"{at['www']}/about/", "About")]

    def guarded(path):
        trail = f'<ol class="crumbs">{items(outside + above(path, titles))}<li>{titles[path]}</li></ol>'
        page = document(titles[path], trail + article(titles[path], below(path, titles)))
        return lambda request: page if request.headers["Authorization"] == _AUTHORIZATION else Reply("Who?", 401)

    return {path: guarded(path) for path in titles}


def routes(at):
    """By host, given each one's origin."""
    makers = (main_site, physics, history, news, files, staff)
    return {host: make(at) for host, make in zip(HOSTS, makers, strict=True)}


class University:
    """Each host is a server of its own, named as in `physics.uni.localhost:PORT`."""

    def __init__(self, serve):
        self.servers = {host: serve({}) for host in HOSTS}
        self.at = {host: f"http://{host}.uni.localhost:{each.server_port}" for host, each in self.servers.items()}
        for host, pages in routes(self.at).items():
            self.servers[host].routes = pages
        self.home = self.url("www/")

    def url(self, name):
        """From a short name, such as `physics/research/`."""
        host, _, path = name.partition("/")
        return f"{self.at[host]}/{path}"

    def name(self, url):
        return url and next(host + url.removeprefix(at) for host, at in self.at.items() if url.startswith(at))

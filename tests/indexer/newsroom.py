"""A site with trails, dated posts and a sitemap, which a test edits as a CMS would."""

from cala_core.search.query.request import SearchRequest
from indexer.searcher import Searcher
from tests.indexer.live_site import Reply, word

SECTIONS = {"news": "News", "roads": "Roads", "parks": "Parks"}
_MENU = "".join(f'<li><a href="/{path}/">{name}</a></li>' for path, name in SECTIONS.items())


def framed(title, body, section=None, head=""):
    crumb = f' › <a href="/{section}/">{SECTIONS[section]}</a> › {title}' if section else ""
    return (
        f"<html lang=en><title>{title} | Eastwick</title>{head}<nav><ul>{_MENU}</ul></nav>"
        f'<div class=trail><a href="/">Home</a>{crumb}</div><main><h1>{title}</h1>{body}</main>'
        "<footer>Eastwick council accepts no liability for anything.</footer>"
    )


class Newsroom:
    """It has more pages than a sample holds."""

    def __init__(self, serve, pages=22):
        self.site = serve({}, self._answer)
        self.origin, self.url, self.routes = self.site.origin, self.site.url, self.site.routes
        self.posts, self.lastmods = {}, {}
        for number in range(3 * pages):
            section = list(SECTIONS)[number % 3]
            self.write(
                f"/{section}/{word(number)}/",
                word(number).title(),
                f"About {word(1000 + number)}.",
                day=1 + number % 28,
            )

    def write(self, path, title, text, *, day=1, section=None, head="", lastmod="2020-01-01"):
        section = section or path.split("/")[1]
        byline = f"<p class=byline>Posted on {day} May 2021</p>" * (section == "news")
        self.posts[path] = section, title, framed(title, f"{byline}<p>{text}</p>", section, head)
        self.lastmods[path] = lastmod

    def pages_asked_for(self):
        """Since the last call."""
        paths, self.site.log[:] = self.site.requested(), []
        return sorted(path for path in paths if not path.endswith((".txt", ".xml", "-is-answered")))

    def _answer(self, request):
        path = request.path
        if path == "/sitemap.xml":
            entries = (
                f"<url><loc>{self.origin}{p}</loc><lastmod>{at}</lastmod></url>" for p, at in self.lastmods.items()
            )
            return Reply(f"<urlset>{''.join(entries)}</urlset>", content_type="application/xml")
        if path == "/":
            return framed(
                "Eastwick", "<p>Welcome.</p>", head='<link rel=alternate type=application/rss+xml href="/feed.xml">'
            )
        if (name := path.strip("/")) in SECTIONS:
            posts = (f'<li><a href="{p}">{title}</a></li>' for p, (own, title, _) in self.posts.items() if own == name)
            return framed(SECTIONS[name], f"<ul>{''.join(posts)}</ul>")
        return self.posts[path][2] if path in self.posts else Reply("Nothing here", 404)


def hit_for(data, query):
    return next(iter(Searcher.open(data).search(SearchRequest(query=f'"{query}"', correct=False)).hits), None)

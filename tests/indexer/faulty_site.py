"""A site with one of each fault that an audit finds, and look-alikes that are none."""

from tests.indexer.live_site import page, redirect

NOINDEX = '<meta name="robots" content="noindex">'
FORMULA = "=SUM(1) <b>"


def faulty_site():
    staff = {f"/staff/{number}": page(f"Person {number}") for number in range(51)}
    steps = {f"/step{number}": page(f"Step {number}", f"/step{number + 1}") for number in range(1, 5)}
    unlinked = {"/lonely": page("Lonely", "/lonely"), "/thanks": page("Thanks", head=NOINDEX)}
    return {
        "/": page("Home", "/a", "/b", "/staff/", "/step1", "/old", "/short", "/hidden"),
        "/a": page("=SUM(1) &lt;b&gt;", "/gone", "/via", text="Apples."),
        "/b": page("=SUM(1) &lt;b&gt;", "/gone", "/rare", text="Beans."),
        "/hidden": page("Home", text="Not for results.", head=NOINDEX),
        "/old": redirect("/older"),
        "/older": redirect("/a"),
        "/short": redirect("/b"),
        "/via": redirect("/nowhere"),
        "/staff/": page("Staff", *staff),
        "/step5": page("Step 5"),
        "/robots.txt": lambda request: f"Sitemap: {request.server.origin}/sitemap.xml",
        "/sitemap.xml": lambda request: _sitemap(request.server.origin, [*unlinked, "/unlisted"]),
        **staff,
        **steps,
        **unlinked,
    }


def _sitemap(origin, paths):
    urls = "".join(f"<url><loc>{origin}{path}</loc></url>" for path in paths)
    return f'<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{urls}</urlset>'

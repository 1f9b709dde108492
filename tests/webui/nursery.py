"""A shop on disk, to index and to make edits on. Its trail misleads: it puts every plant under Sale."""

from indexer.config import Config
from indexer.pipeline import index
from tests.cala_core.tiny_sites import html, links, name
from tests.webui.harbour import OWNER

SHOP = "https://nursery.test"
SITE = "nursery.test/"
SHELVES = ("/ferns", "/roses", "/herbs", "/trees")
ADVICE = ("/watering", "/pruning", "/compost")
_HEADING = f"<li><span>Advice</span>{links(*ADVICE)}</li>"
_MENU = f"<nav class='menu'>{links('/sale', *SHELVES, '/contact').replace('</ul>', _HEADING + '</ul>')}</nav>"


def plants(count):
    return [f"/plant/variety{number}" for number in range(count)]


def write_shop(folder, count=12):
    def write(path, body, above=()):
        steps = "".join(f"<li><a href='{step}'>{name(step)}</a></li>" for step in ("/", *above))
        trail = f"<ol class='breadcrumb'>{steps}<li>{name(path)}</li></ol>" * (path != "/")
        (file := folder / path[1:] / "index.html").parent.mkdir(parents=True, exist_ok=True)
        file.write_text(html(name(path), f"{_MENU}{trail}<main><h1>{name(path)}</h1>{body}</main>"))

    for path in ("/", "/contact", *ADVICE):
        write(path, f"<p>All that we know of {name(path)}lore.</p>")
    write("/sale", f"<div class='offers'>{links(*plants(count))}</div>")
    for number, shelf in enumerate(SHELVES):
        write(shelf, f"<div class='shelf'>{links(*plants(count)[number :: len(SHELVES)])}</div>")
    for path in plants(count):
        write(path, f"<p>It grows as only {name(path)} does.</p>", ["/sale"])
    return folder


def index_shop(folder, data, tables=None, **options):
    return index(folder, data=data, base_url=f"{SHOP}/", config=Config(tables), **options)[0]


def hits(client, query):
    """What a visitor gets: each hit's trail below the home page, and its title."""
    found = client.get("/api/search", query_string={"q": query, "correct": "false"}).json["hits"]
    return [" > ".join(step["title"] for step in [*hit["ancestors"][1:], hit]) for hit in found]


def settled(client):
    client.get("/api/health")
    (applier := client.application.extensions["cala"].applier).wait(60)
    assert (applier.state, applier.faults) == ("done", [])
    return client


def correct(client, kind, page, status=303, **fields):
    fields = {name: SHOP + value if value[:1] == "/" else value for name, value in {"page": page, **fields}.items()}
    response = client.post(f"/correct/{kind}", data={"site": SITE, **fields}, headers=OWNER)
    assert response.status_code == status
    settled(client)
    return response.text

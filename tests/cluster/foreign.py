"""A small real site, and indices of it as other crawlers write them."""

import json

from indexer.elastic import bulk
from indexer.pipeline import index

ORIGIN = "https://zoo.test"

# Path, title, parent and text.
PAGES = [
    ("/", "Zoo", None, "Welcome to all our animals."),
    ("/birds/", "Birds", "/", "Feathered animals of every kind."),
    ("/birds/owl.html", "Owl", "/birds/", "It hunts mice at night."),
    ("/birds/heron.html", "Heron", "/birds/", "It hunts fish by day. Write <b>😀 heron</b> & wait."),
    ("/birds/kite.html", "Kite", "/birds/", "It hunts from the air."),
    ("/mammals/", "Mammals", "/", "Furry animals of every kind."),
    ("/mammals/otter.html", "Otter", "/mammals/", "It hunts fish at night."),
    ("/mammals/mole.html", "Mole", "/mammals/", "It digs."),
]

_KEYWORD, _TEXT = {"type": "keyword"}, {"type": "text", "term_vector": "with_positions_offsets"}
_FREQS = {"type": "text", "analyzer": "standard", "index_options": "freqs"}
_SUB_FIELDS = {"delimiter": _FREQS, "enum": _KEYWORD, "stem": {"type": "text", "analyzer": "english"}}

# What matters to us of each maker's mapping. Elastic's Open Crawler has none, and leaves it to the server.
FESS = {
    "_source": {"excludes": ["content_en", "title_en", "important_content_en"]},
    "dynamic_templates": [{"lang_en": {"match": "*_en", "mapping": {"type": "text", "analyzer": "english"}}}],
    "properties": {
        **dict.fromkeys(("url", "doc_id", "parent_id", "role"), _KEYWORD),
        **dict.fromkeys(("title", "content"), _TEXT),
        "boost": {"type": "float"},
    },
}
ENTERPRISE_SEARCH = {
    "dynamic_templates": [{"texts": {"match_mapping_type": "string", "mapping": _FREQS | {"fields": _SUB_FIELDS}}}]
}
ELASTICPRESS = {
    "settings": {
        "analysis.analyzer.default": {
            "char_filter": ["html_strip"],
            "tokenizer": "standard",
            "filter": ["lowercase", "stop", "snowball"],
        }
    },
    "mappings": {"properties": {"permalink": _KEYWORD, "post_status": _KEYWORD}},
}
STRICT = {"dynamic": "strict", "properties": {"url": _KEYWORD, "title": _TEXT, "body_content": _TEXT}}


def html_pages(pages=PAGES):
    def links(parent):
        items = (f'<li><a href="{p}">{t}</a>{links(p)}</li>' for p, t, above, _ in pages if above == parent)
        return f"<ul>{listed}</ul>" if (listed := "".join(items)) else ""

    menu = f'<nav><a href="/">Zoo</a>{links("/")}</nav>'
    return {
        path: f"<title>{title}</title>{menu}<main><h1>{title}</h1><p>{text.replace('<', '&lt;')}</p></main>"
        for path, title, _, text in pages
    }


def write_site(folder, html_by_path):
    for path, html in html_by_path.items():
        file = folder / (f"{path}index.html" if path.endswith("/") else path)[1:]
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(html, encoding="utf-8-sig")


def workspace(folder, pages=PAGES):
    write_site(folder / "site", html_pages(pages))
    index(folder / "site", data=folder / "data", base_url=ORIGIN)
    return folder / "data"


def open_crawler(origin=ORIGIN):
    return {
        f"id-{title}": {"url": origin + path, "title": title, "body": text, "headings": [title], "url_port": 443}
        for path, title, _, text in PAGES
    }


def enterprise_search():
    return {
        f"{title}/+=": {"url": ORIGIN + path, "title": title, "body_content": text} for path, title, _, text in PAGES
    }


def fess():
    own = {"doc_id": "theirs", "parent_id": "theirs", "role": ["Rguest"], "boost": 1.5}
    return {
        title: {"url": ORIGIN + path, "title": title, "content": text, "content_en": text, **own}
        for path, title, _, text in PAGES
    }


def fill(server, name, documents, routing=None, **definition):
    """Creates the index, if a `definition` is given or it is not there."""
    if definition:
        server.request("PUT", f"/{name}", definition)
    target = {"routing": routing} if routing else {}
    operations = (bulk.operation("index", {"_id": key, **target}, source) for key, source in documents.items())
    assert not list(bulk.send(server, f"/{name}/_bulk", operations, refresh="true"))


def sources(server, name):
    return {hit["_id"]: hit["_source"] for hit in server.search([name], {"size": 100})["hits"]["hits"]}


def exactly(server, name):
    """Every document with its index, id, routing and the order of its fields."""
    hits = server.search([name], {"size": 100})["hits"]["hits"]
    return sorted(json.dumps([hit["_index"], hit["_id"], hit.get("_routing"), hit["_source"]]) for hit in hits)

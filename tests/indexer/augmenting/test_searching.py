import pytest

from cala_core.errors import CalaError
from cala_core.search.query.request import SearchRequest
from indexer.augmenting.documents import Addressing
from indexer.augmenting.searching import ForeignFields, ForeignSearcher
from indexer.augmenting.updating import ForeignIndex
from indexer.backends.embedded import EmbeddedBackend
from indexer.elastic import Cluster
from indexer.elastic.connection import Connection
from tests.cluster.foreign import (
    ELASTICPRESS,
    ENTERPRISE_SEARCH,
    FESS,
    ORIGIN,
    enterprise_search,
    fess,
    fill,
    open_crawler,
)
from tests.indexer.backends.contract.sites import P, Published, marked, titles
from tests.webui.harbour import OWNER, TOKEN, read, texts
from webui.app import create_app


@pytest.fixture
def over(cluster_server, index_name):
    def searcher(documents, data, connection=cluster_server, fields=None, **definition):
        fill(cluster_server, index_name, documents, **definition)
        return ForeignSearcher(connection, index_name, fields or ForeignFields(), data)

    return searcher


def search(searcher, query, include_private=True, **parameters):
    return searcher.search(SearchRequest(query=query, **parameters), include_private)


@pytest.mark.parametrize(
    ("documents", "mappings"),
    [(open_crawler(), {}), (enterprise_search(), ENTERPRISE_SEARCH), (fess(), FESS)],
    ids=["open crawler", "enterprise search", "fess"],
)
def test_their_hits_get_our_places(over, cluster_proxy, zoo, documents, mappings):
    searcher = over(documents, zoo, Connection(Cluster(cluster_proxy.url)), mappings=mappings)
    [heron] = search(searcher, "heron").hits
    assert (heron.url, titles(heron.ancestors)) == (f"{ORIGIN}/birds/heron.html", ["Zoo", "Birds"])
    assert (marked(heron), heron.title_highlights) == (["heron"], [(0, 5)])
    assert "<b>😀 heron</b> & wait" in heron.snippet
    assert marked(search(searcher, "night mice").hits[0]) == ["mice", "night"]
    assert search(searcher, "", section=f"{ORIGIN}/birds/").hits[0].snippet
    birds = search(searcher, "birds").hits[0]
    assert (titles(birds.children), birds.snippet) == (["Owl", "Heron", "Kite"], "Feathered animals of every kind.")


def test_results_are_narrowed_counted_grouped_and_paged(over, zoo):
    searcher = over(open_crawler(), zoo)
    results = search(searcher, "hunts", tree=True)
    assert [(count.title, count.count) for count in results.facets.sections] == [("Birds", 3), ("Mammals", 1)]
    assert [(group.parent.title, len(group.hits)) for group in results.groups] == [("Birds", 3)]
    assert {branch.crumb.title for branch in results.tree[0].children} == {"Birds", "Mammals"}
    narrowed = search(searcher, "hunts", section=f"{ORIGIN}/mammals")
    assert (narrowed.total, titles(narrowed.hits), titles(narrowed.section)) == (1, ["Otter"], ["Zoo", "Mammals"])
    assert search(searcher, "hunts", offset=1, limit=2).hits == results.hits[1:3]
    hits = search(searcher, "animals").hits
    assert [child.title for hit in hits for child in hit.children if child.matches] == ["Birds", "Mammals"]


def test_results_are_narrowed_by_class(over, tmp_path):
    Published(EmbeddedBackend(tmp_path), P("/birds/owl.html", "Owl", node={"url_class": "bird"}), host=ORIGIN)
    searcher = over(open_crawler(), tmp_path)
    assert [(count.value, count.count) for count in search(searcher, "hunts").facets.classes] == [("bird", 1)]
    assert titles(search(searcher, "hunts", url_class="bird").hits) == ["Owl"]


TWO_ANALYSERS = {"properties": {"title": {"type": "text"}, "body": {"type": "text", "analyzer": "english"}}}


@pytest.mark.parametrize("mappings", [{}, ENTERPRISE_SEARCH, TWO_ANALYSERS], ids=["plain", "freqs", "two analysers"])
def test_what_is_typed_is_words_phrases_and_exclusions_and_never_engine_syntax(over, zoo, mappings):
    searcher = over(open_crawler(), zoo, mappings=mappings)
    for query, found in {
        "fish night": ["Otter"],
        "otter night": ["Otter"],
        '"hunts fish" -otter': ["Heron"],
        '"fish hunts"': [],
        "url_port:443": [],
        "*": [],
        "-otter": [],
        "": [],
        "\ud800(": [],
        '"*"': [],
        "漢" * 2000: [],
        "鳥 " + "".join(map(chr, range(0x4E00, 0x4F00))): [],
    }.items():
        assert titles(search(searcher, query).hits) == found, query


def test_without_any_positions_a_phrase_is_its_words(over, zoo):
    freqs = {"type": "text", "index_options": "freqs"}
    searcher = over(open_crawler(), zoo, mappings={"properties": {"title": freqs, "body": freqs}})
    for query in ("mice night", '"night mice"', 'night -"fish hunts"'):
        assert titles(search(searcher, query).hits) == ["Owl"], query


@pytest.mark.parametrize("title_analyser", ["standard", "english"])
def test_a_stop_word_is_not_required_even_in_quotes(over, zoo, title_analyser):
    fields = TWO_ANALYSERS["properties"] | {"title": {"type": "text", "analyzer": title_analyser}}
    searcher = over(open_crawler(), zoo, mappings={"properties": fields})
    for query in ("the owl at night", '"the" owl', 'the "mice at night"', "owl -the"):
        assert titles(search(searcher, query).hits) == ["Owl"], query


@pytest.mark.parametrize("definition", [ELASTICPRESS, {}], ids=["elasticpress", "tags indexed"])
def test_stored_html_is_shown_as_text_and_drafts_are_for_the_owner(over, zoo, definition):
    html = (
        f'<!-- wp:paragraph --><p class="lead">{"Much comes first. " * 30}</p><style>p {{ color: red }}</style>'
        '<h2>Roosts</h2><P>\x0bThe <a href="/barns" title="A barn. Or two">barn</a> <strong>owl</strong>&#8217;s '
        f"home &amp; castle.</p><p>{'More follows. ' * 30}</p>"
    )
    post = {"post_title": "Owls &amp; kin", "post_content": html, "post_status": "publish", "post_password": ""}
    hidden = {"draft": {"post_status": "draft"}, "locked": {"post_password": "hoot"}, "open": {}}
    documents = {name: post | own | {"permalink": f"{ORIGIN}/{name}"} for name, own in hidden.items()}
    searcher = over(documents, zoo, fields=ForeignFields(Addressing("permalink"), "post_title"), **definition)
    [hit] = search(searcher, "barn castle", include_private=False).hits
    assert (hit.url, hit.title, marked(hit)) == (f"{ORIGIN}/open", "Owls & kin", ["barn", "castle"])
    assert "first. Roosts The barn owl’s home & castle. More" in hit.snippet
    assert search(searcher, "barn").total == 3


def test_a_semantic_text_field_is_passed_over_or_refused(over, cluster_proxy, index_name, zoo):
    def as_if_semantic(request):
        status, answer = cluster_proxy.forward(request)
        if request.path.endswith("/_mapping"):
            answer[index_name]["mappings"]["properties"]["content"] = {"type": "semantic_text"}
        return status, answer

    cluster_proxy.interfere = as_if_semantic
    connection = Connection(Cluster(cluster_proxy.url))
    assert titles(search(over(enterprise_search(), zoo, connection), "mice").hits) == ["Owl"]
    with pytest.raises(CalaError, match=r"'content' .* is semantic_text, .* are: body_content, title, url\."):
        over({}, zoo, connection, ForeignFields(text="content"))


def test_a_page_is_shown_once_and_only_web_pages_are_linked(over, zoo):
    documents = {
        "1": {"url": f"{ORIGIN}/birds/owl.html", "title": "Owl", "body": "hoot hoot"},
        "2": {"url": f"{ORIGIN}/birds/owl.html#diet", "title": "Owl", "body": "a hoot among many more words"},
        "3": {"url": "https://else.test/x", "body": "one hoot among a great many more words than that"},
        "4": {"url": "javascript:alert(1)", "title": "Hoot", "body": "hoot"},
    }
    results = search(over(documents, zoo), "hoot")
    assert [(hit.title, hit.snippet[:9], len(hit.ancestors)) for hit in results.hits] == [
        ("Owl", "hoot hoot", 2),
        ("https://else.test/x", "one hoot ", 0),
    ]
    assert results.total == 2


def test_a_very_long_document_is_still_highlighted(over, zoo):
    documents = {"1": {"url": ORIGIN, "title": "Zoo", "body": "hoot " + "filler " * 200_000}}
    assert marked(search(over(documents, zoo), "hoot").hits[0]) == ["hoot"]


def test_without_a_workspace_the_page_shows_what_augmenting_stored(over, cluster_server, index_name, zoo, tmp_path):
    searcher = over(open_crawler(), tmp_path)
    assert search(searcher, "owl").hits[0].ancestors == []
    ForeignIndex(cluster_server, index_name).augment(zoo)
    client = create_app(tmp_path, token=TOKEN, searcher=searcher).test_client()
    assert texts(read(client, "/", q="mice"), "mark") == ["mice"]
    assert read(client, "/", q="mice").cssselect(f'a[href="{ORIGIN}/birds/"]')
    for path in ("/", "/compare?q=owl", "/?q=hunts&view=tree", "/api/health"):
        assert client.get(path, headers=OWNER).status_code == 200


def test_visitors_see_nothing_of_a_private_site(over, tmp_path):
    Published(EmbeddedBackend(tmp_path), P("/birds/owl.html", "Owl"), host=ORIGIN, private=True)
    searcher = over({**open_crawler(), "x": {"url": "https://else.test/", "title": "Else", "body": "hunts"}}, tmp_path)
    public = search(searcher, "hunts", include_private=False)
    assert (search(searcher, "hunts").total, public.total, titles(public.hits)) == (5, 1, ["Else"])


def test_a_missing_field_names_those_that_there_are(over, zoo):
    with pytest.raises(CalaError, match=r"--text-field\. Its text fields are: prose, title, url\."):
        over({"1": {"url": ORIGIN, "title": "Zoo", "prose": "Hello"}}, zoo)


def test_their_hits_show_no_doubtful_step(over, tmp_path):
    pages = P("/birds/", "Birds"), P("/birds/heron.html", "Heron", parent="/birds/", node={"confidence": 0.3})
    Published(EmbeddedBackend(tmp_path), *pages, host=ORIGIN)
    assert titles(search(over(open_crawler(), tmp_path), "heron").hits[0].ancestors) == ["Home"]

import pytest

from indexer.backends.embedded import EmbeddedBackend
from tests.cluster.foreign import ORIGIN
from tests.indexer.backends.contract.sites import HOST, P, site
from tests.secretive import STAFF
from tests.webui.harbour import OWNER, client_for, publish, read, texts


@pytest.mark.parametrize(("public", "headers"), [(False, None), (True, OWNER)])
def test_private_and_hidden_pages_are_like_unknown_ones_to_everyone(secretive, public, headers):
    client = client_for(secretive, public=public)
    known = [f"{ORIGIN}/birds/swift.html", "http://www.zoo.test/mammals?utm_source=x"]
    closed = [f"{STAFF}/", f"{STAFF}/pay", f"{ORIGIN}/birds/secret-draft.html", f"{ORIGIN}/mammals/secret-den.html"]
    page = read(client, "/trails", headers=headers, url=[*known, *closed, "nonsense", ""])
    assert texts(page, ".place") == ["Zoo Birds", "Zoo Otter Mole", *[""] * 6]
    answer = client.get("/api/trails", headers=headers, query_string={"url": known + closed})
    swift, mammals, *others = answer.json["places"]
    assert (swift["parent"], mammals["child_count"], others) == (f"{ORIGIN}/birds/", 2, [None] * 4)


def test_the_key_of_a_heading_does_not_give_a_noindex_page_away(tmp_path):
    draft = P("/secret", "Secret", node={"indexed": False})
    heading = P("/secret#heading-1", "Topics", parent="/secret")
    published = site([draft, heading, P("/owl", "Owl", parent=heading.path)])
    published.tree.nodes[HOST + heading.path].url = None
    published.documents = [document for document in published.documents if "#" not in document.url]
    EmbeddedBackend(tmp_path).publish(published)
    [owl] = client_for(tmp_path).get("/api/trails", query_string={"url": f"{HOST}/owl"}).json["places"]
    assert [step["key"] for step in owl["ancestors"]] == [f"{HOST}/"]


def test_an_index_of_private_sites_alone_answers_as_any_other(tmp_path):
    client = client_for(publish(tmp_path, private=True))
    assert texts(read(client, "/trails", url="https://example.test/boats"), ".place") == [""]


def test_the_lookup_is_bounded_and_read_only(client):
    assert client.get("/trails", query_string={"url": ["x"] * 50}).status_code == 200
    assert "at most 50" in client.get("/trails", query_string={"url": ["x"] * 51}, headers=OWNER).text
    assert client.post("/trails").status_code == 405
    assert "at most 50" in client.get("/api/trails", query_string={"url": ["x"] * 51}).json["error"]
    assert "no parameter 'urls'" in client.get("/api/trails?urls=x").json["error"]

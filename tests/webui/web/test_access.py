from uuid import UUID

import pytest

from cala_core.errors import CalaError
from tests.indexer.backends.contract.sites import HOST, P
from tests.webui.harbour import OWNER, TOKEN, client_for, publish, read, texts
from webui.web.access import is_owner

FOR_VISITORS = {
    *("/", "/results", "/dialog", "/count", "/explore", "/sign-in", "/sign-out", "/assets/<path:filename>", "/own.css"),
    *("/trails", "/api/trails", "/api/search", "/api/suggest", "/api/health", "/api/openapi.json"),
}
PATH_VALUES = {"kind": "html", "name": UUID(int=1), "number": 0}


def owner_routes(app):
    """Every other route, so that a new one cannot be left open by mistake."""
    rules = [rule for rule in app.url_map.iter_rules() if rule.rule not in FOR_VISITORS]
    assert {"/review", "/compare"} <= {rule.rule for rule in rules}
    paths = [rule.build(PATH_VALUES, append_unknown=False)[1] for rule in rules]
    return [(method, path) for rule, path in zip(rules, paths, strict=True) for method in rule.methods - {"OPTIONS"}]


@pytest.mark.parametrize("headers", [{}, {"Authorization": "Bearer wrong"}, {"Authorization": "Bearer é"}])
def test_the_owners_pages_need_the_token_even_on_loopback(client, headers):
    for method, path in owner_routes(client.application):
        response = client.open(path, method=method, headers=headers)
        assert (response.status_code, response.headers["WWW-Authenticate"]) == (401, "Bearer")


def test_without_a_token_the_owners_pages_are_off(harbour_data):
    client = client_for(harbour_data, token=None)
    for method, path in owner_routes(client.application):
        assert client.open(path, method=method, headers={"Authorization": "Bearer "}).status_code == 404
    assert client.get("/?token=").status_code == 401


def test_the_environment_can_set_the_token(harbour_data, monkeypatch):
    monkeypatch.setenv("CALA_TOKEN", TOKEN)
    assert client_for(harbour_data, token=None).get("/review", headers=OWNER).status_code == 200


def test_a_guessable_token_is_refused(harbour_data):
    with pytest.raises(CalaError, match="16 or more"):
        client_for(harbour_data, token="secret")


def test_the_link_trades_the_token_for_a_cookie_until_signing_out(client):
    assert texts(read(client, "/"), ".masthead li") == ["Search", "Explore"]
    response = client.get(f"/compare?q=a+b&token={TOKEN}")
    assert response.location == "/compare?q=a+b"
    assert "HttpOnly" in response.headers["Set-Cookie"]
    assert TOKEN not in response.headers["Set-Cookie"]
    assert texts(read(client, "/review"), ".masthead [aria-current]") == ["Review"]
    assert client.get("/review").headers["Cache-Control"] == "no-store"
    client.post("/sign-out")
    assert client.get("/review").status_code == 401


def test_the_cookie_alone_cannot_change_anything(client):
    def counts_as_owner(**headers):
        headers["Cookie"] = client.get(f"/?token={TOKEN}").headers["Set-Cookie"].partition(";")[0]
        with client.application.test_request_context(method="POST", headers=headers):
            return is_owner()

    assert not counts_as_owner()
    assert counts_as_owner(**{"X-Cala-Owner": "1"})
    preflight = {"Origin": HOST, "Access-Control-Request-Headers": "x-cala-owner"}
    assert "Access-Control-Allow-Headers" not in client.options("/api/search", headers=preflight).headers


def test_the_form_returns_to_the_page_that_asked(client):
    form = read(client, "/review?list=doubtful", 401).forms[0]
    assert client.post(form.action, data={**form.fields, "token": "wrong"}).status_code == 401
    assert client.post(form.action, data={**form.fields, "token": TOKEN}).location == "/review?list=doubtful"


@pytest.mark.parametrize("address", ["https://other.test/", "//other.test", "/\\other.test", "/\t/other.test"])
def test_signing_in_never_leads_to_another_host(client, address):
    assert client.post("/sign-in", data={"token": TOKEN, "next": address}).location == "/"


def test_behind_https_the_cookie_is_secure(client):
    assert "Secure" in client.get(f"/?token={TOKEN}", headers={"X-Forwarded-Proto": "https"}).headers["Set-Cookie"]


def test_a_site_fetched_with_credentials_is_behind_the_token(tmp_path):
    client = client_for(publish(tmp_path, private=True))
    for path in ("/", "/results", "/dialog", "/explore", "/api/search"):
        response = client.get(f"{path}?q=boats")
        assert response.status_code == 401
        assert "example.test" not in response.text
        assert "example.test" in client.get(f"{path}?q=boats", headers=OWNER).text
    assert client.get("/api/health").status_code == 200
    assert client_for(tmp_path, token=None).get("/?q=boats").status_code == 401
    assert client_for(tmp_path, public=True).get("/api/search?q=boats").json["total"]


def test_a_private_site_is_hidden_among_public_ones(tmp_path):
    client = client_for(publish(tmp_path))
    publish(tmp_path, [P("/pay", "Salaries", "Each vessel has a bonus.")], "https://staff.test", private=True)
    for path in ("/", "/?q=vessel", "/?q=salaris", "/?q=sala", "/explore", "/api/search?q=vessel&limit=100"):
        text = client.get(path).text.lower()
        assert "staff.test" not in text
        assert "salarie" not in text
    assert client.get("/explore?site=staff.test").status_code == 404
    assert client.get("/explore?at=https://staff.test/pay").status_code == 404
    assert client.get("/api/search?q=bonus&site=staff.test").status_code == 400
    assert client.get("/api/search?q=bonus", headers=OWNER).json["total"] == 1

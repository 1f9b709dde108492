"""The blueprint in someone else's app, under someone else's prefix, in someone else's clothes."""

import re
from pathlib import Path

import pytest
from flask import Flask
from msgspec import structs
from werkzeug.middleware.dispatcher import DispatcherMiddleware

from cala_core.errors import CalaError
from indexer.config import Config
from tests.webui.harbour import OWNER, TOKEN, client_for, publish, read, texts
from webui.blueprint import create_blueprint
from webui.settings import UiSettings

BOOK = "https://example.test/book"
PREFIX = "/tools/search"
PAGES = ["/", "/?q=vessel", "/?q=zzzzqq", "/?page=0", "/dialog?q=vessel", "/explore", "/review", "/compare?q=boats"]


def host_app(data, **options):
    app = Flask("host", **options)
    app.add_url_rule("/", "home", lambda: "The host's own page")
    app.register_blueprint(create_blueprint(data, Config(), token=TOKEN), url_prefix=PREFIX)
    return app


def dispatching_app(data):
    app = Flask("host")
    app.wsgi_app = DispatcherMiddleware(app.wsgi_app, {PREFIX: client_for(data).application})
    return app


@pytest.mark.parametrize("mount", [host_app, dispatching_app])
def test_every_link_form_asset_and_redirect_keeps_its_prefix(tmp_path, mount):
    client = mount(publish(tmp_path, host=BOOK)).test_client()
    addresses = {
        address
        for path in PAGES
        for headers in ({}, OWNER)
        for address in re.findall(
            r'(?:href|src|action|data-results)="([^#].*?)"', client.get(PREFIX + path, headers=headers).text
        )
    }
    assert {address for address in addresses if not address.startswith((f"{PREFIX}/", f"{BOOK}/"))} == set()
    assets = [address for address in addresses if "/assets/" in address]
    assert {client.get(address).status_code for address in assets} == {200}

    response = client.get(f"{PREFIX}/review?token={TOKEN}")
    assert response.location == f"{PREFIX}/review"
    assert f"Path={PREFIX};" in response.headers["Set-Cookie"]
    assert client.get(PREFIX).status_code == 200
    assert client.get(f"{PREFIX}/api/openapi.json").json["servers"] == [{"url": PREFIX}]
    assert client.get(f"{PREFIX}/api/search?limit=0").json["error"]


def test_the_hosts_own_pages_are_left_alone(harbour_data):
    response = host_app(harbour_data).test_client().get("/?token=x")
    assert response.text == "The host's own page"
    assert "Content-Security-Policy" not in response.headers


@pytest.mark.parametrize("path", [*PAGES, "/nothing", "/api/search", "/assets/icon.svg"])
def test_every_answer_has_a_strict_content_security_policy(client, path):
    policy = dict(part.split(" ", 1) for part in client.get(path).headers["Content-Security-Policy"].split("; "))
    assert policy["default-src"] == "'none'"
    assert policy.pop("img-src") in ("'self'", "'self' https://example.test")  # the pictures of results
    assert set(policy.values()) == {"'none'", "'self'"}


def test_templates_can_be_overridden_by_the_host_or_the_settings(tmp_path):
    (publish(tmp_path) / "own/cala").mkdir(parents=True)
    (tmp_path / "own/cala/base.html").write_text(
        '{% extends "cala/frame.html" %}{% block footer %}<footer>Harbour office</footer>{% endblock %}'
    )
    in_host = read(host_app(tmp_path, template_folder=tmp_path / "own").test_client(), f"{PREFIX}/", q="yawl")
    for page in (in_host, read(client_for(tmp_path, ui={"templates": "own"}), "/", q="yawl")):
        assert texts(page, "[data-hit], footer") == ["Yawl", "Harbour office"]


def test_the_settings_give_a_title_and_a_stylesheet(tmp_path):
    (publish(tmp_path) / "brand.css").write_text(":root, :host { --cala-accent: purple }")
    client = client_for(tmp_path, ui={"title": "Port & starboard", "stylesheet": "brand.css"})
    assert texts(read(client, "/"), ".brand") == ["Port & starboard"]
    for path in ("/", "/dialog"):
        assert "purple" in client.get(read(client, path).xpath("//link/@href")[-1]).text


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({"templates": "missing"}, "no folder"),
        ({"stylesheet": "missing.css"}, "no file"),
        ({"origins": ["example.org"]}, "example.org"),
        ({"colour": "red"}, "colour"),
        ({"language": "xx"}, r"\[ui.words.xx\]"),
        ({"words": {"de": {"{count} results": "{anzahl} Treffer"}}}, "anzahl"),
    ],
)
def test_bad_settings_are_refused_at_the_start(harbour_data, table, message):
    with pytest.raises(CalaError, match=message):
        client_for(harbour_data, ui=table)


def test_the_manual_has_every_setting_and_template():
    root = Path(__file__).parents[2]
    manual = (root / "docs/web.md").read_text(encoding="utf-8")
    assert [field.name for field in structs.fields(UiSettings) if f"| `{field.name}` |" not in manual] == []
    assert [
        name for name in re.findall(r"`(\w+\.html)`", manual) if not (root / "webui/templates/cala" / name).exists()
    ] == []

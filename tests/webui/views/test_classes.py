import pytest
from click.testing import CliRunner
from flask import Flask
from lxml import html

from cala_cli.main import main
from tests.indexer.hubs.library import Library, serving
from webui.blueprint import create_blueprint

TOKEN = "0123456789abcdef"
OWNER = {"Authorization": f"Bearer {TOKEN}"}


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    folder = tmp_path_factory.mktemp("library")
    (config := folder / "cala.toml").write_text('[classes]\n"<b>book" = "/book/{number}"')
    with serving(Library()) as origin:
        CliRunner().invoke(main, ["index", origin, "--data", str(folder / "data"), "--config", str(config)])
    app = Flask(__name__)
    app.register_blueprint(create_blueprint(folder / "data", config, token=TOKEN))
    return app.test_client()


def test_the_model_is_drawn_beside_the_classes(client):
    page = html.fromstring(client.get("/classes", headers=OWNER).text)
    assert page.xpath("//li[@id='class-<b>book']/code/text()") == ["/book/{number}"]
    assert page.xpath("//*[@class='diagram']/a/text/text()") == ["<b>book", "shelf"]
    assert page.xpath("//*[@class='arrow']/title/text()") == ["shelf → <b>book"]
    assert not page.xpath("//main//b")


def test_it_is_for_the_owner_and_for_sites_that_exist(client):
    assert client.get("/classes").status_code == 401
    assert client.get("/classes?site=other", headers=OWNER).status_code == 404

import pytest

from tests.webui.harbour import client_for, publish


@pytest.fixture(autouse=True)
def _no_token_from_outside(monkeypatch):
    monkeypatch.delenv("CALA_TOKEN", raising=False)


@pytest.fixture(scope="session")
def harbour_data(tmp_path_factory):
    return publish(tmp_path_factory.mktemp("harbour"))


@pytest.fixture(scope="session")
def harbour_app(harbour_data):
    return client_for(harbour_data).application


@pytest.fixture
def client(harbour_app):
    return harbour_app.test_client()

"""A session ends for every process that serves the workspace."""

import time

import pytest

from indexer.searcher import Searcher
from tests.webui.harbour import TOKEN
from webui.app import create_app


@pytest.fixture(params=["writable", "missing", "unwritable"])
def start(request, harbour_data, tmp_path, monkeypatch):
    """Starts another server, which shares only its folders with the others."""
    data = tmp_path / "data"
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    if request.param != "missing":
        data.mkdir()
    if request.param == "unwritable":
        (data / "sessions").touch()  # permissions would not stop root
    return lambda token=TOKEN: create_app(data, token=token, searcher=Searcher.open(harbour_data)).test_client(False)


def sign_in(server, **headers):
    return {"Cookie": server.get(f"/?token={TOKEN}", headers=headers).headers["Set-Cookie"].partition(";")[0]}


def accepts(server, cookie):
    return server.get("/review", headers=cookie).status_code == 200


def test_a_signed_out_cookie_is_refused_everywhere_and_other_sessions_go_on(start):
    one, other = start(), start()
    cookie, elsewhere = sign_in(one), sign_in(one)
    assert accepts(other, cookie)
    other.post("/sign-out", headers=cookie)
    assert [accepts(server, cookie) for server in (one, other, start())] == [False] * 3
    assert accepts(start(), elsewhere)


def test_signing_in_again_ends_the_earlier_session(start):
    earlier = sign_in(start())
    later = sign_in(start(), **earlier)
    assert (accepts(start(), earlier), accepts(start(), later)) == (False, True)


def test_a_session_expires_and_its_file_goes(start, tmp_path, monkeypatch):
    cookie, now = sign_in(start()), time.time()
    monkeypatch.setattr("time.time", lambda: now + 11 * 3600)
    assert accepts(start(), cookie)
    monkeypatch.setattr("time.time", lambda: now + 13 * 3600)
    assert not accepts(start(), cookie)
    sign_in(start())
    assert len(list(tmp_path.rglob("cala-session-*"))) == 1


def test_a_new_token_ends_every_session(start):
    value, server = sign_in(start())["Cookie"].partition("=")[2], start(f"new-{TOKEN}")
    name = server.get(f"/?token=new-{TOKEN}").headers["Set-Cookie"].partition("=")[0]
    assert not accepts(server, {"Cookie": f"{name}={value}"})

import pytest

from tests.indexer.live_site import LiveSite


@pytest.fixture
def serve(monkeypatch):
    """Starts a `LiveSite`. The fetcher's pauses between tries are cut short."""
    monkeypatch.setattr("indexer.sources.fetcher._PAUSES", (0.001, 0.001))
    sites = []

    def start(*args, **options):
        sites.append(LiveSite(*args, **options))
        return sites[-1]

    yield start
    for site in sites:
        site.shutdown()
        site.server_close()


@pytest.fixture
def data(tmp_path):
    return tmp_path / "data"

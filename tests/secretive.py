"""A workspace in which every word that must show nowhere begins with "secret"."""

import pytest

from indexer.backends.embedded import EmbeddedBackend
from indexer.config import Config
from indexer.pipeline import index
from tests.cluster.foreign import ORIGIN, PAGES, html_pages, write_site
from tests.indexer.backends.contract.sites import P, Published

STAFF = "https://secret-staff.test"
UNQUOTED = "worms await subscribers"
LONG = " ".join(f"Fact {number} of owls." for number in range(1500))


@pytest.fixture(scope="session")
def secretive(tmp_path_factory):
    """The zoo, with a `noindex` page above a public one and a page that is hidden; and a private site."""
    folder = tmp_path_factory.mktemp("secretive")
    more = [
        ("/birds/secret-draft.html", "Secret draft", "/birds/", "It hunts secretly."),
        ("/birds/swift.html", "Swift", "/birds/secret-draft.html", "It sleeps aloft."),
        ("/mammals/secret-den.html", "Secret den", "/mammals/", "It hunts secretly, and digs."),
    ]
    pages = html_pages([*PAGES, *more])
    pages["/birds/secret-draft.html"] += '<meta name="robots" content="noindex">'
    pages["/mammals/mole.html"] = pages["/mammals/mole.html"].replace("</main>", f"<p>{UNQUOTED}</p></main>")
    pages["/mammals/mole.html"] += f'<meta name=robots content=nosnippet><meta name=description content="{UNQUOTED}">'
    pages["/birds/owl.html"] = pages["/birds/owl.html"].replace("</main>", f"<h2 id=facts>Facts</h2>{LONG}</main>")
    write_site(folder / "site", pages)
    data, config = folder / "cala-data", Config({"hierarchy": {"hidden": {"/mammals/secret-den.html": "page"}}})
    index(folder / "site", data=data, base_url=ORIGIN, config=config)
    Published(EmbeddedBackend(data), P("/pay", "Secret pay", "It hunts secretly."), host=STAFF, private=True)
    return data

"""The example site in a workspace, for the tests of what is done with its sample logs."""

from cala_cli import example_site
from indexer.pipeline import index

ORIGIN = "https://www.alderbay.example"


def index_town(data):
    with example_site.serving() as origin:
        index(f"{origin}/", data=data, base_url=f"{ORIGIN}/", force=True)
    return data

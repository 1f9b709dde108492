"""The real English model, fetched on first use, for the few tests that search by meaning."""

import os

import pytest

from cala_core.search.semantic import SemanticSettings
from indexer.embedding import ModelUnavailable, load_encoder


@pytest.fixture
def semantic(monkeypatch):
    """Switches search by meaning on, and gives the encoder."""
    monkeypatch.delenv("CALA_SEMANTIC")
    try:
        return load_encoder(SemanticSettings(), english=True)
    except ModelUnavailable as error:
        return (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(str(error))

PYTHON ?= python3
BIN := .venv/bin
OLDEST := .venv/oldest
# A quick part of the suite that has every dependency at work.
OLDEST_TESTS := tests/test_dependencies.py tests/cala_core tests/indexer/sources tests/indexer/logs \
	tests/indexer/elastic tests/indexer/backends/test_embedded.py tests/indexer/pipeline/test_many_sites.py \
	tests/indexer/pipeline/test_embedding.py tests/cala_cli/test_mcp.py tests/cala_cli/test_static.py \
	tests/cala_cli/test_patterns_and_classify.py tests/webui/web tests/webui/test_api.py \
	tests/webui/views/test_search.py tests/webui/server/test_server.py

.PHONY: demo test test-oldest lint

demo: .venv/installed
	$(BIN)/cala demo

test: .venv/installed-dev
	$(BIN)/pytest -n auto

# With the lowest version of each dependency that pyproject.toml allows.
test-oldest: .venv/installed-dev
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python $(OLDEST)
	$(BIN)/uv pip install --quiet --python $(OLDEST) --resolution lowest-direct --editable '.[cluster,mcp,opensearch,render,semantic,static]'
	$(BIN)/uv pip install --quiet --python $(OLDEST) hypothesis psutil pysocks pytest pytest-xdist
	$(OLDEST)/bin/pytest -n auto $(OLDEST_TESTS)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict
	$(BIN)/lint-imports

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[semantic]'
	touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@ .venv/installed

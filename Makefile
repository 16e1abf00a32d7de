PYTHON ?= python3
BIN := .venv/bin
UV := $(BIN)/uv
# uv ignores pip's settings, and this is where a CPU build of torch may lie.
WHEELS := $(if $(PIP_FIND_LINKS),--find-links $(PIP_FIND_LINKS))

.PHONY: install demo test lint docs peers constraints

install: .venv/installed

$(UV):
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet uv

.venv/installed: pyproject.toml constraints.txt | $(UV)
	$(UV) pip install --python $(BIN)/python --compile-bytecode $(WHEELS) \
		--constraint constraints.txt --editable ".[dev,dask]"
	touch $@

demo: install
	$(BIN)/highseason demo demo

test: install
	$(BIN)/pytest

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/sqlfluff lint dbt_project

docs: install
	$(BIN)/python docs/make_tables.py

peers: | $(UV)
	$(UV) venv --python $(BIN)/python .venv-peers
	$(UV) pip install --python .venv-peers $(WHEELS) "torch==2.13.*" \
		autogluon.timeseries pytorch-forecasting statsforecast

constraints: | $(UV)
	$(UV) pip compile --quiet --universal --all-extras --no-header --no-annotate \
		pyproject.toml --output-file constraints.txt

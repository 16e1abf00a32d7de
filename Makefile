# `make PYTHON=python3.13` builds a new .venv on that interpreter. Otherwise install.py chooses one.
BIN := .venv/bin
UV := $(BIN)/uv
# uv ignores pip's settings, and this is where a CPU build of torch may lie.
WHEELS := $(if $(PIP_FIND_LINKS),--find-links $(PIP_FIND_LINKS))

.PHONY: install demo test lint docs peers constraints

install: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	$(if $(PYTHON),$(PYTHON) install.py --python $(PYTHON),python3 install.py)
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

peers: install
	$(UV) venv --python $(BIN)/python .venv-peers
	$(UV) pip install --python .venv-peers $(WHEELS) "torch==2.13.*" \
		autogluon.timeseries pytorch-forecasting statsforecast

constraints:
	test -x $(UV) || $(MAKE) install
	$(UV) pip compile --quiet --universal --python-version 3.11 --all-extras --no-header \
		--no-annotate pyproject.toml --output-file constraints.txt

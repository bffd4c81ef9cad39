PYTHON ?= python3
PORT ?= 8000
WORKERS ?= 1
BIN := .venv/bin

.PHONY: run test lint

# The demo keeps a data folder of its own, so that it never mixes with real ratings.
run: .venv/.installed
ifdef RATINGS
	$(BIN)/bayesrec serve --port $(PORT) --workers $(WORKERS) --ratings "$(RATINGS)" $(if $(ITEMS),--items "$(ITEMS)")
else
	BAYESREC_DATA_DIR=bayesrec-demo BAYESREC_DATABASE_URL= $(BIN)/bayesrec serve --port $(PORT) --workers $(WORKERS) --demo
endif

test: .venv/.installed-dev
	$(BIN)/pytest -n 2 --dist worksteal

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

.venv/.installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable .
	@touch $@

.venv/.installed-dev: .venv/.installed
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev,ray]'
	@touch $@

PYTHON ?= python3
PORT ?= 8000
WORKERS ?= 1
BIN := .venv/bin
SERVE = exec $(BIN)/bayesrec serve --port $(PORT) --workers $(WORKERS) --show-key

# Without cached bytecode, every process that starts would compile its imports again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test lint

# The demo keeps a data folder of its own, so that it never mixes with real ratings.
run: .venv/.installed
ifeq ($(RATINGS)$(ITEMS),)
	export BAYESREC_DATA_DIR=bayesrec-demo BAYESREC_DATABASE_URL=; $(SERVE) --demo
else
	$(SERVE) $(if $(RATINGS),--ratings "$(call path,$(RATINGS))") $(if $(ITEMS),--items "$(call path,$(ITEMS))")
endif

test: .venv/.installed-dev
	$(BIN)/pytest -n 2 --dist worksteal

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Not every shell expands the ~ in RATINGS=~/ratings.csv.
path = $(patsubst ~/%,$(HOME)/%,$(1))

.venv/.installed-dev: EXTRAS = dev ray
.venv/.installed .venv/.installed-dev: pyproject.toml constraints.txt
	@echo "Installing into .venv. The first time, this takes a few minutes."
	@$(PYTHON) -m venv .venv
	@scripts/install-torch $(BIN)/pip --no-compile && torch=vabmf || \
	  echo "No CPU build of PyTorch could be had. Only the models that need it are left out."; \
	extras=$$(echo $(EXTRAS) $$torch | tr ' ' ,); \
	$(BIN)/pip install --quiet --constraint constraints.txt \
	  --editable ".$${extras:+[$$extras]}"
	@touch $@ .venv/.installed

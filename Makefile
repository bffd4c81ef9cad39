PYTHON ?= python$(shell cat .python-version)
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

.venv/pyvenv.cfg: .python-version
	@command -v $(PYTHON) >/dev/null || \
	  { echo "bayesrec needs $(PYTHON). Install it, or give its path: make PYTHON=..." >&2; exit 1; }
	@$(PYTHON) -m venv --clear .venv

.venv/.installed-dev: EXTRAS = dev ray
.venv/.installed .venv/.installed-dev: .venv/pyvenv.cfg pyproject.toml constraints.txt
	@echo "Installing into .venv. The first time, this takes a few minutes."
	@scripts/install-torch $(BIN)/pip --no-compile && torch=vabmf || \
	  echo "PyTorch could not be installed. Only the models that need it are left out."; \
	extras=$$(echo $(EXTRAS) $$torch | tr ' ' ,); \
	$(BIN)/pip install --quiet --constraint constraints.txt \
	  --editable ".$${extras:+[$$extras]}"
	@touch $@ .venv/.installed

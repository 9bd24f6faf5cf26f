PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed

.PHONY: install demo scan test lint bench fit messages lock

install: $(INSTALLED)

$(INSTALLED): pyproject.toml requirements.lock
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Samepage needs Python 3.11 or later. Try: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --no-deps --requirement requirements.lock
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --no-deps --editable .
	$(BIN)/python -m compileall -q pages constraints segmentation discovery monitor
	$(BIN)/python -c 'from monitor.cycle.reports.render import compile_templates; compile_templates()'
	@touch $@

demo: install
	$(BIN)/samepage demo

scan: export SCAN_URL := $(value URL)
scan: install
	$(BIN)/samepage scan "$${SCAN_URL:?name the site: make scan URL=https://www.example.edu/}"

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

test: lint
	$(BIN)/pytest --numprocesses auto --maxprocesses 4

bench: install
	$(BIN)/python -m pip install --quiet --constraint requirements.lock --editable '.[bench]'
	$(BIN)/python -m benchmarks $(ONLY)

# Fits the matcher's weights to the edit histories in DATA, and those for sources to the labelled SHEETS, if given.
fit: install
	$(BIN)/python -m pip install --quiet --constraint requirements.lock --editable '.[bench]'
	$(BIN)/python -m benchmarks.fit "$${DATA:?name the histories: make fit DATA=FOLDER}"
	[ -z "$$SHEETS" ] || $(BIN)/python -m benchmarks.sources fit "$$SHEETS" "$$DATA"

# Brings the Japanese catalog up to date with the source.
messages: install
	$(BIN)/python -m monitor.locale

lock:
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet uv
	$(BIN)/uv pip compile pyproject.toml --quiet --extra dev --universal --python-version 3.11 --no-header --no-annotate --output-file requirements.lock

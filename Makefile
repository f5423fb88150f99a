PYTHON ?= python3
PORT ?= 8000

BIN := .venv/bin
LOCK := $(BIN)/uv pip compile --quiet --universal --python-version 3.11 --generate-hashes --no-header --no-annotate
BUNDLE := static/dist/.vite/manifest.json
PACKAGES := static/node_modules/.package-lock.json
# Folders are listed too, so that deleting a file rebuilds the bundle.
BROWSER_SOURCES := $(shell find static/src) $(wildcard static/*.json static/*.ts)

.PHONY: setup run test pytest check dev fix lock chaos bench setup-tests
.DELETE_ON_ERROR:

setup: .venv/.run $(BUNDLE)

run: setup
	@$(BIN)/circus serve --port $(PORT)

# Tools that load Django's settings get a data folder of their own, and never touch a real installation's.
pytest check: export CIRCUS_DATA_DIR := $(CURDIR)/.venv/test-data

# The tests start Circus hundreds of times, and each start would otherwise compile it again.
test pytest: export PYTHONDONTWRITEBYTECODE :=

test: check pytest

# More processes than cores, since the tests spend much of their time waiting for servers.
pytest: setup-tests
	$(BIN)/pytest --numprocesses 3 --dist loadfile $(ARGS)

check: .venv/.dev $(PACKAGES)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	npm --prefix static run check

dev: setup .venv/.dev
	@trap 'kill $$!' EXIT; npm --prefix static run dev & \
	$(BIN)/watchfiles "$(BIN)/circus serve --port $(PORT)" accounts circus editor runtime templates

fix: .venv/.dev $(PACKAGES)
	$(BIN)/ruff check --fix-only
	$(BIN)/ruff format
	npm --prefix static run fix

lock: .venv/.dev
	$(LOCK) $(ARGS) pyproject.toml --output-file requirements/run.txt
	$(LOCK) $(ARGS) --group dev --constraint requirements/run.txt --output-file requirements/dev.txt

chaos: setup-tests
	$(BIN)/python -m tests.chaos $(ARGS)

bench: setup-tests
	$(BIN)/python -m bench $(ARGS)

setup-tests: setup .venv/.dev
	@scripts/test-programs

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Circus needs Python 3.11 or later: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/.run: requirements/run.txt pyproject.toml | $(BIN)/python
	@echo "Installing Python packages. The first time takes a minute or two."
	$(BIN)/pip install --quiet --no-deps --require-hashes --requirement requirements/run.txt
	$(BIN)/pip install --quiet --no-deps --editable .
	@touch $@

.venv/.dev: requirements/dev.txt | .venv/.run
	$(BIN)/pip install --quiet --no-deps --require-hashes --requirement requirements/dev.txt
	@touch $@

$(PACKAGES): static/package-lock.json
	npm --prefix static ci --no-audit --no-fund

$(BUNDLE): $(PACKAGES) $(BROWSER_SOURCES)
	npm --prefix static run build

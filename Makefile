# `make run ARGS="--port 8000"` and `make test ARGS="-k backup"` pass arguments on.

BIN := .venv/bin
PIP := $(BIN)/python -m pip --disable-pip-version-check
WORKERS ?= 2
PYTHON ?= $(shell for python in python3 python3.13 python3.12 python3.11 python3.14 python; do \
	$$python -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && echo $$python && break; done)

.PHONY: run setup test test-postgres lint bench frontend

run: setup
	$(BIN)/python manage.py serve --demo $(ARGS)

setup: .venv/.installed

test: .venv/.installed-dev
	$(BIN)/python -m pytest -n $(WORKERS) --dist loadfile $(ARGS)

test-postgres: .venv/.installed-dev
	$(BIN)/python -m tests.support.on_postgres $(MAKE) test

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/bench/.installed
	@.venv/bench/bin/python -m benchmarks $(ARGS)

# The only target that needs Node. Commit what it writes to static/.
frontend: frontend/node_modules/.package-lock.json
	cd frontend && npm run lint && npm run typecheck && npm run build

# Keyed on pip, so that an attempt that failed for want of Debian's python3-venv is made again.
$(BIN)/pip:
	@test -n "$(PYTHON)" || { echo "LiteBot needs Python 3.11 or newer. Name one: make PYTHON=/path/to/python"; exit 1; }
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml requirements.txt | $(BIN)/pip
	@echo "Installing LiteBot's dependencies in .venv. The first time takes a minute or two."
	$(PIP) install --quiet --editable ".[postgres,uvicorn]"
	@touch $@

.venv/.installed-dev: requirements-dev.txt .venv/.installed
	$(PIP) install --quiet --requirement requirements-dev.txt
	@touch $@

# An environment of its own, so that LangGraph's dependencies stay out of the one that is tested.
.venv/bench/.installed: pyproject.toml requirements.txt benchmarks/requirements.txt | $(BIN)/pip
	$(BIN)/python -m venv .venv/bench
	$(PIP) --python .venv/bench install --quiet --editable ".[postgres,uvicorn]" --requirement benchmarks/requirements.txt
	@touch $@

frontend/node_modules/.package-lock.json: frontend/package-lock.json
	cd frontend && npm ci

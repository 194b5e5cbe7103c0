PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.installed

.PHONY: notes test lint bench false-steps web web-build web-test

notes: $(READY)
	$(BIN)/derive notes

test: $(READY)
	$(BIN)/pytest -n 2

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# The acceptance cases are not in this repository. They are timed too if they are at hand.
CASES ?= $(wildcard ../shared/acceptance/cases)
bench: $(READY)
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[bench]'
	$(BIN)/python benchmarks/run.py $(if $(CASES),--cases $(CASES))

# For example: make false-steps COUNT=500 SEED=1 KIND=dependence
COUNT ?= 10000
SEED ?= 0
false-steps: $(READY)
	$(BIN)/python -m tests.guards.false_steps --count $(COUNT) --seed $(SEED) --kind '$(KIND)'

PORT ?= 8000
web: web-build
	$(BIN)/python -m http.server --bind 127.0.0.1 --directory web/dist $(PORT)

web-build: $(READY) web/node_modules
	$(BIN)/python web/build.py

web-test: web-build
	cd web && npm run --silent lint && npm test

web/node_modules: web/package.json
	cd web && npm install --no-audit --no-fund
	touch $@

$(READY): pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: make PYTHON=python3.11")'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[dev,pdf]'
	touch $@

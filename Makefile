PYTHON ?= python3
BIN := .venv/bin
FRAMEWORKS := -b numpy -b torch -b tensorflow -b paddle -b mxnet
LAVAPIPE := $(CURDIR)/.venvs/lavapipe
GET_LAVAPIPE := micromamba create -q -y -p $(LAVAPIPE) -c conda-forge mesa-lavapipe=26.2.3

.PHONY: demo test test-gpu lavapipe lint docs reference

demo: $(BIN)/xcheck
	$(BIN)/xcheck bench $(FRAMEWORKS) -w embedding --size small
	$(BIN)/xcheck run $(FRAMEWORKS)

test: $(BIN)/pytest
	@test -d $(LAVAPIPE) || echo "The WebGPU tests need Vulkan's loader (Debian: libvulkan1) and lavapipe: $(GET_LAVAPIPE)"
	$(BIN)/python -m compileall -q xcheck  # the tests start hundreds of processes, which may not write bytecode
	$(BIN)/pytest -n 2 --dist loadfile --no-loadscope-reorder $(if $(ALL),,-m "not slow") $(PYTEST_ARGS)

# In $(PYTHON) as it is: a GPU machine has its frameworks already, and may have no network.
test-gpu:
	@$(PYTHON) -c 'import pytest, xcheck.cli.commands.run' || { echo "$(PYTHON) needs pytest and xcheck's dependencies. Install them, or name another: make test-gpu PYTHON=PATH/bin/python"; exit 2; }
	PYTHONPATH="$(CURDIR)$${PYTHONPATH:+:$$PYTHONPATH}" $(PYTHON) -m pytest tests/gpu $(PYTEST_ARGS)

lavapipe:
	$(GET_LAVAPIPE)

lint: $(BIN)/pytest
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: $(BIN)/xcheck
	$(BIN)/xcheck spec --markdown > docs/ops.md
	$(BIN)/xcheck spec --markdown features > docs/features.md

reference: $(BIN)/xcheck
	$(BIN)/xcheck run $(FRAMEWORKS) --out reports/reference --overwrite

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("xcheck needs Python 3.11 or newer: make PYTHON=python3.15")'
	$(PYTHON) -m venv --clear .venv || { rm -rf .venv; exit 1; }

$(BIN)/xcheck: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	@touch $@

$(BIN)/pytest: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	@touch $@

# Marian's wheel needs Python 3.11 or 3.12, so prefer one of those.
PYTHON ?= $(shell for python in python3 python3.12 python3.11; do \
	$$python -c 'import sys; sys.exit(sys.version_info[:2] not in ((3, 11), (3, 12)))' 2>/dev/null \
	&& echo $$python && exit; done; echo python3)
BIN := .venv/bin
INSTALLED := .venv/installed
PYTEST := $(BIN)/pytest --numprocesses auto --maxprocesses 4

.PHONY: demo install test test-quick lint docs

demo: $(INSTALLED)
	$(BIN)/copylab demo

install: $(INSTALLED)

test: $(INSTALLED)
	$(PYTEST) --dist loadgroup --no-loadscope-reorder

test-quick: $(INSTALLED)
	$(PYTEST) --dist worksteal -m 'not slow'

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: $(INSTALLED)
	$(BIN)/python docs/generate.py

$(BIN)/pip:
	$(PYTHON) -m venv .venv

$(INSTALLED): pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing copylab into .venv. Marian is a download of 600 MB."
	$(BIN)/pip install --quiet --disable-pip-version-check -c constraints.txt -e '.[dev]' \
		-e examples/plugin
	touch $@

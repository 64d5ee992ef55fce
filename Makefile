PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready
PEERS ?= .venv/peers

.PHONY: build watch test lint bench pins

# Pass options through ARGS: make build ARGS="handbook --format pdf"
build: $(READY)
	@$(BIN)/wikibake build $(ARGS)

watch: $(READY)
	@$(BIN)/wikibake watch $(ARGS)

test: $(READY)
	$(BIN)/pytest -n auto $(ARGS)

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# make bench VAULT=path/to/pages ARGS="word site": see docs/performance.md
bench: $(READY) $(PEERS)/.ready
	@$(PEERS)/bin/python -m benchmarks.compare --python $(BIN)/python $(if $(VAULT),--vault "$(VAULT)") $(ARGS)

$(PEERS)/.ready: benchmarks/peers/requirements.txt | $(READY)
	$(BIN)/python -m venv $(PEERS)
	$(PEERS)/bin/python -m pip install --quiet --disable-pip-version-check --requirement $<
	@touch $@

# Pin the newest versions that pyproject.toml allows, for every platform. Needs uv.
pins:
	uv pip compile --quiet --upgrade --universal --python-version 3.11 --all-extras \
		--no-header --no-annotate pyproject.toml --output-file constraints.txt

$(READY): pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("wikibake needs Python 3.11 or later: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt --editable '.[dev]'
	$(BIN)/python -m compileall -q pipeline
	@touch $@

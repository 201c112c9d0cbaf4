PYTHON ?= python3
OLDEST_PYTHON ?= python3.10
BIN := .venv/bin
# The installers compile no bytecode here, since most of it is never imported. Python then has to keep what it compiles.
unexport PYTHONDONTWRITEBYTECODE
# With worksteal, the two workers are in different files, and seldom compile the same rule at once.
PYTEST := pytest -q -n 2 --dist worksteal

.PHONY: reproduce test lint site test-wheel test-oldest bench docs

reproduce: .venv/installed
	$(BIN)/compose-zoo reproduce $(ARGS)

test: .venv/installed
	$(MAKE) --no-print-directory -j 2 lint site
	$(BIN)/$(PYTEST) $(ARGS)

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

site: .venv/installed
	$(BIN)/sphinx-build -q -W --keep-going -E -d build/doctrees docs site

# The wheel is built from the source archive, as a release is, and runs where the checkout cannot be imported.
test-wheel: .venv/installed
	rm -rf dist
	$(BIN)/python -m build
	set -e; outside=$$(mktemp -d); trap 'rm -rf "$$outside"' EXIT; cd "$$outside"; \
	$(PYTHON) -m venv venv; \
	venv/bin/pip install -q --no-compile $(TORCH); \
	venv/bin/pip install -q --no-compile "$$(ls "$(CURDIR)"/dist/*.whl)[zoo]"; \
	venv/bin/compose-zoo reproduce hmac-chain --seeds 3; \
	venv/bin/compose-zoo bench q-learning --suite macro-v2 --seeds 2 --out bench

test-oldest: .venv-oldest/installed
	.venv-oldest/bin/$(PYTEST) $(ARGS)

# EnvPool takes nearly 1 GB, so only the benchmarks install it.
bench: .venv/installed
	$(BIN)/python benchmarks/speed.py
	$(BIN)/python benchmarks/features.py
	$(BIN)/uv pip install -q --python $(BIN)/python envpool
	$(BIN)/python benchmarks/tabulating.py
	$(BIN)/python benchmarks/scale.py
	$(BIN)/python benchmarks/compiling.py
	$(BIN)/python benchmarks/interrupts.py

docs: .venv/installed
	$(BIN)/python docs/generate.py
	$(BIN)/python docs/draw_ideas.py

# torch is pinned for development only, and goes first so that SB3 does not choose the build.
# uv installs the rest in a quarter of pip's time.
TORCH := torch==2.13.0
.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q --no-compile $(TORCH) uv
	$(BIN)/uv pip install -q --python $(BIN)/python -e ".[dev]"
	touch $@

# Each "name>=version" in pyproject.toml becomes name==version. That torch comes with several GB of CUDA.
.venv-oldest/installed: pyproject.toml
	$(OLDEST_PYTHON) -m venv .venv-oldest
	grep -oE '"[^" ]+>=[0-9.]+[",]' pyproject.toml | sed -E 's/[",]//g; s/\[.*\]//; s/>=/==/' | grep -v setuptools > .venv-oldest/floors.txt
	.venv-oldest/bin/pip install -q --no-compile -c .venv-oldest/floors.txt -e ".[test]"
	touch $@

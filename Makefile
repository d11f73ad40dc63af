PYTHON ?= python3
VENV = .venv
BIN = $(VENV)/bin
LOWEST_VENV = .venv-lowest
LOWEST_BIN = $(LOWEST_VENV)/bin
PYTEST_OPTIONS = -n 3 --maxschedchunk 4

# Between them, these use every library that pyproject.toml gives a lower bound.
# The contest of theories is left out: it takes minutes, and test_fit.py runs the same code.
LOWEST_TESTS = tests/models tests/experiments tests/app tests/simulations \
	--ignore tests/simulations/test_theories.py

# Type checkers and editors need the package as a real tree, and not as pyproject.toml maps it.
TREE = .tree
FOLDERS = app experiments migrations models simulations static

EXAMPLE = ./examples/dot-task
EXAMPLE_FILES = $(wildcard $(EXAMPLE)/dot_task/*.* $(EXAMPLE)/dot_task/static/*)

.PHONY: demo lint test test-lowest

demo: $(VENV)/installed
	$(BIN)/viewchain demo $(ARGS)

lint: $(VENV)/installed-dev $(TREE)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	cd $(TREE) && "$(abspath $(BIN))/lint-imports"
	cd $(TREE) && "$(abspath $(BIN))/mypy"

test: lint
	OMP_NUM_THREADS=1 $(BIN)/pytest $(PYTEST_OPTIONS) $(ARGS)

test-lowest: $(LOWEST_VENV)/installed
	OMP_NUM_THREADS=1 $(LOWEST_BIN)/pytest $(PYTEST_OPTIONS) $(LOWEST_TESTS) $(ARGS)

$(TREE): Makefile viewchain
	rm -rf $@
	mkdir -p $@/viewchain
	for path in $(FOLDERS) viewchain/*.*; do ln -s ../../$$path $@/viewchain; done
	for path in benchmarks simulate_chains.py pyproject.toml $(EXAMPLE)/dot_task; do ln -s ../$$path $@; done

$(BIN)/python $(LOWEST_BIN)/python: %/bin/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "viewchain needs Python 3.11 or later; try make PYTHON=python3.12")'
	$(PYTHON) -m venv $*

$(VENV)/installed: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install -c constraints.txt -e .
	touch $@

$(VENV)/installed-dev: pyproject.toml constraints.txt $(EXAMPLE_FILES) | $(BIN)/python
	$(BIN)/python -m pip install -c constraints.txt -e '.[dev]'
	$(BIN)/python -m pip install --no-deps $(EXAMPLE)
	touch $@ $(VENV)/installed

# Without isolation, the build too runs at its lower bound.
$(LOWEST_VENV)/installed: pyproject.toml tests/lowest_versions.py | $(LOWEST_BIN)/python
	$(LOWEST_BIN)/python tests/lowest_versions.py > $(LOWEST_VENV)/requirements.txt
	$(LOWEST_BIN)/python -m pip install -r $(LOWEST_VENV)/requirements.txt
	$(LOWEST_BIN)/python -m pip install --no-build-isolation --no-deps -e .
	touch $@

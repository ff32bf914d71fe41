PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed
PANDAS3 := .venv/pandas3
# Three workers keep two cores busy while tests wait on timeouts and subprocesses.
PYTEST := OMP_NUM_THREADS=1 $(BIN)/python -m pytest --numprocesses 3 --dist worksteal

.PHONY: run test test-pandas3 lint install

run: $(INSTALLED)
	$(BIN)/python train.py

test: $(INSTALLED)
	$(PYTEST)

test-pandas3: $(INSTALLED)
	$(BIN)/python -m pip install --quiet --no-deps --upgrade --target $(PANDAS3) 'pandas>=3,<4'
	PYTHONPATH=$(PANDAS3) $(PYTEST) tests/io tests/data tests/estimators/test_estimators.py \
		tests/estimators/test_inputs.py

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

install: $(INSTALLED)

$(INSTALLED): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@

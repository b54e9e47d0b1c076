PYTHON ?= python3
DATA ?= ../shared/data

.PHONY: demo test test-quick golden api lint knowledge resolvers

demo: .venv/demo
	@.venv/bin/samref resolve examples

test: .venv/test
	.venv/bin/pytest

test-quick: .venv/test
	.venv/bin/pytest -q -m "not slow and not browser and not ray"

golden: .venv/test
	SAMREF_UPDATE_GOLDEN=1 .venv/bin/pytest -q tests/integration/test_golden_output.py

api: .venv/test
	.venv/bin/python -m recipes.build_api_reference

lint: .venv/lint
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	.venv/bin/lint-imports --no-cache

knowledge: .venv/demo
	.venv/bin/python -m recipes.build_knowledge $(DATA) cache

resolvers: .venv/demo
	.venv/bin/python -m recipes.train_resolvers $(DATA) cache

.venv/bin/pip:
	$(PYTHON) -m venv .venv

# Each of these files marks that an install is up to date.
.venv/demo: pyproject.toml | .venv/bin/pip
	.venv/bin/pip install --quiet --editable .
	@touch $@

.venv/test: pyproject.toml | .venv/bin/pip
	.venv/bin/pip install --quiet --editable '.[test]'
	@touch $@

.venv/lint: pyproject.toml | .venv/bin/pip
	.venv/bin/pip install --quiet --editable '.[lint,documents,train,spacy,serve,ray]'
	@touch $@

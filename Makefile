PYTHON ?= python3
CORES ?= all
BIN := .venv/bin
WRONG_PYTHON := error: The pipeline needs Python 3.11 or 3.12, since kenlm does not build on 3.13. Try: make PYTHON=python3.12

.PHONY: all tables gpu-check test lint pytest install

# `make PROFILE=cpu` switches params.yaml to that profile first.
all: install
	$(if $(PROFILE),$(BIN)/restyle profile $(PROFILE))
	$(BIN)/snakemake --cores $(CORES) --quiet rules
	@folder=reports/$$($(BIN)/restyle profile) && cat $$folder/summary.md && printf '\nThe report: %s\n' "$$folder/report.html"

# Scores any stored outputs that have changed, and writes every published table and figure. It trains nothing.
tables: install
	cd reports/published && ../../$(BIN)/dvc repro

# It installs nothing, since a GPU node may have no network.
gpu-check:
	PYTHONPATH=src $(if $(wildcard $(BIN)/python),$(BIN)/python,$(PYTHON)) -m restyle.bench.gpu_check

test: lint pytest

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

pytest: install
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder --durations 12

install: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(None if (3, 11) <= sys.version_info < (3, 13) else "$(WRONG_PYTHON)")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --constraint constraints.txt --editable '.[pipeline,dev]'
	touch $@

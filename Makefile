# Every target sets up .venv on first use, then calls a `harness` command.
PYTHON ?= python3
DESIGN ?= C2
DATASET ?= holdout
# On Linux, torch's default build carries several GB of CUDA libraries. To get the CPU build instead, set
# TORCH_INDEX to the address that the install page of PyTorch gives for it.
TORCH_INDEX ?=

BIN := .venv/bin
HARNESS := $(BIN)/harness
INSTALL := $(BIN)/python -m pip install --quiet --no-compile --disable-pip-version-check --constraint constraints.txt
PYTEST := OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile
READY := .venv/.ready

.PHONY: help ladder stability generate guards ui lab report train bench lint test test-full
.DEFAULT_GOAL := help

help: ## This list
	@sed -n 's/^\([a-z-]*\):.*## /make \1:/p' Makefile | awk -F: '{ printf "%-16s%s\n", $$1, $$2 }'

ladder: $(READY) ## Score a design, for example DESIGN=C2 DATASET=smoke, or DESIGN=all
	@$(HARNESS) ladder --design "$(DESIGN)" --dataset "$(DATASET)" $(ARGS)

stability: $(READY) ## Rewrite commitments again and again, for example ARGS=--quick
	@$(HARNESS) stability $(ARGS)

generate: $(READY) ## Render contracts many times, cross-check them and audit the checkers
	@$(HARNESS) generate $(ARGS)

guards: $(READY) ## Score command guards, for example CONFIG=semantic PROBES=open
	@$(HARNESS) guard score --design "$(or $(CONFIG),all)" --dataset "$(or $(PROBES),open)" $(ARGS)

ui: $(READY) ## Compare runs in MLflow
	@$(HARNESS) ui $(ARGS)

lab: $(READY) ## Open the notebooks in JupyterLab
	@$(HARNESS) lab $(ARGS)

report: $(READY) ## Render the recorded runs as HTML and PDF, into reports/
	@$(HARNESS) report $(ARGS)

train: $(READY) ## Train an adapter, for example NAME=mine CASES=my-cases
	@$(HARNESS) train $(if $(NAME),--name "$(NAME)") $(if $(CASES),--dataset "$(CASES)") $(ARGS)

bench: $(READY)-bench ## Time the harness beside its peers
	@$(BIN)/python -m benchmarks $(ARGS)

lint: $(READY)-dev ## ruff, mypy and import-linter
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

test: lint ## Lint, then the tests
	$(PYTEST)

test-full: $(READY)-ray $(READY)-browser test ## Also the tests that need chromium, cosign or Ray
	$(PYTEST) -m full

$(READY): pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit("Python 3.11 or newer is needed: set PYTHON." if sys.version_info < (3, 11) else 0)'
	@echo "Setting up .venv. The first time takes a few minutes." >&2
	@test -x $(BIN)/python || $(PYTHON) -m venv .venv
	@$(if $(TORCH_INDEX),$(INSTALL) --index-url "$(TORCH_INDEX)" --no-deps torch >&2)
	@$(INSTALL) --editable . >&2
	@touch $@

$(READY)-%: $(READY)
	@$(INSTALL) --editable ".[$*]" >&2
	@touch $@

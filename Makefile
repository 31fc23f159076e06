# The Python for a new .venv. By default, the first on PATH that is new enough.
PYTHON ?=
BIN := .venv/bin
READY := .venv/ready
PYTEST := $(BIN)/pytest --numprocesses 3 --dist loadgroup --no-loadscope-reorder
# These need more than a Python: `make test-data`, `make test-containers` and .ci/run have them.
PLAIN := not outside_data and not docker and not browser

# Each takes one name or several, such as FRAMEWORK="langgraph crewai", or `all`.
FRAMEWORK ?= all
ARENA ?= $(if $(filter replay,$(MODE)),all,$(if $(filter live,$(MODE)),tool_use))
BRIEF = $(if $(filter live replay,$(MODE)),,--brief $(if $(findstring --protocol,$(ARGS)),,--protocol own))
SOURCE = $(if $(MODE),--mode $(MODE)) $(if $(FROM),--from "$(FROM)") \
	$(if $(UPSTREAM),--upstream "$(UPSTREAM)") $(if $(MODEL),--model "$(MODEL)")

.PHONY: bench test test-all quick test-data lint types lock perf setup

bench: $(READY)
	@$(BIN)/arena run $(addprefix --framework ,$(FRAMEWORK)) $(addprefix --arena ,$(ARENA)) $(SOURCE) $(BRIEF) $(ARGS)

quick: $(READY)
	$(PYTEST) -m '$(PLAIN) and not frameworks and not main_frameworks' $(ARGS)

test: $(READY)
	$(PYTEST) -m '$(PLAIN) and not frameworks' $(ARGS)

# With REST=1, only what `make test` leaves out.
test-all: $(READY)
	$(PYTEST) -m '$(PLAIN)$(if $(REST), and frameworks)' $(ARGS)

test-data: $(READY)
	WIREARENA_TEST_DATA="$(DATA)" $(PYTEST) -m outside_data $(ARGS)

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-cache

types: $(READY)
	$(BIN)/mypy
	$(BIN)/python scripts/check_adapter_types.py

lock: $(READY)
	$(BIN)/python scripts/lock.py $(filter-out all,$(FRAMEWORK))

BENCHMARKS ?= harness_cpu whole_run commands scale turns mock_gateway proxy cassettes

perf: $(READY)
	@set -e; for name in $(BENCHMARKS); do printf '\n== %s\n' $$name; $(BIN)/python benchmarks/$$name.py; done

setup: $(READY)

-include images/images.mk results/results.mk

$(READY): pyproject.toml requirements.lock
	@echo "Setting up .venv" >&2
	@sh scripts/make_venv.sh "$(PYTHON)"
	@test -x $(BIN)/uv || { $(BIN)/python -m ensurepip >/dev/null && $(BIN)/python -m pip install --quiet uv; }
	@$(BIN)/uv pip install --quiet --python $(BIN)/python --compile-bytecode --require-hashes -r requirements.lock
	@$(BIN)/uv pip install --quiet --python $(BIN)/python --no-deps --editable .
	@$(BIN)/python -m compileall -q gateway orchestrator workers
	@touch $@

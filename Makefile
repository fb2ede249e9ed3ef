# make demo   a throwaway workspace, full of examples
# make run    your own workspace
# make test   every check, and the tests on both databases

PYTHON ?= python3
HOST ?= 127.0.0.1
PORT ?= 8000

BIN := .venv/bin
UV := $(shell command -v uv || echo .tools/uv/bin/uv)
# The tests choose their own database, broker and mail.
CLEAN := env -u DATABASE_URL -u REDIS_URL -u EMAIL_URL
PYTEST := pytest -q -n logical --maxprocesses 4 --dist loadfile --no-loadscope-reorder

.PHONY: demo run test setup setup-tests lint
.NOTPARALLEL:

demo: setup
	@folder=$$(mktemp -d) && trap 'rm -rf "$$folder"' EXIT && trap : INT TERM && \
	export TENGATE_DATA_DIR="$$folder" && unset TENGATE_URL && \
	$(CLEAN) $(BIN)/tengate demo && $(CLEAN) $(BIN)/tengate serve --port $(PORT)

run: setup
	@exec $(BIN)/tengate serve --host $(HOST) --port $(PORT)

test: lint
	$(CLEAN) $(BIN)/$(PYTEST)
	$(CLEAN) $(BIN)/python -m tests.servers $(PYTEST) -m database

lint: setup-tests
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(CLEAN) $(BIN)/mypy
	$(BIN)/lint-imports
	$(CLEAN) $(BIN)/python manage.py makemigrations --check --dry-run --settings tests.settings

# --inexact keeps the test tools, if they are there.
setup:
	@$(PYTHON) scripts/system_packages.py run
	@test -x $(UV) || { $(PYTHON) -m venv .tools/uv && .tools/uv/bin/pip install -q uv; }
	@$(UV) sync --frozen --no-dev --inexact -q

setup-tests: setup
	@$(PYTHON) scripts/system_packages.py test
	@$(UV) sync --frozen -q

# make demo   a throwaway workspace, full of examples
# make run    your own workspace
# make test   every check, and the tests on both databases
# make trials whole systems under faults, fuzzing and axe; too slow for every change
#             `make trials-limits` runs one folder of tests/trials

PYTHON ?= python3
HOST ?= 127.0.0.1
PORT ?= 8000
LEROBOT_PYTHON ?= 3.12
export TENGATE_LEROBOT ?= $(CURDIR)/.tools/lerobot

BIN := .venv/bin
UV := $(shell command -v uv || echo .tools/uv/bin/uv)
# The tests and the demo choose their own database, broker and mail. They start many processes, which
# should not each compile the source again, nor keep idle OpenBLAS threads spinning on shared cores.
CLEAN := env -u DATABASE_URL -u REDIS_URL -u EMAIL_URL -u PYTHONDONTWRITEBYTECODE OPENBLAS_NUM_THREADS=1
# Three processes on two cores: browsers, workers and PostgreSQL leave one waiting much of the time.
PYTEST := pytest -q -n 3 --dist loadfile
FORMAT_CSS := $(BIN)/css-beautify --indent-size 2 --end-with-newline --space-around-combinator
TRIALS := $(patsubst tests/trials/%/__init__.py,trials-%,$(wildcard tests/trials/*/__init__.py))

.PHONY: demo run test trials $(TRIALS) setup setup-tests format lint test-sqlite test-postgres

demo: setup
	@folder=$$(mktemp -d) && trap 'rm -rf "$$folder"' EXIT && trap : INT TERM && \
	export TENGATE_DATA_DIR="$$folder" && unset TENGATE_URL && \
	$(CLEAN) $(BIN)/tengate demo --serve $(PORT)

run: setup
	@exec $(BIN)/tengate serve --host $(HOST) --port $(PORT)

test: setup-tests
	@$(MAKE) --no-print-directory -k -j1 lint test-sqlite test-postgres

# Coverage slows a run, so only this one measures it.
test-sqlite:
	$(CLEAN) $(BIN)/$(PYTEST) --cov --cov-report=term-missing:skip-covered

test-postgres:
	$(CLEAN) $(BIN)/python -m tests.servers $(PYTEST) -m database

# One part at a time, since each loads the machine.
trials:
	@$(MAKE) --no-print-directory -k -j1 $(TRIALS)

$(TRIALS): trials-%: setup-tests
	@$(PYTHON) scripts/system_packages.py trials
	$(CLEAN) $(BIN)/python -m tests.servers pytest -q tests/trials/$*

trials-training: $(TENGATE_LEROBOT)/bin/lerobot-train

# LeRobot brings torch and needs Python 3.12, so it has an environment of its own.
$(CURDIR)/.tools/lerobot/bin/lerobot-train: | setup
	$(UV) venv -q --clear --python $(LEROBOT_PYTHON) .tools/lerobot
	$(UV) pip install -q --python .tools/lerobot 'lerobot[training,pusht]==0.7.1'

format:
	$(BIN)/ruff format .
	$(BIN)/djangofmt templates
	$(FORMAT_CSS) --replace static/*.css

lint:
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/djangofmt --check templates
	for file in static/*.css; do $(FORMAT_CSS) $$file | diff -u $$file - || exit; done
	$(CLEAN) $(BIN)/mypy
	$(BIN)/lint-imports --no-logo
	$(CLEAN) $(BIN)/python manage.py makemigrations --check --dry-run --settings tests.settings

# --inexact keeps the test tools, if they are there.
setup:
	@$(PYTHON) scripts/system_packages.py run
	@test -x $(UV) || { $(PYTHON) -m venv .tools/uv && .tools/uv/bin/pip install -q uv; }
	@$(UV) sync --frozen --no-dev --inexact -q

setup-tests: setup
	@$(PYTHON) scripts/system_packages.py test
	@$(UV) sync --frozen -q

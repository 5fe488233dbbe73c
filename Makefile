# Every environment lives in .envs/ and is made from a locked file in requirements/.
PYTHON ?= python3
UV := .envs/uv/bin/uv
DEV := .envs/dev/bin
IMAGE ?= source-admob:dev
# Programs that the tests run beside this project, each in an environment of its own.
TOOLS := $(patsubst requirements/%.txt,.envs/%/.ready,$(wildcard requirements/tools/*.txt))
COMPILE := $(UV) pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate
# The linter and formatter of the dashboard's scripts and styles. npx fetches it on first use.
BIOME := npx --yes @biomejs/biome@2.6.9
PYTEST := pytest --numprocesses auto --maxprocesses 4 --dist loadgroup --no-loadscope-reorder
# Tests start this project's commands hundreds of times.
unexport PYTHONDONTWRITEBYTECODE
# Under the `faketime` command, Python's timed waits never end. The tests set their own clock.
ifneq ($(findstring libfaketime,$(LD_PRELOAD)),)
unexport LD_PRELOAD
endif

.PHONY: demo test full-test external-test newest-cdk-test simulate lint bench lock tools wheel image image-test install-test acceptance-live
.DELETE_ON_ERROR:

demo: .envs/pipeline/.ready
	.envs/pipeline/bin/admob demo

test: .envs/dev/.ready
	$(DEV)/$(PYTEST) -m "not full and not external and not image_tests"

full-test: .envs/dev/.ready
	$(DEV)/$(PYTEST) -m "full and not external"

tools: $(TOOLS)

external-test: .envs/dev/.ready tools
	$(DEV)/$(PYTEST) -m external

newest-cdk-test: $(UV)
	$(UV) venv --quiet --clear --python $(PYTHON) .envs/newest-cdk
	$(UV) pip install --quiet --python .envs/newest-cdk --no-deps --requirement requirements/dev.txt --editable .
	$(UV) pip install --python .envs/newest-cdk --upgrade-package airbyte-cdk airbyte-cdk
	.envs/newest-cdk/bin/$(PYTEST) unit_tests/connector integration_tests/connector integration_tests/builder \
		integration_tests/test_acceptance.py

simulate: .envs/dev/.ready
	$(DEV)/python -m integration_tests.connector.simulation 10000

lint: .envs/dev/.ready
	$(DEV)/ruff check .
	$(DEV)/ruff format --check .
	$(DEV)/lint-imports --no-cache
	$(DEV)/mypy
	$(DEV)/mypy deploy/serve_dashboard.py
	$(BIOME) ci --error-on-warnings
	$(DEV)/hadolint Dockerfile deploy/Dockerfile
	ADMOB_DUCKDB_PATH=:memory: DBT_TARGET_PATH=$(CURDIR)/build/sqlfluff \
		$(DEV)/sqlfluff lint admob_pipeline/dbt/models admob_pipeline/dbt/tests/*.sql

bench: .envs/dev/.ready
	$(DEV)/python -m benchmarks.connector
	$(DEV)/python -m benchmarks.pipeline
	$(DEV)/python -m benchmarks.commands
	$(DEV)/python -m benchmarks.explain
	$(DEV)/python -m benchmarks.trends
	$(DEV)/admob demo
	$(DEV)/python -m benchmarks.dashboard

wheel: | $(UV)
	$(UV) build --python $(PYTHON) --out-dir dist

image:
	scripts/build-image.sh $(IMAGE)

image-test: .envs/dev/.ready
	$(DEV)/pytest integration_tests/packaging/check_image.py integration_tests/packaging/check_compose.py

install-test: .envs/dev/.ready
	$(DEV)/pytest integration_tests/packaging/check_install.py

acceptance-live: .envs/dev/.ready
	@test -f secrets/config.json || { echo "Save the account's config as secrets/config.json first." >&2; exit 1; }
	$(DEV)/python -m integration_tests.acceptance secrets/config.json

lock: $(UV)
	$(COMPILE) pyproject.toml --extra pipeline --extra singer --group dev -o requirements/dev.txt
	$(COMPILE) pyproject.toml --extra pipeline -c requirements/dev.txt -o requirements/pipeline.txt
	$(COMPILE) pyproject.toml -c requirements/dev.txt -o requirements/connector.txt
	for tool in $(basename $(wildcard requirements/tools/*.in)); do $(COMPILE) $$tool.in -o $$tool.txt || exit; done

$(UV): requirements/uv.txt
	$(PYTHON) -m venv .envs/uv
	.envs/uv/bin/pip install --quiet --requirement $<
	touch $@

# The tests use little of each tool, so these aren't compiled beforehand.
.envs/tools/%/.ready: requirements/tools/%.txt | $(UV)
	$(UV) venv --quiet --clear --python $(PYTHON) $(@D)
	$(UV) pip sync --quiet --python $(@D) $<
	touch $@

.envs/%/.ready: requirements/%.txt | $(UV)
	$(UV) venv --quiet --clear --python $(PYTHON) $(@D)
	$(UV) pip install --quiet --compile-bytecode --python $(@D) --no-deps --requirement $< --editable .
	touch $@

BIN := .venv/bin
UV := $(shell command -v uv || echo .tools/bin/uv)
# gensim has no wheel for Python 3.14. `make run PYTHON=python3.12` names an interpreter.
SUITED := >=3.11,<3.14
# uv is quicker, but only pip knows a mirror that is set in pip's own configuration.
install = $(UV) pip install --python $(BIN)/python -c requirements.lock -e '$(1)' \
	$(addprefix --find-links ,$(PIP_FIND_LINKS)) || $(BIN)/pip install -c requirements.lock -e '$(1)'
MAY_INSTALL := [ "$$(id -u)" = 0 ] && [ -f /etc/debian_version ] && ! grep -qi ubuntu /etc/os-release
# uv leaves compiling to the first import. If that is not kept, every process compiles torch again.
unexport PYTHONDONTWRITEBYTECODE
# mwparserfromhell has no wheel for Python 3.14. This builds it with no compiler.
export WITH_EXTENSION := 0

.PHONY: run quick test lint bench demo lock reference chromium nginx postgres

run: .venv/.installed
	$(BIN)/linmap app $(ARGS)

# For use while working: no browser, and no test that is marked slow.
quick: .venv/.dev-installed
	$(BIN)/pytest -n 2 --dist loadfile --ignore tests/browser -m 'not slow' $(ARGS)

test: lint chromium nginx postgres
	$(BIN)/pytest -n 2 --dist loadfile $(ARGS)

lint: .venv/.dev-installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.dev-installed chromium
	$(BIN)/python -m benchmarks $(ARGS)

demo: .venv/.installed
	$(BIN)/linmap coref demo --models minilm-l6,minilm-l12,bert-base --compact --force --out data/studies/coref.linmap
	$(BIN)/linmap cognates demo --compact --force --out data/studies/cognates.linmap
	$(BIN)/linmap change demo --compact --force --out data/studies/change.linmap
	$(BIN)/linmap compare demo --models minilm-l6,distilgpt2 --maps ridge,orthogonal,cca,mlp --layers --compact --force --out data/studies/compare.linmap
	$(BIN)/linmap retrieval demo --compact --force --out data/studies/retrieval.linmap
	$(BIN)/python -m linmap_core.diagnostics.layouts data/studies/*.linmap

reference: .venv/.installed
	$(BIN)/python docs/make_reference.py

# Keeps the locked versions where it can. ARGS=--upgrade takes the newest.
lock: | $(UV)
	$(UV) pip compile -q pyproject.toml --all-extras --universal --python-version 3.11 \
		--no-header --no-annotate -o requirements.lock $(ARGS)

.tools/bin/uv:
	$(or $(PYTHON),python3) -m venv .tools
	.tools/bin/pip install -q uv

# If uv can neither find nor fetch a suited Python, the one that is there does all but word2vec.
$(BIN)/python: | $(UV)
	$(UV) venv --seed --python '$(or $(PYTHON),$(SUITED))' .venv || $(UV) venv --seed .venv

.venv/.installed: requirements.txt requirements.lock pyproject.toml | $(BIN)/python
	$(call install,.)
	touch $@

.venv/.dev-installed: requirements.txt requirements.lock pyproject.toml | $(BIN)/python
	$(call install,.[dev])
	touch .venv/.installed $@

# The system's Chromium if there is one, Debian's if we may install it, and else Playwright's and
# Kaleido's own.
chromium: .venv/.dev-installed
	@if [ -n "$$CHROMIUM" ] || command -v chromium >/dev/null || command -v google-chrome >/dev/null; then :; \
	elif $(MAY_INSTALL); then \
		apt-get update && apt-get install -y chromium fonts-noto-core; \
	else $(BIN)/playwright install chromium && $(BIN)/kaleido_get_chrome; fi

# For the test of hosting behind a proxy, which is skipped without it.
nginx:
	@if ! command -v nginx >/dev/null && $(MAY_INSTALL); then \
		apt-get update && apt-get install -y --no-install-recommends nginx-light; fi

# PostgreSQL with pgvector, for the test of docs/stores.md, which is skipped without it. Under root
# the server runs as another user, who may be unable to enter the checkout. Debian has it from 13.
POSTGRES := $(if $(filter 0,$(shell id -u)),/opt/linmap,.tools)/postgres
postgres:
	@if [ -d $(POSTGRES)/bin ] || ls /usr/share/postgresql/*/extension/vector.control >/dev/null 2>&1; then :; \
	elif command -v micromamba >/dev/null; then \
		micromamba create -y -q -p $(abspath $(POSTGRES)) -c conda-forge postgresql pgvector; \
	elif $(MAY_INSTALL); then \
		apt-get update && apt-cache search --names-only '^postgresql-[0-9]+-pgvector$$' \
			| cut -d' ' -f1 | xargs -r apt-get install -y --no-install-recommends; fi

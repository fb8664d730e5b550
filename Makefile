PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin
# The website's tools live apart, since JupyterLite's extensions would load in JupyterLab too.
SITE_BIN = build/site-env/bin
PYTEST = PATH="$(abspath $(BIN)):$$PATH" $(BIN)/pytest -n auto --dist loadscope \
	--nbval --nbval-current-env --nbval-sanitize-with tests/nbval.cfg

.PHONY: lab edit test test-book lint notebooks bench site deck

lab: $(VENV)/.base  ## copy the course to cnn-course/ and open it
	$(BIN)/cnnlab lab

edit: $(VENV)/.base  ## open the checkout itself, to work on the book
	$(BIN)/cnnlab lab .

test: $(VENV)/.dev  ## the tests, and the exercises against their saved outputs
	$(PYTEST) tests exercises solutions

test-book: $(VENV)/.dev  ## run every chapter against its saved outputs
	OPENBLAS_NUM_THREADS=1 $(PYTEST) chapters

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

notebooks: $(VENV)/.dev  ## execute the notebooks, save them clean, and make the hand-outs
	$(BIN)/python tools/run_notebooks.py chapters/*.ipynb
	$(BIN)/python tools/make_sets.py

bench: $(VENV)/.dev  ## speed and memory beside PyTorch; run it on an idle machine
	$(BIN)/python -c 'import torch' || $(BIN)/python -m pip install torch
	$(BIN)/python benchmarks/speed.py

site: build/site-env/.done build/npm/.done  ## the website, its decks and its download, in _site/
	rm -rf _site build/html build/wheel
	$(SITE_BIN)/python -m pip wheel --quiet --no-deps --wheel-dir build/wheel .
	$(SITE_BIN)/sphinx-build --quiet --fail-on-warning --fresh-env -c site -d build/doctrees . build/html
	$(SITE_BIN)/python site/lite/build.py build/wheel/*.whl build/html/lite
	mv build/html _site

deck: build/site-env/.done build/npm/.done  ## one lecture, in _site/decks/: make deck N=05
	$(SITE_BIN)/python site/decks.py slides/$(N)*.md

build/npm/.done: site/package.json
	mkdir -p $(@D)
	cp $< $(@D)
	npm install --silent --no-package-lock --ignore-scripts --prefix $(@D)
	touch $@

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "cnnlab needs Python 3.11 or newer. Try: make PYTHON=python3.12")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.base: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -e .
	touch $@

$(VENV)/.dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -e '.[dev]'
	touch $@ $(VENV)/.base

build/site-env/.done: pyproject.toml
	$(PYTHON) -m venv $(@D)
	$(SITE_BIN)/python -m pip install -e '.[site]'
	touch $@

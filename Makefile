# `make run` and `make test` set up all that they need. `make help` lists the rest.

export GOTOOLCHAIN := go1.27.3
export GOEXPERIMENT := simd
export RAPID_SEED ?= 1

CONFIG ?= scenario2
PREFIX ?= $(HOME)/.local
# git archive writes the commit into .commit.
COMMIT := $(shell grep -Eo '^[0-9a-f]{12}' .commit || git describe --always --dirty --abbrev=12)
# Runs a command with MPI and HDF5 found or installed, and their flags set for cgo.
WITH_LIBRARIES := scripts/with-libraries
GO := $(WITH_LIBRARIES) go
# Python with PyTorch, xarray and the linters, from conda-forge.
TOOLS ?= $(CURDIR)/.tools
PYTHON ?= $(TOOLS)/python/bin/python
BIOME ?= $(TOOLS)/biome/bin/biome

.PHONY: build run test integration lint generate bench accuracy device-tests stress studies install dist help

build: ## bin/eddyline
	$(GO) build -buildvcs=false -ldflags '-X eddyline/internal/version.commit=$(COMMIT)' -o bin/eddyline ./cmd/eddyline

run: build ## the whole of CONFIG (default scenario2) under mpirun, on RANKS ranks; ARGS adds flags
	$(WITH_LIBRARIES) scripts/mpirun-here $(or $(RANKS),2) bin/eddyline run $(CONFIG) $(ARGS)

test: ## the tests that need only Go, MPI and HDF5
	$(GO) test -count 1 ./...

integration: $(PYTHON) ## the tests against PyTorch, Python readers, Chromium, MPICH, SLURM and TCP; they need root
	scripts/install-test-packages
	EDDYLINE_PYTHON=$(PYTHON) $(GO) test -count 1 -tags integration -timeout 15m -run Integration ./tests

stress: ## 50 kills, 32 ranks, and 100,000 cases
	EDDYLINE_STRESS=1 $(GO) test -timeout 30m -count 1 -v -run 'Kills|SameBits' ./tests
	EDDYLINE_STRESS=1 $(GO) test -timeout 30m -count 1 -v -run ManyCases ./tests

studies: ## the studies of docs/validation.md, in about two hours
	EDDYLINE_STUDY=1 $(GO) test -count 1 -p 1 -timeout 3h -v -run Study ./solver ./tests

lint: $(PYTHON) $(TOOLS)/golangci-lint $(BIOME) ## Go, Python, JavaScript and shell, and the build for arm64
	$(GO) vet -tags integration,xla ./...
	$(WITH_LIBRARIES) $(TOOLS)/golangci-lint run
	GOARCH=arm64 go vet ./solver/... ./surrogate/... ./configs/...
	$(dir $(PYTHON))ruff check .
	$(dir $(PYTHON))ruff format --check .
	$(dir $(PYTHON))mypy scripts bench python examples docs
	$(BIOME) format io/page/assets
	mkdir -p bin
	cat $(addprefix io/page/assets/,widgets.js case.js run.js main.js) >bin/page.js # as the page joins them
	$(BIOME) lint --error-on-warnings bin/page.js
	$(dir $(PYTHON))shellcheck -x .ci/run $(filter-out %.py %__pycache__,$(wildcard scripts/* slurm/*.sh slurm/*.sbatch))

generate: ## the assembly kernels, from internal/asmgen
	go generate ./...

bench: build ## the tables of docs/performance.md; PEERS: see bench/speed.py --help
	$(WITH_LIBRARIES) python3 bench/speed.py $(PEERS)

accuracy: build $(PYTHON) ## the table of docs/results.md: every preset, with three training seeds
	$(PYTHON) bench/accuracy.py

# GoMLX's vector kernels for the CPU would add 8 MB to a program that is made to be copied.
device-tests: ## bin/surrogate.test, for bench/gpu.py on a machine with a GPU; TAGS=xla adds that backend
	GOEXPERIMENT= go test -c -tags '$(TAGS)' -ldflags '-s -w' -o bin/surrogate.test ./surrogate

install: build ## into PREFIX (default ~/.local)
	install -d '$(PREFIX)/bin' '$(PREFIX)/share/eddyline/slurm'
	install bin/eddyline '$(PREFIX)/bin'
	cp -n slurm/site.sh '$(PREFIX)/share/eddyline/slurm' || true # keep the user's edits
	cp $(filter-out slurm/site.sh,$(wildcard slurm/*)) '$(PREFIX)/share/eddyline/slurm'
	cp scripts/pytorch_fno.py '$(PREFIX)/share/eddyline'

dist: ## bin/eddyline-COMMIT.tar.gz, the source of the last commit
	mkdir -p bin
	git archive --prefix eddyline/ --output bin/eddyline-$$(git rev-parse --short=12 HEAD).tar.gz HEAD

$(TOOLS)/python/bin/python:
	micromamba create --yes --quiet --prefix $(TOOLS)/python --channel conda-forge \
		python=3.12 pytorch-cpu safetensors numpy h5py xarray netcdf4 h5netcdf matplotlib-base pip setuptools ruff mypy shellcheck

$(TOOLS)/biome/bin/biome:
	micromamba create --yes --quiet --prefix $(TOOLS)/biome --channel conda-forge biome=2.4

$(TOOLS)/golangci-lint:
	GOBIN=$(TOOLS) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0

help: ## this list
	@awk -F ':.*## ' '/^[a-z]+:.*## / { printf "%-12s %s\n", $$1, $$2 }' Makefile

# "make help" lists the targets.

VERSION ?= $(shell sed -n 's/^appVersion: //p' charts/lodge/Chart.yaml)
PREFIX ?= $(HOME)/.local
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64
# -trimpath compiles everything again, Kubernetes included. The test of a release leaves it out.
DIST_GOFLAGS ?= -trimpath
DIST_DIR ?= dist
CONTROLLER_GEN ?= go run sigs.k8s.io/controller-tools/cmd/controller-gen@v0.23.0
DEV_DIR ?= .lodge
DEV_PORT ?= 8888

# Every build but -race and dist uses the same flags, so that they share the build cache.
export CGO_ENABLED := 0

# The commit's date rather than today's, so that an unchanged tree is not linked again.
stamp := lodge.dev/lodge/internal/base/version
ldflags := -s -w -X $(stamp).version=v$(VERSION) \
	-X $(stamp).commit=$(shell git rev-parse --short HEAD 2>/dev/null) \
	-X $(stamp).date=$(shell git log -1 --format=%cI 2>/dev/null)
commands := ./cmd/lodge ./cmd/lodge-fetcher ./runtimes/cmd/binary-env
# The race detector skips SQLite's translated C, whose memory it cannot see, and deflate's inner loops, whose callers it
# still watches. It checks unsafe pointers only in Lodge's own packages.
unraced := modernc.org/sqlite/lib modernc.org/libc/... compress/flate
race := -race -gcflags=all=-d=checkptr=0 -gcflags=lodge.dev/...=-d=checkptr=1 $(unraced:%=-gcflags=%=-race=false)
gotest := $(if $(RACE),CGO_ENABLED=1 go test $(race),go test)

.PHONY: help build programs lodge-dev dev install dist images test upgrade-test e2e chaos bench bench-queue bench-logs \
	cluster-up cluster-roll cluster-down generate lint lint-go lint-dev lint-other clean

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z0-9-]+:.*## / { printf "  %-13s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

build: programs lodge-dev ## Build lodge, lodge-fetcher, binary-env and lodge-dev into bin/

programs:
	go build -ldflags '$(ldflags)' -o bin/ $(commands)

lodge-dev:
	@test -x bin/lodge-dev || echo "lodge-dev contains Kubernetes' API server: its first build takes several minutes."
	go -C dev build -ldflags '$(ldflags)' -o ../bin/ ./cmd/lodge-dev

dev: build ## Run Lodge on this machine, with a tenant to try (DEV_DIR, DEV_PORT)
	bin/lodge-dev --demo --dir '$(DEV_DIR)' --port '$(DEV_PORT)'

install: build ## Copy lodge and lodge-dev to PREFIX/bin
	install -d '$(DESTDIR)$(PREFIX)/bin'
	install bin/lodge bin/lodge-dev '$(DESTDIR)$(PREFIX)/bin'

dist: ## Pack the programs for PLATFORMS, the chart and the manifests into DIST_DIR, with checksums
	hack/dist '$(DIST_DIR)' '$(DIST_GOFLAGS)' '$(VERSION)' '$(ldflags)' $(PLATFORMS)

images: ## Build the images into dist/images/, and push them if REGISTRY is set (ARCHS, RUNTIMES, BASES)
	go run ./hack/images -tag '$(VERSION)' -ldflags '$(ldflags)' -archs '$(ARCHS)' -registry '$(REGISTRY)' \
		-runtimes '$(RUNTIMES)' -bases '$(BASES)' -python-packages '$(PYTHON_PACKAGES)'

# Go does not know that the tests depend on lodge-dev, so it must not cache their results.
# TestBigPackage measures memory, which the race detector multiplies, so it runs again without.
test: build ## Run the unit and integration tests (RACE=1 for the race detector)
	LODGE_DEV='$(CURDIR)/bin/lodge-dev' $(gotest) -count 1 -timeout 20m $(TESTFLAGS) ./...
	$(if $(RACE),go test -count 1 $(TESTFLAGS) -run '^TestBigPackage$$' ./internal/storage)
	LODGE_DEV='$(CURDIR)/bin/lodge-dev' go -C dev test -count 1 -timeout 20m $(TESTFLAGS) ./...

upgrade-test: build ## Open what each released commit stored with today's programs (needs git history)
	hack/upgrade-test $(TESTFLAGS)

e2e: ## Test on hack/cluster, or on the cluster that E2E_KUBECONFIG names
	hack/e2e $(TESTFLAGS)

chaos: cluster-up ## Disrupt Lodge on hack/cluster under load, and print the counts (SHORT=1; needs PostgreSQL)
	hack/chaos $(if $(SHORT),-short) $(TESTFLAGS)

bench: ## Measure Lodge on a hack/cluster of its own, into dist/bench/ (BENCHFLAGS)
	hack/bench $(BENCHFLAGS)
	$(if $(BENCHFLAGS),,$(MAKE) --no-print-directory bench-queue bench-logs)

bench-queue: ## Measure asynchronous calls on both databases, into dist/bench/queue/ (BENCHFLAGS; needs PostgreSQL)
	hack/bench -only queue,idle-queues -out dist/bench/queue $(BENCHFLAGS)

bench-logs: ## Measure a search of logs on both databases (needs PostgreSQL)
	hack/bench-logs

cluster-up: ## Start hack/cluster unless it runs, and install Lodge and the runtimes on it (needs root)
	hack/cluster-install all '$(ldflags)'

cluster-roll: ## Rebuild only Lodge's images, and upgrade hack/cluster to them
	hack/cluster-install lodge '$(ldflags)'

cluster-down: ## End hack/cluster and delete its state
	hack/cluster down

generate: ## Regenerate deepcopy code, the CRDs, deploy/ and the reference pages (needs helm)
	$(CONTROLLER_GEN) object crd paths=./api/... output:crd:dir=charts/lodge/crds
	go run ./hack/crdtrim charts/lodge/crds/*.yaml
	hack/render
	$(MAKE) --no-print-directory programs
	go run ./hack/manual bin/lodge

lint: lint-other lint-go lint-dev ## Run every linter

lint-go:
	go run ./hack/conditions
	golangci-lint run --build-tags e2e ./...

lint-dev:
	cd dev && golangci-lint run --build-tags e2e ./...

lint-other: hack/lint/node_modules
	git grep --untracked -lE '^#!.*[/ ](ba)?sh$$' -- ':!*.go' ':!*.md' ':!*.yaml' | xargs shellcheck
	ruff check .
	ruff format --check .
	mypy --strict --python-executable "$$(command -v python3)" runtimes/python
	hack/lint/node_modules/.bin/eslint --config hack/lint/eslint.config.js .
	hack/lint/node_modules/.bin/tsc --project hack/lint
	helm lint --strict --kube-version 1.34.0 charts/lodge

hack/lint/node_modules: hack/lint/package-lock.json
	npm ci --prefix hack/lint --no-audit --no-fund
	touch $@

clean: ## Delete bin/ and dist/
	rm -rf bin dist

GRAFTCHECK := go run ./cmd/latecc-dev graft
CONFORMANCE := go run ./cmd/latecc-dev conformance
CONFORMANCE_DIR ?= $(or $(TMPDIR),/tmp)/latecc-conformance
SCRIPTTEST := go test -count=1 -timeout 60m ./cmd/suites/scripts

VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo devel)
DIST_DIR ?= dist
DIST_TARGETS ?= linux/amd64 linux/arm64 darwin/arm64 darwin/amd64 windows/amd64

.PHONY: test-grafted test-builds test-next-go test-libraries dist fmt-check vet lint cross conformance conformance-quick

# pass/ and runtime/ compile only inside the toolchain, so go test ./... does not see them.
test: test-grafted
test-grafted: build
	$(GRAFTCHECK) test

# These rebuild the compiler, the runtime or latecc, many times over.
test-builds:
	$(SCRIPTTEST) -run TestBuilds -builds

# Downloads the next release of Go, and builds with it.
test-next-go:
	$(SCRIPTTEST) -run TestBuilds/toolchain -builds
	go test -count=1 ./cmd/latecc-dev/internal/graftcheck -run TestEveryWay -release=go1.27.3

# Probes libraries that reach into the runtime: petermattis/goid, go-deadlock and sonic.
test-libraries:
	$(SCRIPTTEST) -run TestLibraries -libraries

# Builds the archives of VERSION for DIST_TARGETS. It needs GNU tar.
dist:
	SOURCE_DATE_EPOCH=$$(git log -1 --format=%ct 2>/dev/null) scripts/dist.sh '$(DIST_DIR)' '$(VERSION)' $(DIST_TARGETS)

fmt-check:
	@files=$$(gofmt -l *.go cmd pass runtime testdata) && test -z "$$files" || { echo "not gofmt-ed: $$files" >&2; exit 1; }

vet:
	go vet ./...
	$(GRAFTCHECK) vet

lint:
	golangci-lint run ./...
	$(GRAFTCHECK) lint
	biome lint --error-on-warnings

# Without optimisation, since only whether it compiles matters.
cross:
	GOOS=darwin GOARCH=arm64 go build -gcflags='all=-N -l -dwarf=false' -o /dev/null ./cmd/latecc
	GOOS=windows GOARCH=amd64 go build -gcflags='all=-N -l -dwarf=false' -o /dev/null ./cmd/latecc

# Runs Go's own tests, in 15 to 40 minutes on two cores, and resumes from CONFORMANCE_DIR.
# CONFORMANCE_FLAGS takes -for=20m, -only=REGEXP or -blocks.
conformance: build
	$(CONFORMANCE) -work '$(CONFORMANCE_DIR)' -doc docs/limits.md $(CONFORMANCE_FLAGS)

conformance-quick: build
	$(CONFORMANCE) $(CONFORMANCE_FLAGS) -only '^(iter|sync|os/signal|runtime/debug|test/(recover[1-7]?|inline_callers?|nilptr2|stack|closure|deferfin|chan/select3|abi/(many_int|double_nested|spills).*)\.go)$$'

# Uses every command, flag, variable and JSON field of the last release. RELEASE is a folder with another latecc to try.
.PHONY: released
released:
	$(SCRIPTTEST) -run TestReleased -experiments -release='$(RELEASE)'

GRAFTCHECK := go run ./cmd/latecc/internal/graftcheck
CONFORMANCE := go run ./cmd/latecc/internal/conformance
CONFORMANCE_DIR ?= $(or $(TMPDIR),/tmp)/latecc-conformance

.PHONY: test-grafted fmt-check vet lint cross conformance conformance-quick

# pass/ and runtime/ compile only inside the toolchain, so go test ./... does not see them.
test: test-grafted
test-grafted: build
	$(GRAFTCHECK) test

fmt-check:
	@files=$$(gofmt -l .) && test -z "$$files" || { echo "not gofmt-ed: $$files" >&2; exit 1; }

vet:
	go vet ./...
	$(GRAFTCHECK) vet

lint:
	golangci-lint run ./...
	$(GRAFTCHECK) lint

cross:
	GOOS=darwin GOARCH=arm64 go build -o /dev/null ./cmd/latecc
	GOOS=windows GOARCH=amd64 go build -o /dev/null ./cmd/latecc

conformance: build
	$(CONFORMANCE) -work '$(CONFORMANCE_DIR)' -doc docs/compatibility.md $(CONFORMANCE_FLAGS)

conformance-quick: build
	$(CONFORMANCE) -only '^(iter|sync|os/signal|runtime/debug|test/(recover[1-7]?|inline_callers?|nilptr2|stack|closure|deferfin|chan/select3|abi/(many_int|double_nested|spills).*)\.go)$$'

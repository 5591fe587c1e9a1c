export PATH := $(CURDIR)/bin:$(PATH)

.PHONY: build demo test

build:
	go build -o bin/latecc ./cmd/latecc

demo: build
	latecc run cmd/gofmt -- -l $(foreach dir,go/types cmd/compile/internal/ssagen crypto/tls,"$$(go env GOROOT)/src/$(dir)")

include $(wildcard scripts/*.mk)

# A skip fails unless its line in the list of skips matches this regular expression.
ALLOWED_SKIPS ?= .
export ALLOWED_SKIPS
skips := bin/skips.txt
# The tests build latecc themselves, so go's test cache cannot know when they are stale.
GO_TEST = go run ./cmd/suites/testlog -allow="$$ALLOWED_SKIPS" $(TESTLOG_FLAGS) -- -count=1 -vet=off -p 1 -timeout 30m

# These suites compare times, and need the cores to themselves.
accuracy_suites := latecc/cmd/suites/accuracy latecc/cmd/suites/cases latecc/cmd/suites/check latecc/cmd/suites/remarks latecc/cmd/suites/waits latecc/cmd/suites/walltime latecc/cmd/suites/witness

.PHONY: test-all test-accuracy test-rest beside-tests

test: test-all

# Each stage runs even if one before it failed. BESIDE names targets to make while the rest run.
test-all: build
	@mkdir -p bin && : >$(skips)
	@status=0; export TESTLOG_FLAGS=-skips=$(skips) LATECC_TEST_BINARY='$(CURDIR)/bin/latecc'; \
	$(MAKE) --no-print-directory test-accuracy || status=1; \
	$(MAKE) --no-print-directory -k test-rest $(if $(BESIDE),-j2 beside-tests) || status=1; \
	echo "Skipped tests: $$(wc -l <$(skips))"; sed 's/^/  /' $(skips); exit $$status

test-accuracy:
	$(GO_TEST) $(accuracy_suites)

test-rest:
	packages=$$(go list ./...) && $(GO_TEST) -p 2 $$(echo "$$packages" | grep -vxF $(addprefix -e ,$(accuracy_suites)))

# The tests often leave a core idle. These targets use it, and give way to them.
beside-tests:
	@MAKEFLAGS= nice -n 19 $(MAKE) --no-print-directory -k $(BESIDE) >bin/beside.log 2>&1; \
	status=$$?; cat bin/beside.log; exit $$status

linter_version := 2.12.2
script_linter_version := 2.4.10

# Compiling it takes minutes, so conda-forge's build comes first.
.PHONY: install-linter
install-linter:
ifneq ($(shell command -v micromamba),)
	micromamba create -q -y -p '$(CURDIR)/bin/_linter' -c conda-forge golangci-lint=$(linter_version) biome=$(script_linter_version)
	ln -sf _linter/bin/golangci-lint _linter/bin/biome bin/
else
	GOBIN='$(CURDIR)/bin' go install -ldflags=-w github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$(linter_version)
	npm install --prefix bin/_linter --no-audit --no-fund @biomejs/biome@$(script_linter_version)
	ln -sf _linter/node_modules/.bin/biome bin/
endif

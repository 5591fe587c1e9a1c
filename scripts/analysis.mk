.PHONY: remarks-gain plan-compiler gofmt-counts

# Follows report -explain on four libraries, and times their plain builds. It needs a quiet machine.
remarks-gain:
	go test -count=1 -timeout 30m -v -run RemarksOnLibraries ./cmd/suites/remarks -long

# Plans the Go compiler with none of its packages in the build cache, and then again, and prints
# the cost. The compiler ignores the variable, but a new flag makes go compile.
PLAN_FLAGS ?= -pgo=off
plan-compiler: build
	latecc plan -n=1 cmd/gofmt >/dev/null
	rm -f bin/plan-compiler.txt
	cold="-gcflags=cmd/compile/...=-env=COLD=$$(date +%s)"; for cache in cold warm; do \
		env time -a -o bin/plan-compiler.txt -f "$(PLAN_FLAGS), $$cache cache: %e s wall, %U s user, %S s system, %M KiB in the largest process" \
			latecc plan -n=1 $(PLAN_FLAGS) "$$cold" cmd/compile/... || exit; \
	done
	cat bin/plan-compiler.txt

# Holds gofmt's counts against those of its build without inlining, and of -covermode=atomic.
gofmt-counts:
	LATECC_TEST_GOFMT=1 go test -count=1 -timeout 30m -v -run CountsAgree ./cmd/suites/compare

# Gates Starlark's tests: twenty reruns and some refactorings must pass, and ten regressions must fail.
.PHONY: gate
gate:
	LATECC_TEST_GATE=1 go test -count=1 -timeout 60m -v -run GateOnStarlark ./cmd/suites/compare

.PHONY: accuracy

# Prints the table of docs/accuracy.md. It needs a quiet machine.
accuracy:
	go test -count=1 -timeout 30m -v -run TestTable ./cmd/suites/accuracy -table

# Runs latecc check on real programs.
.PHONY: slopes
slopes: build tutorial-build
	latecc check -limit=50s cmd/gofmt -- -l "$$(go env GOROOT)/src/go/types"
	latecc check -limit=25s -func=searchInts -func=posFor cmd/gofmt -- -l "$$(go env GOROOT)/src/go/types"
	cd testdata/bench/programs && latecc check -limit=50s go.starlark.net/cmd/starlark -- ../inputs/library.star
	cd $(GAIN_WORK)/dupl && latecc check -limit=40s . -- -t 100 "$$(go env GOROOT)/src/go/types"

# These compare with what programs measure of themselves, or with perf. They need a quiet machine.
.PHONY: service-times invariants intervals perf-shares
walltime = go test -count=1 -timeout 30m -v -run '$(1)' ./cmd/suites/walltime -long

service-times:
	$(call walltime,TestService)

invariants:
	$(call walltime,TestInvariants)

intervals:
	$(call walltime,TestIntervals)

perf-shares:
	$(call walltime,TestSharesAgainstPerf)

# These compare latecc with runtime/pprof and runtime/trace in the same process. They need a quiet machine.
.PHONY: witness witness-soak
witness:
	go test -count=1 -timeout 60m -v ./cmd/suites/witness -long

# Plays an incident and four regressions on the realistic service, and holds the answers against its own stopwatches.
.PHONY: on-call
on-call:
	go test -count=1 -timeout 30m -v ./cmd/suites/witness -long -run 'TestOnCall|TestWhatChanged'

# Keeps that service busy under LATECC_LIMIT=32MiB. Memory and file must stay flat, and the last minute pass the comparison.
WITNESS_SOAK ?= 30m
witness-soak:
	go test -count=1 -timeout 0 -v -run TestSoak ./cmd/suites/witness -soak=$(WITNESS_SOAK)

# Runs the programs whose callers, lines, names or labels are hard to get right, or that wear the runtime, ten times each.
.PHONY: cases
cases:
	go test -count=1 -timeout 30m -v -run TestShares ./cmd/suites/naming -shares
	go test -count=10 -p 1 -timeout 60m ./cmd/suites/naming ./cmd/suites/stacks ./cmd/suites/cases
	go test -count=10 -run TestScripts/source ./cmd/suites/scripts

# Holds kinds, wakers, paths and their sentences against the truth, often and for minutes. Root gets a real CPU quota.
.PHONY: explanations
explanations:
	go test -count=1 -timeout 30m -parallel 6 -v ./cmd/suites/waits -long
	go test -count=10 -timeout 30m ./cmd/suites/waits -long -run 'TestWakers|Semaphores|Timers|CutIn|TestAStop|TestAQuota'
	go test -count=1 -timeout 30m -v ./cmd/suites/witness -long -run TestTangles
	go test -count=10 -timeout 30m ./cmd/suites/leaks -run 'TestHelpers|TestStacks'

# Feeds the market to Prometheus, and to the OpenTelemetry Collector's receiver, which is down for a minute.
.PHONY: fleet
fleet:
	go test -count=1 -timeout 30m -v -run 'Prometheus|Collectors|LeakedGoroutines' ./cmd/suites/witness -long

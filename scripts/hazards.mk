.PHONY: test-arm64 test-arm64-quick storm

HAZARDS = $(GO_TEST) ./cmd/suites/hazards
SAME_CODE = $(GO_TEST) ./cmd/suites/samecode ./cmd/internal/code/codediff

# Needs Debian's qemu-user, and for the cgo cases gcc-aarch64-linux-gnu and libc6-dev-arm64-cross.
test-arm64:
	LATECC_TEST_ARCH=arm64 $(HAZARDS)
	LATECC_TEST_ARCH=arm64 $(SAME_CODE) -run 'TestArm64|TestOneChangedBit'

test-arm64-quick:
	LATECC_TEST_ARCH=arm64 $(HAZARDS) -run 'TestGo/^(stacks|panics|faults|tracebacks|nosplit|coroutines|wrappers|registers|storm)$$'
	LATECC_TEST_ARCH=arm64 $(SAME_CODE) -run 'TestArm64/small|TestOneChangedBit'

# Many hazards at once, for STORM in each mode and in a plain build.
STORM ?= 1m
storm:
	LATECC_TEST_STORM=$(STORM) $(HAZARDS) -run TestGo/storm

.PHONY: stress stress-race crashes wide systems

STRESS_SUITE = $(GO_TEST) ./cmd/suites/stress

# Every disturbance of the runtime in one program, with windows open on it.
STRESS ?= 10m
stress:
	LATECC_TEST_STRESS=$(STRESS) $(STRESS_SUITE) -timeout 0 -run TestStress

stress-race:
	LATECC_TEST_RACE=1 $(MAKE) --no-print-directory stress

# Each race that could crash a program, RUNS times.
RUNS ?= 100
crashes:
	LATECC_TEST_RUNS=$(RUNS) $(STRESS_SUITE) -run 'WhileProcsGrow|TestThreadChurn|Multiply|TestTruncation|LittleDisk'

# Exact counts of 50,000 functions on 256 Ps, and of more than 2^32 calls.
wide:
	LATECC_TEST_WIDE=1 $(STRESS_SUITE) -run 'TestEveryFunctionOnEveryP|TestCountBeyond32Bits'

# Needs root, loop devices, and Debian's btrfs-progs, e2fsprogs and runsc.
systems:
	LATECC_TEST_SYSTEMS=1 $(STRESS_SUITE) -run 'TestBtrfs|TestFrozen|TestThreadSanitizer'
	LATECC_TEST_SYSTEMS=1 $(HAZARDS) -run GVisor

.PHONY: blocks blocks-arm64 blocks-cost

# Holds -blocks against coverage, builds without inlining and qemu, and against SEEDS random programs.
SEEDS ?= 30
BLOCKS_SUITE = LATECC_TEST_BLOCKS=1 LATECC_TEST_SEEDS=$(SEEDS) go test -count=1 -timeout 60m -v ./cmd/suites/blocks
blocks:
	$(BLOCKS_SUITE)

# Needs Debian's qemu-user and libc6-arm64-cross.
blocks-arm64:
	LATECC_TEST_ARCH=arm64 $(BLOCKS_SUITE)

# What -blocks costs in count mode, beside coverage counters. It needs a quiet machine.
blocks-cost: build
	$(bench_driver) -only=real,short,control,count,blocks,cover-count,cover-atomic $(BENCH)

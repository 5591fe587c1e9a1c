# BENCH_WORK keeps the binaries and raw results. BENCH is more arguments, such as
# BENCH='-only=real,auto'; see docs/performance.md.
BENCH_WORK ?= bin/_bench
bench_driver = go run ./cmd/latecc-dev bench -work='$(BENCH_WORK)'

.PHONY: bench bench-build bench-quick bench-extras

bench: build
	$(bench_driver) $(BENCH)

bench-build: build
	$(bench_driver) -build $(BENCH)

bench-quick: build
	$(bench_driver) -only=auto -budget=160s $(BENCH)

# Other modes and profilers, the gain from inlining, and compile time.
bench-extras: build
	$(bench_driver) $(BENCH) baselines inlining compile-time

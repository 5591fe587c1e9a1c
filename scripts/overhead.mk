.PHONY: same-code

# Disassembles plain and instrumented builds, the Go compiler's with its PGO profile among them.
same-code:
	LATECC_TEST_PGO=1 go test -count=1 -timeout 30m -v -run 'EveryFunction|WithoutInlining|TestCompilerWrites' ./cmd/suites/samecode ./cmd/suites/endtoend

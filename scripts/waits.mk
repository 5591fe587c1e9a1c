.PHONY: trace-reader

# Loads an exported trace with the engine of Chrome's performance panel. It needs Node.js.
trace-reader:
	npm install --prefix bin/trace-reader --no-audit --no-fund --ignore-scripts @paulirish/trace_engine@0.0.71
	cp scripts/trace-reader.mjs bin/trace-reader
	go test -count=1 -v -run TestIndependentReader ./cmd/suites/waits -trace-reader='node $(CURDIR)/bin/trace-reader/trace-reader.mjs'

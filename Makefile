export PATH := $(CURDIR)/bin:$(PATH)

.PHONY: build demo test

build:
	go build -o bin/latecc ./cmd/latecc

demo: build
	latecc run cmd/gofmt -- -l $(foreach dir,go/types cmd/compile/internal/ssagen crypto/tls,"$$(go env GOROOT)/src/$(dir)")

# The tests build latecc themselves, so go's test cache cannot know when they are stale.
test:
	go test -count=1 -p 1 -timeout 30m ./...

include $(wildcard scripts/*.mk)

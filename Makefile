export PATH := $(CURDIR)/bin:$(PATH)

.PHONY: build demo test

build:
	go build -o bin/latecc ./cmd/latecc

demo: build
	latecc run cmd/gofmt -- -l "$$(go env GOROOT)/src/net/http" "$$(go env GOROOT)/src/cmd/compile/internal/ssagen" "$$(go env GOROOT)/src/cmd/go/internal"

# The tests build latecc themselves, so go's test cache cannot know when they are stale.
test:
	go test -count=1 -p 1 -timeout 30m ./...

include $(wildcard scripts/*.mk)

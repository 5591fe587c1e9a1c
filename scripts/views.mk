# Each *-gain target only measures, once its *-build target has run.
GAIN_WORK ?= $(CURDIR)/bin/gain
gain = $(GAIN_WORK)/latecc-dev gain
go_source = $$(go env GOROOT)/src
starlark_inputs = $(CURDIR)/testdata/bench/inputs

.PHONY: gain-tool pgo-build pgo-gain tutorial-build tutorial-gain page-speed page-picture page-screenshots

gain-tool:
	go build -o $(GAIN_WORK)/latecc-dev ./cmd/latecc-dev

# Times gofmt and Starlark with profiles from latecc, and from runtime/pprof.
pgo-build: build gain-tool
	scripts/pgo-build.sh $(GAIN_WORK)/gofmt cmd/gofmt -l $(go_source)/go/types $(go_source)/net/http $(go_source)/cmd/compile/internal/ssagen
	cd testdata/bench/programs && $(CURDIR)/scripts/pgo-build.sh $(GAIN_WORK)/starlark go.starlark.net/cmd/starlark $(starlark_inputs)/library.star

pgo_builds = 'no PGO=$(GAIN_WORK)/$(1)/plain' 'PGO from 10 runs of runtime/pprof=$(GAIN_WORK)/$(1)/pprof' 'PGO from 2 runs of latecc=$(GAIN_WORK)/$(1)/latecc' \
	'PGO from 2 runs with -blocks=$(GAIN_WORK)/$(1)/blocks'

pgo-gain:
	$(gain) -limit=150s -slice=20ms $(call pgo_builds,gofmt) -- -l $(go_source)/crypto/tls $(go_source)/encoding
	$(gain) -limit=150s -slice=20ms $(call pgo_builds,starlark) -- $(starlark_inputs)/library.star

dupl = github.com/golangci/dupl@v0.0.0-20260401084720-c99c5cf5c202

tutorial-build: gain-tool
	rm -rf $(GAIN_WORK)/dupl && go mod download $(dupl)
	cp -r "$$(go env GOMODCACHE)/$(dupl)" $(GAIN_WORK)/dupl && chmod -R u+w $(GAIN_WORK)/dupl
	cd $(GAIN_WORK)/dupl && go build -o before . && patch -p1 <$(CURDIR)/docs/tutorial.patch && go build -o after .

tutorial-gain:
	$(gain) -limit=45s -doc=docs/tutorial.md -part=dupl 'before=$(GAIN_WORK)/dupl/before' 'after=$(GAIN_WORK)/dupl/after' -- -t 100 $(go_source)/net $(go_source)/go/types

# Times the page of a recording in Chromium: make page-speed REC=latecc.out
page-speed: build
	latecc export -o bin/large.html $(REC)
	LATECC_PAGE=$(CURDIR)/bin/large.html go test -count=1 -v -run TestLargePage ./cmd/suites/page

# Runs the browser tests that match PAGE_TESTS in firefox-esr.
.PHONY: page-firefox
page-firefox:
	$(GO_TEST) ./cmd/suites/page -run '$(PAGE_TESTS)' -browser=firefox

# Saves each view in bin/screenshots, wide and narrow, light and dark.
page-screenshots:
	mkdir -p bin/screenshots
	LATECC_SCREENSHOTS=$(CURDIR)/bin/screenshots go test -count=1 ./cmd/suites/page

# Renews docs/page.png. GOROOT is cut from the page, so that the picture has no local path.
page-picture: build
	LATECC_OUT=bin/picture.out latecc run -n=1 cmd/gofmt -- -l $(go_source)/net/http $(go_source)/go/types
	latecc export -format=html -o - bin/picture.out | sed "s|$(go_source)/||g" >bin/picture.html
	LATECC_PAGE=$(CURDIR)/bin/picture.html LATECC_PAGE_STATE='func=main.processFile' LATECC_SCREENSHOTS=$(CURDIR)/docs go test -count=1 -run TestLargePage ./cmd/suites/page

# What a service and its readers need, at full size.
.PHONY: service-limits soak reading-cost report-time fuzz

LONG_TEST = LATECC_TEST_LONG=1 go test -count=1 -v -timeout 1h
SOAK ?= 10m
FUZZTIME ?= 2m

service-limits:
	$(LONG_TEST) -run 'TestLimits|TestSIGKILL|TestDamaged|Growing' ./cmd/suites/endurance

soak:
	LATECC_TEST_SOAK=$(SOAK) $(LONG_TEST) -run TestSoak ./cmd/suites/endurance

reading-cost:
	$(LONG_TEST) -run TestCostOfReading ./cmd/suites/live

report-time:
	$(LONG_TEST) -run TestReportTime ./cmd/suites/endurance

# Feeds damaged recordings to the reader.
fuzz:
	go test -run '^$$' -fuzz FuzzReport -fuzztime $(FUZZTIME) -fuzzminimizetime 1x ./cmd/suites/endurance

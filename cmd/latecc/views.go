package main

import (
	"errors"
	"flag"
	"strconv"

	"latecc/cmd/internal/data/filter"
	"latecc/cmd/internal/data/profile"
)

// views has every way to show a profile but the table. The flag of each chooses it.
var views = []*viewKind{
	{flag: "tree", usage: "show the call tree", render: renderTree},
	{flag: "alloc", usage: "show heap allocations", render: renderAllocations, lacks: wallTime},
	{flag: "packages", usage: "show a row for each package", render: renderPackages, lacks: lines},
	{flag: "labels", usage: "show a row for each pprof label; -labels=KEY shows only those of one key", value: optionalText, render: renderLabels, lacks: lines},
	{flag: "by", usage: "show each timed function's calls, latency, CPU and waits by the values of the label with this `key`; process parts processes", value: text, render: renderByLabel, lacks: hiding | lines},
	{flag: "history", usage: "show the run period by period, and those that stand out", render: renderHistory, lacks: wallTime | hiding | lines | filters},

	{flag: "func", usage: "show this `function` with its callers and callees", value: text, render: renderFunction, lacks: lines},
	{flag: "peek", usage: "show the callers and callees of the functions that match this `regexp`", value: pattern, render: renderPeek},
	{flag: "list", usage: "show the source of the functions that match this `regexp`, with time and calls", value: pattern, render: renderList, lacks: lines},

	{flag: "explain", usage: "show what the compiler could not do for the code that ran, dearest first", render: renderExplain, lacks: wallTime | hiding | lines},
	{flag: "disasm", usage: "show the instructions of the functions that match this `regexp`, with lines, time and counts", value: pattern, render: renderDisassembly, lacks: wallTime | hiding | lines},
	{flag: "waits", usage: "show where goroutines waited, by kind and line, and who ended the waits", render: renderWaits, lacks: lines},
	{flag: "slowest", usage: "show this `function`'s slowest calls, and why they were slow", value: text, render: renderSlowest, lacks: wallTime | hiding | lines},
	{flag: "critical", usage: "show what the run's wall time was waiting on, across goroutines; with -slowest, one call's", takes: "slowest", render: renderCritical, lacks: hiding | lines},
	{flag: "request", usage: "show the kept calls that have a label with this `value`, such as a trace ID, and why they were slow", value: text, takes: "critical", render: renderRequest, lacks: wallTime | hiding | lines},

	{flag: "heap", usage: "show the memory in use, by function, line and stack; with -for, what grew", render: renderHeap, lacks: wallTime | ranges},
	{flag: "goroutines", usage: "show the goroutines that exist, by stack and age; with -for, what grew", render: renderGoroutines, lacks: wallTime | hiding | lines | ranges},

	{flag: "benchmarks", usage: "show what one operation of each benchmark costs", render: renderBenchmarks, lacks: wallTime | hiding | lines | ranges},
	{flag: "benchfmt", usage: "print the benchmarks' instructions/op and calls/op, for benchstat", render: renderBenchmarks, lacks: wallTime | hiding | lines | ranges},
}

var tableView = viewKind{render: renderTable}

// A viewKind is one way to show a profile.
type viewKind struct {
	flag, usage string
	value       valueKind
	// takes is the flag of another view, which then only says what this one is of.
	takes  string
	lacks  feature
	render func(*view, *profile.Profile, *rendering) error
}

// A feature is some flags that not every view can honour.
type feature int

const (
	wallTime feature = 1 << iota // -wall
	hiding                       // -hide and -show
	lines                        // -lines
	filters                      // -focus and its like
	ranges                       // -since and -until
)

type valueKind int

const (
	none valueKind = iota
	optionalText
	text
	pattern
)

func (kind *viewKind) register(flags *flag.FlagSet, values map[string]string) {
	isSwitch, define := kind.value <= optionalText, flags.Func
	if isSwitch {
		define = flags.BoolFunc
	}
	define(kind.flag, kind.usage, func(value string) (err error) {
		on, notBool := strconv.ParseBool(value)
		switch values[kind.flag] = value; {
		case isSwitch && notBool == nil && on:
			values[kind.flag] = ""
		case isSwitch && notBool == nil, value == "" && (kind.flag == "func" || kind.flag == "slowest"):
			delete(values, kind.flag)
		case kind.value == none:
			err = errors.New("it takes no value")
		case kind.value == pattern:
			_, err = filter.NamePattern(value)
		case value == "":
			err = errors.New("give a value")
		}
		return err
	})
}

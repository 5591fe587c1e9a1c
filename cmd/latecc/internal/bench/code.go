package main

import (
	"debug/elf"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// A codeRow compares a program's plain and instrumented binaries.
type codeRow struct {
	Name                 string
	PlainText, Text      uint64
	Functions, Identical int
}

// A heapPair is what a kernel says that it allocated, in both builds.
type heapPair struct{ Name, Plain, Probed string }

func planCode(b *bench, r *result) ([]contest, error) {
	var programs []program
	for _, w := range b.workloads() {
		if !slices.Contains(programs, w.program) {
			programs = append(programs, w.program)
			if err := b.compareCode(r, w.program.name, w.program, plainBuild, lateccBuild); err != nil {
				return nil, err
			}
		}
		// What channels allocates depends on how it is scheduled.
		if w.isKernel() && w.name != "channels" {
			if err := b.compareHeap(r, w.name); err != nil {
				return nil, err
			}
		}
	}
	if !slices.Contains(programs, gofmt) {
		return nil, nil
	}
	return nil, b.compareCode(r, "gofmt with -pgo", gofmt, plainPGOBuild, lateccPGOBuild)
}

func (b *bench) compareCode(r *result, name string, p program, without, with *build) error {
	if err := b.need(p, without, with); err != nil || b.buildOnly {
		return err
	}
	plainText, plainErr := textSize(b.binary(p, without))
	text, err := textSize(b.binary(p, with))
	if err := errors.Join(plainErr, err); err != nil {
		return err
	}
	r.Code = append(r.Code, codeRow{Name: name, PlainText: plainText, Text: text})
	return nil
}

func textSize(binary string) (uint64, error) {
	file, err := elf.Open(binary)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	text := file.Section(".text")
	if text == nil {
		return 0, fmt.Errorf("%s has no .text", binary)
	}
	return text.Size, nil
}

// compareHeap runs on one P without the collector, whose workers and threads
// are allocated at moments that vary.
func (b *bench) compareHeap(r *result, kernel string) error {
	var outputs [2]string
	for i, kind := range []*build{plainBuild, lateccBuild} {
		cmd := b.command(b.binary(kernels, kind), kernel, "3")
		cmd.Env = append(cmd.Env, "KERNELS_HEAP=1", "GOMAXPROCS=1", "GOGC=off", "LATECC_OUT="+b.path("scratch"))
		output, err := outputOf(cmd)
		if err != nil {
			return err
		}
		var found bool
		if _, outputs[i], found = strings.Cut(strings.TrimSpace(output), "correct, "); !found {
			return fmt.Errorf("%s printed no allocations: %q", kernel, output)
		}
	}
	r.Heap = append(r.Heap, heapPair{kernel, outputs[0], outputs[1]})
	return nil
}

package main

import (
	"bytes"
	"fmt"
	"strings"
)

type position struct{ line, column, offset, depth int }

//go:noinline
func panicf(format string, args ...any) { panic(fmt.Sprintf(format, args...)) }

func escaping(rounds int) int {
	for i := range rounds {
		at := position{line: i} // escape
		if i < 0 {
			panicf("bad position %v", &at) // cause
		}
		sink += at.line
	}
	return rounds
}

func escapingMended(rounds int) int {
	for i := range rounds {
		at := position{line: i}
		if i < 0 {
			bad := at
			panicf("bad position %v", &bad)
		}
		sink += at.line
	}
	return rounds
}

var kept []int

func growing(rounds int) (times int) {
	for range rounds {
		kept = nil
		for i := range 100 {
			if len(kept) == cap(kept) {
				times++
			}
			kept = append(kept, i) // growth
		}
	}
	return times
}

func growingMended(rounds int) int {
	for range rounds {
		kept = kept[:0]
		for i := range 100 {
			kept = append(kept, i)
		}
	}
	return 0
}

var line = bytes.Repeat([]byte("word "), 20)

func converting(rounds int) int {
	for range rounds {
		sink += strings.IndexByte(string(line), ' ') // conversion
	}
	return rounds
}

func convertingMended(rounds int) int {
	for range rounds {
		sink += bytes.IndexByte(line, ' ')
	}
	return rounds
}

func lookingUp(rounds int) int {
	weights := map[int]int{}
	for i := range 64 {
		weights[i] = i
	}
	for i := range rounds {
		sink += weights[i%64] // map
	}
	return rounds
}

func lookingUpMended(rounds int) int {
	var weights [64]int
	for i := range rounds {
		sink += weights[uint(i)%64]
	}
	return rounds
}

type record struct {
	key  int
	rest [255]int
}

var records, current = make([]record, 32), record{}

var chosen = &current

func copying(rounds int) int {
	for range rounds {
		for i := range records {
			current = records[i] // copy
			sink += current.key
		}
	}
	return rounds * len(records)
}

func copyingMended(rounds int) int {
	for range rounds {
		for i := range records {
			chosen = &records[i]
			sink += chosen.key
		}
	}
	return 0
}

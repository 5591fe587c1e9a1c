package main

import "testing"

var sink string

func BenchmarkDoubled(b *testing.B) {
	for range b.N {
		sink = doubled("line")
	}
}

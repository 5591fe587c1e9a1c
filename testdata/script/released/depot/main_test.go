package main

import "testing"

func BenchmarkCount(b *testing.B) {
	store(1 << 20)
	for b.Loop() {
		count[int](1_000_000)
	}
}

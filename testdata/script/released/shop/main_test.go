package main

import "testing"

func TestOne(t *testing.T) { add(100_000) }

func TestTwo(t *testing.T) { add(200_000) }

func BenchmarkAdd(b *testing.B) {
	for range b.N {
		add(100_000)
	}
}

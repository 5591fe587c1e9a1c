package main

import "testing"

func TestWork(t *testing.T) {
	for range 5 {
		work()
	}
	if done != 5 {
		t.Errorf("done = %d", done)
	}
}

func BenchmarkWork(b *testing.B) {
	for b.Loop() {
		work()
	}
}

package books

import "testing"

var day = make([]int, 8)

func TestClose(t *testing.T) {
	for range 20_000 {
		if closeDay(day) != 0 {
			t.Fatal("the books do not balance")
		}
	}
}

func benchmark(b *testing.B, operation func([]int) int) {
	amounts := make([]int, 1000)
	for range setUp * 100 {
		closeDay(amounts)
	}
	for b.Loop() {
		operation(amounts)
	}
}

func BenchmarkClose(b *testing.B)    { benchmark(b, closeDay) }
func BenchmarkChecksum(b *testing.B) { benchmark(b, checksum) }

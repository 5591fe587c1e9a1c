package main

import (
	"fmt"
	"os"
	"testing"
	"time"
)

// BenchmarkPause takes twice as long when disturbed. It sleeps, so that a busy
// machine changes little, and logs its own time and count.
func BenchmarkPause(b *testing.B) {
	if _, err := os.Stat("main_test.go"); err != nil {
		b.Fatal("not in the package's folder")
	}
	b.Run("long (1/2)", func(b *testing.B) {
		pause := 40 * time.Millisecond
		if disturbed {
			pause *= 2
		}
		time.Sleep(50 * time.Millisecond) // set-up, which must not dilute the ratio
		for b.Loop() {
			time.Sleep(pause)
		}
		log, err := os.OpenFile(os.Getenv("BENCHMARK_LOG"), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
		if err != nil {
			return
		}
		_, err = fmt.Fprintln(log, disturbed, b.N, b.Elapsed().Nanoseconds())
		if err != nil || log.Close() != nil {
			b.Fatal("cannot log")
		}
	})
}

func BenchmarkHot(b *testing.B) {
	for b.Loop() {
		hot(1)
	}
}

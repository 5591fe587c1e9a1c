//go:build linux

package leaks

import (
	"math"
	"testing"

	pprof "github.com/google/pprof/profile"

	"latecc/cmd/internal/view/serve"
)

const mutexPath = serve.PprofIndex + "mutex"

func TestMutexProfileBlamesWhomGoBlames(t *testing.T) {
	t.Parallel()
	s := startLeaky(t, "auto")
	server := startServe(t, s.Folder)
	s.Get("/queue?n=40")
	p := parse(t, server.Get(mutexPath))
	holders := []string{"main.holdLong", "main.holdShort", "main.holdBriefly"}
	delays := func(p *pprof.Profile) (byName map[string]int64, all float64) {
		byName = sums(t, p, "delay")
		for _, name := range holders {
			all += float64(byName[name])
		}
		return byName, all
	}
	got, gotAll := delays(p)
	want, wantAll := delays(parse(t, s.Get(mutexPath)))
	// Go's mutex profile only estimates the waits of a queue, and its block profile times each.
	_, waited := delays(parse(t, s.Get(serve.PprofIndex+"block")))
	t.Logf("%v, in all %.0f ns; Go's mutex profile has %v, and its block profile %.0f ns", got, gotAll, want, waited)
	if waited == 0 || math.Abs(gotAll-waited) > 0.03*waited {
		t.Errorf("the delays add up to %.0f ns, and the waits in Go's block profile to %.0f", gotAll, waited)
	}
	for _, name := range holders {
		if share, gos := float64(got[name])/gotAll, float64(want[name])/wantAll; math.Abs(share-gos) > 0.05 {
			t.Errorf("%s has %.3f of the delay, and %.3f in Go's profile", name, share, gos)
		}
	}
	for _, sample := range p.Sample {
		if lines := sample.Location[0].Line; lines[0].Function.Name != "sync.(*Mutex).Unlock" {
			t.Errorf("a stack ends in %s", lines[0].Function.Name)
		}
	}
}

// A collector subtracts each scrape from the next, or asks for a window.
func TestMutexProfileOnlyGrows(t *testing.T) {
	t.Parallel()
	s := startLeaky(t, "auto")
	server := startServe(t, s.Folder)
	s.Get("/queue?n=2")
	// These waits are sampled, and at a line whose earlier ones had other holders.
	s.Load(1, "/brief?n=1")
	before := parse(t, server.Get(mutexPath))
	for range 5 {
		after := parse(t, server.Get(mutexPath))
		for index := range after.SampleType {
			now := byAddress(after, index)
			for key, value := range byAddress(before, index) {
				// Each reading measures the clock's rate anew.
				if float64(now[key]) < float64(value)*(1-1e-5) {
					t.Errorf("the stack %s fell from %d to %d", key, value, now[key])
				}
			}
		}
		before = after
	}
	if got := sums(t, parse(t, server.Get(mutexPath+"?seconds=1")), "delay"); got["main.holdBriefly"] == 0 || got["main.holdLong"] != 0 {
		t.Errorf("a window in which only holdBriefly runs has %v", got)
	}
}

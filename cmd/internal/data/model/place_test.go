package model

import (
	"testing"

	"latecc/cmd/internal/data/profile"
)

// With -own=sync, the user's innermost frame also carries out the wait, and has called nothing.
func TestSiteOfOwnCodeThatCarriesOutWaits(t *testing.T) {
	caller := &profile.Stack{Frame: &profile.Frame{Function: &profile.Function{Name: "main.serve", Own: true}, File: "main.go", Line: 7}}
	lock := &profile.Stack{Frame: &profile.Frame{Function: &profile.Function{Name: "sync.(*Mutex).Lock", Own: true}, File: "mutex.go", Line: 46}, Caller: caller}
	want := Site{Place: Place{"main.serve", "main.go", 7}}
	if got := SiteOf(lock); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

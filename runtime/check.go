//go:build latecc

package runtime

import (
	"internal/runtime/exithook"
	_ "unsafe" // for go:linkname
)

// lateccDelays holds the rounds of each delay that the pass inserts for latecc check.
var lateccDelays [16]uint64

// lateccReadDelays reads comma-separated numbers from the environment.
func lateccReadDelays() {
	if isSecureMode() {
		return
	}
	text, i := gogetenv("LATECC_CHECK_DELAYS"), 0
	for _, c := range text {
		if c == ',' {
			i++
		} else if i < len(lateccDelays) {
			lateccDelays[i] = lateccDelays[i]*10 + uint64(c-'0')
		}
	}
}

// lateccAtExit lets latecc check stop runtime/pprof, however main ends.
//
//go:linkname lateccAtExit
func lateccAtExit(f func()) { exithook.Add(exithook.Hook{F: f, RunOnFailure: true}) }

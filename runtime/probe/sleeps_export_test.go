//go:build latecc

package runtime

// LateccSleepAndLoseTimer sleeps as a lock of the runtime's does, and wakes without
// the wall timer, as after a sample that came just then.
func LateccSleepAndLoseTimer() (measured, armedAfter bool) {
	systemstack(func() {
		t := getg().m.latecc
		t.credit = lateccMostTimerCredit()
		t.startRunning(lateccNow())
		if measured = lateccThreadSleeping(); measured {
			t.disarm()
			lateccThreadAwake()
		}
		armedAfter = t.armed
	})
	return measured, armedAfter
}

//go:build latecc

package runtime

// LateccLottery draws waits as the scheduler's hooks do.
type LateccLottery struct{ lottery lateccLottery }

// Draw asks as a waker does, and then as its waiter.
func (l *LateccLottery) Draw(ticks, threshold uint64) (byWaker, byWaiter bool) {
	var bar uint16
	return l.lottery.draw(&bar, ticks, threshold), l.lottery.draw(&bar, ticks, threshold)
}

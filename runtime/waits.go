//go:build latecc

package runtime

// lateccLongWait notes where gp, which is being woken, has waited for long.
func lateccLongWait(gp *g, ticks uint64) {
	gr := lateccGoroutineOf(gp)
	var story *lateccStory
	if gr.Top != 0 {
		story = &(*lateccActivation)(lateccAt(gr.Top)).Story
	}
	longest := story != nil && lateccSpan(ticks) > story.LongestSpan
	lp := lateccWakersP(gp, gr.Mark)
	// The collector may move a parked stack, unless someone else holds the scan bit.
	if !longest && lp == nil || !castogscanstatus(gp, _Gwaiting, _Gscanwaiting) {
		return
	}
	var stack lateccStack
	stack.push(gp.sched.pc - 1)
	for frames := (lateccFrames{fp: gp.sched.bp, low: gp.stack.lo, high: gp.stack.hi - 16}); frames.more() && stack.push(frames.next()-1); {
	}
	casfrom_Gscanstatus(gp, _Gscanwaiting, _Gwaiting)

	node := stack.under(lateccRoots.tails, false)
	if node == 0 {
		return
	}
	if longest {
		story.LongestWait, story.LongestSpan = node, lateccSpan(ticks)
	}
	if lp != nil {
		if gr.Stale != 0 {
			gr.lookUpLabels(gp)
		}
		lp.keepUntimedCalls(gr, node, ticks)
	}
}

// lateccWakersP returns the P that should keep the untimed calls of gp's wait,
// or nil. Sleeps and idle connections are many, so it takes one of those a
// millisecond, and every wait for a lock.
func lateccWakersP(gp *g, now uint64) *lateccP {
	pp := getg().m.p.ptr()
	if pp == nil || pp.latecc.record == nil || !lateccTiming() {
		return nil
	}
	lp := pp.latecc
	if !gp.waitreason.isMutexWait() && lateccSince(lp.lastWaitKept, now) < lateccTicks.longWait {
		return nil
	}
	lp.lastWaitKept = now
	return lp
}

// keepUntimedCalls offers Slowest the calls that spanned a wait without being
// timed. Most calls of a hot function are not, and its rare slow ones are the
// ones that users ask about.
func (lp *lateccP) keepUntimedCalls(gr *lateccGoroutine, waitedAt lateccRef, ticks uint64) {
	call := lateccSlowCall{Wall: ticks, Start: gr.Mark - ticks, Goroutine: gr.ID, Labels: gr.Labels, OnlyWait: 1}
	call.Story.Waits[lateccWaitBlocked] = ticks
	call.Story.LongestWait, call.Story.LongestSpan = waitedAt, lateccSpan(ticks)
	for node := lateccNodeAt(waitedAt); node.Parent != 0; node = lateccNodeAt(node.Parent) {
		if node.Symbol == 0 {
			continue
		}
		anyTally := lateccLoad(&(*lateccSymbol)(lateccAt(node.Symbol)).Tally)
		if anyTally == 0 {
			continue
		}
		if ref := lp.ownTally((*lateccTally)(lateccAt(anyTally))); ref != 0 {
			if tally := (*lateccTally)(lateccAt(ref)); ticks > tally.SlowTicks && !gr.isTiming(node.Symbol) {
				call.Caller = node.Parent
				tally.keepIfSlowest(&call)
				tally.MaxTicks = max(tally.MaxTicks, ticks)
			}
		}
		call.Story.Callees[0] = lateccCallee{Symbol: node.Symbol, Span: lateccSpan(ticks)}
	}
}

// isTiming reports whether one of the innermost timed calls is of that function.
func (gr *lateccGoroutine) isTiming(symbol lateccRef) bool {
	for ref, n := gr.Top, 0; ref != 0 && n < lateccMaxFrames; n++ {
		a := (*lateccActivation)(lateccAt(ref))
		if a.function() == symbol {
			return true
		}
		ref = a.Parent
	}
	return false
}

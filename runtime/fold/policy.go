package fold

import "latecc/runtime/layout"

// This file is auto mode's policy. It is pure, and tested by simulation.
//
// A function has a credit on each P. A timed call pays a price from it, and adds its own length.
// So a function stays timed while its calls are longer than the price on average, or are rarely
// very long. Otherwise it is only counted and drawn, until samples and waits show it to be long.
//
// Two budgets set the prices, and each earns a share of the CPU. One pays for the user's own
// timed calls. As it empties their trials get shorter, and then their price rises. The other pays
// for libraries' timed calls and for draws, which get rarer.
//
// A process starts with the detail that a short run needs. A busy service does not get that, unless a
// window asks for it: it will be read after minutes, and all that it records has to come from memory.

// Costs are in timed calls whose rows exist, of about 120 ns.
const (
	// The reserves are what a process or a window starts with, so they bound the cost to a short run.
	ownReserve, otherReserve = 48_000, 24_000
	// So many ns of CPU earn one.
	nsPerOwn, nsPerOther = 16_000, 40_000

	drawCost = 4
	// A new stack must be named, given memory and saved. New labels cost nothing, or a key would stop all timing until it proves wide.
	nodeCost = 16
	// Prices start at so many µs.
	ownPrice, servicePrice, libraryPrice = 1, 4, 8
	// A service's own calls pay less, as their latency is what users come for. Their higher price keeps short functions out.
	serviceCallCost = 1.0 / 8
	// A process is a busy service after so many drawn waits for the network. Its other calls then cost so many times more.
	busyAfter, coldCost = 256, 4
)

// WaitWeight is how many times a wait counts in the credit of the user's own functions. One that
// sometimes waits has a tail of slow calls, however short its mean.
const WaitWeight = 8

// MostCredit, in ticks, bounds how long a function stays timed once its calls have become short.
const MostCredit = 1 << 28

// Activity is what some events mean to the policy.
type Activity struct {
	// Timed calls and draws cost these. Own and Other are each budget's, and Novelty is for the stacks that they all made.
	Own, Other, Novelty  uint64
	Sampled              int64 // ns of CPU
	Waits, NetworkWaits  uint64
	Signals, SignalTicks uint64
}

// NoteFunction takes in the first call of one of the user's own. Its rows are new, though its stack may not be.
func (a *Activity) NoteFunction() { a.Novelty += nodeCost / 4 }

func (a *Activity) noteCall(class layout.Class) {
	switch class {
	case layout.ClassExact:
	case layout.ClassOwn:
		a.Own++
	default:
		a.Other++
	}
}

// Terms are all that the program's threads know of the policy.
type Terms struct {
	// By Class, in ticks: a call is timed if its function's credit is no lower than Floor, and then pays Price.
	Price, Floor [layout.Classes]int32
	// A function's stride is the logarithm of the calls between its draws. A draw adds
	// StrideStep to it, and leaves it from LeastStride to MostStride.
	StrideStep, LeastStride, MostStride uint16
	// Starting is, by Class, that with which a function of it begins.
	Starting [layout.Classes]layout.Class
	// Outermost is the lowest Class that is timed outside any timed call.
	Outermost layout.Class
	// WaitThreshold is in ticks. The error of the waits' sum falls as they pile up, so it rises.
	// IdleThreshold takes its place outside the user's own timed calls, but not for system calls.
	WaitThreshold, IdleThreshold uint64
	// Interval is the mean ns of CPU from one sample to the next.
	Interval int64
	// TimerShift is the logarithm of the running time that pays for a tick of starting and stopping the wall timer.
	TimerShift uint8
}

// IdleWaits is the highest IdleThreshold, in ms.
const IdleWaits = 8

// LongestStride is half a million calls.
const LongestStride = 16 * 19

// CallsAtStride returns the mean number of calls from one draw to the next. The stride is in sixteenths of a
// doubling, so a function's draws grow with the logarithm of its calls, and some two dozen carry most of the weight.
func CallsAtStride(stride uint16) uint32 { return (16 + uint32(stride%16)) << (stride / 16) / 16 }

// A Budget's zero value is that of a new process.
type Budget struct {
	// Rate is the samples in the first second of CPU, or 0 for UsualRate. Later ones keep in proportion.
	Rate int64
	// detailFor is the ns of CPU for which even a busy service gets a short run's detail.
	detailFor int64

	own, other                   float64 // spent
	novelty, waits, networkWaits uint64
	signals, signalTicks         uint64
}

// BeginWindow starts anew.
func (b *Budget) BeginWindow() { *b = Budget{Rate: b.Rate, detailFor: 10e9} }

func (b *Budget) isService() bool     { return b.networkWaits >= busyAfter }
func (b *Budget) isBusyService() bool { return b.isService() && b.detailFor <= 0 }

// Note takes in what happened, and clears it.
func (b *Budget) Note(a *Activity) {
	b.networkWaits, b.novelty = b.networkWaits+a.NetworkWaits, b.novelty+a.Novelty
	each, own := 1+float64(a.Novelty)/float64(max(a.Own+a.Other, 1)), float64(a.Own)
	if b.isService() {
		own *= serviceCallCost
	}
	if b.detailFor -= a.Sampled; b.isBusyService() {
		a.Other *= coldCost
	}
	b.own = min(max(b.own+each*own-float64(a.Sampled)/nsPerOwn, 0), 1.5*ownReserve)
	b.other = min(max(b.other+each*float64(a.Other)-float64(a.Sampled)/nsPerOther, 0), otherReserve)
	b.waits, b.signals, b.signalTicks = b.waits+a.Waits, b.signals+a.Signals, b.signalTicks+a.SignalTicks
	*a = Activity{}
}

// Terms returns those that the budget can afford, where it takes so many ticks to deliver a signal.
func (b *Budget) Terms(ticks *Durations, delivery uint64, processors int32) (t Terms) {
	own, other := 1-b.own/ownReserve, 1-b.other/otherReserve
	// doublings grows by one with each 27th of a reserve that is missing.
	doublings := func(missing float64) uint { return uint(min(max(missing*27, 0), 16)) }
	price := func(us uint64, doublings uint) int32 { return int32(min(us*ticks.Microsecond<<doublings, MostCredit)) }

	low := doublings(0.78 - other)
	t.Price[layout.ClassLibrary] = price(libraryPrice, low)
	t.Floor[layout.ClassLibrary] = -t.Price[layout.ClassLibrary]
	t.StrideStep, t.MostStride = 1<<(low/2), uint16(min(16*(12+low/2), LongestStride))
	if other < 0.4 {
		t.LeastStride = t.MostStride - 2*16
	} else {
		t.Starting[layout.ClassLibrary] = layout.ClassLibrary
	}
	// A trial is dear only where the functions are many. Else one hot function would keep all later ones from being timed.
	if own > 0.2 || b.novelty < ownReserve/2 {
		t.Starting[layout.ClassOwn] = layout.ClassOwn
	}

	least := uint64(ownPrice)
	if b.isBusyService() {
		least = servicePrice
	}
	t.Price[layout.ClassOwn] = price(least, doublings(0.15-own))

	// A function that is slow once in a thousand calls needs a few thousand to show it, on all Ps together.
	const shortestTrial, longestTrial = 32, 4096
	trial := max(min((own-0.15)/0.55, 1)*longestTrial/float64(max(processors, 1)), shortestTrial)
	t.Floor[layout.ClassOwn] = -int32(min(trial*float64(t.Price[layout.ClassOwn]), MostCredit))
	t.Floor[layout.ClassUntimed], t.Floor[layout.ClassExact] = 1<<31-1, -1<<31

	// So many waits give their sum to 3%.
	const waitsPerStep = 1024
	t.WaitThreshold = min(ticks.SlowCall*(1+b.waits/waitsPerStep), ticks.LongWait)
	rate := max(b.Rate, UsualRate)
	t.Interval = intervalAfter(int64(b.signals)*UsualRate/rate, int64((delivery+b.signalTicks/max(b.signals, 1))*1000/ticks.Microsecond))
	if t.IdleThreshold, t.TimerShift = t.WaitThreshold, 9; b.isBusyService() {
		// What happens between requests is the same few library loops, over and over.
		t.WaitThreshold, t.IdleThreshold, t.Outermost = ticks.LongWait, IdleWaits*ticks.LongWait, layout.ClassOwn
		t.Interval, t.TimerShift = longestInterval, 12
	}
	// The CPU timer goes no faster than the kernel's tick, so a higher rate needs the wall timer for more of the time.
	if t.Interval = t.Interval * UsualRate / rate; rate > UsualRate {
		t.TimerShift -= 6
	}
	return t
}

// Evidence is what samples and waits say of a function in a period.
type Evidence struct {
	Calls, Running, Blocked float32 // times are in ticks
	// outermost is set if it was seen outside any timed call.
	outermost bool
	// row is the last that was added, so that recursion counts once.
	row uint32
}

// Weigh adds a table's counts, samples and waits to the evidence, which is indexed by function.
func (f *Folder) Weigh(evidence []Evidence) {
	for id := range uint32(f.rows.used) {
		r := &f.rows.all[id]
		var running, blocked float32
		switch {
		case r.Kind == layout.RowCount && r.Size == 0:
			evidence[r.Function].Calls += float32(r.Count)
			continue
		case r.Kind == layout.SampleCode || r.Kind == layout.SampleFastProbe:
			running = float32(r.Amount * float64(f.Ticks.LongWait) / 1e6)
		case r.Kind == layout.SampleWait && r.Wait == layout.WaitSyscall:
			running = float32(r.Amount)
		case r.Kind == layout.SampleWait && layout.ClassOf(r.Wait) == layout.WaitOther:
			blocked = float32(r.Amount)
		default:
			continue
		}
		for _, node := range [...]uint32{r.Stack, r.Context} {
			for ; node >= roots; node = f.nodes.all[node].Parent {
				if e := &evidence[f.nodes.all[node].Function]; e.row != id {
					e.Running, e.Blocked, e.row = e.Running+running, e.Blocked+blocked, id
					e.outermost = e.outermost || r.Function == 0
				}
			}
		}
	}
}

// Credit returns what a function of a class has earned, or 0 if it has not proved long. It takes
// more than to stay timed, since a function that comes and goes has no percentiles.
func (e *Evidence) Credit(class layout.Class, terms *Terms, ticks *Durations) int32 {
	time := e.Running + e.Blocked
	if class == layout.ClassOwn {
		time = e.Running + WaitWeight*e.Blocked
	}
	if e.outermost && class < terms.Outermost || time < max(e.Calls, 1)*max(2*float32(terms.Price[class]), float32(libraryPrice/2*ticks.Microsecond)) {
		return 0
	}
	return int32(min(time/2, MostCredit))
}

const longestInterval = 10_000_000

// UsualRate is that of the shortest interval.
const UsualRate = 1111

// intervalAfter returns the mean CPU from one sample to the next, once so many have
// been taken at some cost each. The error of a share falls as samples pile up, so only
// the first second needs the highest rate. Where samples are cheap, up to four get it.
// All times are in ns.
func intervalAfter(samples, cost int64) int64 {
	const shortest, spentAtFullRate = 900_000, 20_000_000
	atFullRate := min(max(spentAtFullRate/max(cost, 1), 1024), 4096)
	beyond := float64(max(samples, atFullRate)) / float64(atFullRate)
	return int64(min(shortest*beyond*beyond, longestInterval))
}

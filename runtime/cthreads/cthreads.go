//go:build latecc

package runtime

import (
	"internal/abi"
	"internal/runtime/atomic"
	"unsafe"
)

// A thread that C starts passes no hook. The CPU of all such threads is the process's, less
// that of Go's own threads and of callbacks, so it includes those that live for a moment.
// Samples only split that figure; csampler.go has which threads get them.

// lateccCThreads is nil in a program without cgo.
var lateccCThreads *lateccCThreadState

type lateccCThreadState struct {
	// seen is set once a thread of C's has run. Until then the difference is only
	// what Go's threads use as they start and end.
	seen atomic.Bool
	// elsewhere is the CPU that is in no live Go thread's clock, and is not C's: that
	// of ended threads, of callbacks, and of the time before the recording.
	elsewhere atomic.Int64
	booked    int64

	recordsUsed atomic.Int32
	isGo        [lateccMostTIDs / 32]uint32

	// The handlers fill ring in turn, each slot with a PC's offset above a number of
	// periods. A sample that is overwritten leaves its CPU without a name.
	turn atomic.Uint32
	ring [8192]atomic.Uint64

	sampler lateccCSampler
}

// lateccMostTIDs is the kernel's limit on pid_max.
const lateccMostTIDs = 1 << 22

func lateccInitCThreads(start lateccStamp) {
	if iscgo {
		*(*uintptr)(unsafe.Pointer(&lateccCThreads)) = uintptr(lateccAnonymous(unsafe.Sizeof(*lateccCThreads)))
		lateccCThreads.elsewhere.Store(max(start.CPU-lateccReadClock(lateccClockThreadCPU), 0))
	}
}

// goThreadStarted and goThreadEnding are nosplit for their callers.
//
//go:nosplit
func (c *lateccCThreadState) goThreadStarted(t *lateccThread, tid int32) {
	atomic.Or(&c.isGo[tid%lateccMostTIDs/32], 1<<(tid%32))
	for used := c.recordsUsed.Load(); used <= int32(t.index()); used = c.recordsUsed.Load() {
		c.recordsUsed.CompareAndSwap(used, int32(t.index())+1)
	}
	t.tid.Store(tid)
}

//go:nosplit
func (c *lateccCThreadState) goThreadEnding(t *lateccThread) {
	tid := t.tid.Load()
	var cpu timespec
	lateccSyscall(lateccSysClockGettime, lateccClockThreadCPU, uintptr(noescape(unsafe.Pointer(&cpu))), 0, 0)
	c.elsewhere.Add(cpu.tv_sec*1e9 + cpu.tv_nsec)
	t.tid.Store(0)
	atomic.And(&c.isGo[tid%lateccMostTIDs/32], ^uint32(1<<(tid%32)))
}

func (c *lateccCThreadState) startedByGo(tid int32) bool {
	return atomic.Load(&c.isGo[tid%lateccMostTIDs/32])&(1<<(tid%32)) != 0
}

// callbackStarting runs as a thread of C's enters Go. Its CPU clock takes a system call
// to read, so one callback a millisecond is clocked, and samples stand for the others.
func (t *lateccThread) callbackStarting() {
	if now := lateccNow(); lateccSampling() && lateccSince(t.lastCallback, now) > lateccTicks.LongWait {
		t.lastCallback, t.callbackCPU = now, lateccReadClock(lateccClockThreadCPU)
	}
}

func (t *lateccThread) callbackEnding() {
	if t.callbackCPU != 0 {
		t.bookCallback(lateccReadClock(lateccClockThreadCPU))
		t.callbackCPU = 0
	}
}

// callbackSampled also keeps up with a clocked callback, which may never return.
func (t *lateccThread) callbackSampled(weight int64) {
	if t.callbackCPU != 0 {
		t.bookCallback(t.cpu)
	} else {
		lateccCThreads.elsewhere.Add(weight)
	}
}

func (t *lateccThread) bookCallback(cpu int64) {
	from := t.callbackCPU
	t.callbackCPU = cpu
	lateccCThreads.elsewhere.Add(cpu - from)
}

// lateccCThreadSignalled reports whether a signal was a sample of a thread that is in its own C code.
//
// It is nosplit because it runs on that thread's stack, with no g. It does not touch the recording.
//
//go:nosplit
//go:nowritebarrierrec
func lateccCThreadSignalled(sig uint32, info *siginfo, context unsafe.Pointer) bool {
	timer := (*lateccSignalInfo)(unsafe.Pointer(info))
	if sig != sigPreempt || lateccCThreads == nil || timer.code != lateccSignalFromTimer || timer.value != lateccCThreadMark {
		return false
	}
	c := &sigctxt{info, context}
	if gp := sigFetchG(c); gp != nil && gp.m != nil && !gp.m.isExtraInC {
		return false
	}
	offset := int64(c.sigpc() - firstmoduledata.text)
	if offset != int64(int32(offset)) {
		offset = 0
	}
	ring := &lateccCThreads.ring
	ring[lateccCThreads.turn.Add(1)%uint32(len(ring))].Store(uint64(offset)<<32 | (1 + uint64(timer.overruns)))
	return true
}

// lateccBookCThreads brings the period up to date. It is for the thread that folds.
func lateccBookCThreads() {
	c := lateccCThreads
	if c == nil || !c.seen.Load() {
		return
	}
	add := func(kind lateccSampleKind, offset uint64, cpu int64) {
		lateccWork.makeRoom()
		stack := lateccWork.Stack([]lateccPC{lateccCodeOf(abi.FuncPCABIInternal(_ExternalCode))})
		lateccWork.Row(&lateccKey{Kind: kind, Wait: lateccNoWait, Stack: stack, Size: offset}).AddCPU(cpu, 0)
	}
	for i := range c.ring {
		if c.ring[i].Load() != 0 {
			slot := c.ring[i].Swap(0)
			add(lateccSampleCCode, uint64(int64(slot)>>32), int64(uint32(slot))*lateccCThreadPeriod)
		}
	}

	// In this order a thread that runs or ends meanwhile makes the figure too low, which the next one mends.
	cpu := lateccReadClock(lateccClockProcessCPU)
	for i := range c.recordsUsed.Load() {
		if tid := lateccThreads.all[i].tid.Load(); tid != 0 {
			cpu -= lateccReadClock(lateccThreadClock(tid))
		}
	}
	cpu -= c.elsewhere.Load()
	if cpu > c.booked {
		add(lateccSampleCThreads, 0, cpu-c.booked)
		c.booked = cpu
	}
}

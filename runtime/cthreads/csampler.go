//go:build latecc

package runtime

import (
	"internal/abi"
	"internal/byteorder"
	"internal/stringslite"
	"unsafe"
)

// A lateccCSampler is how the watcher finds the threads that C starts, and gives them timers.
//
// A timer is on its thread's CPU clock, so it never interrupts a blocking call. Still, a
// thread that blocks SIGURG gets none: it may be collecting its signals with sigwait or a
// signalfd, or let them in only during a ppoll, which would then fail.
type lateccCSampler struct {
	threads [512]lateccCThread
	count   int
}

type lateccCThread struct {
	tid   int32
	timer lateccTimer
	// firstCPU is its CPU clock when it was found, and cpu that at the last look.
	firstCPU, cpu int64
	last          lateccThreadStatus
	// openLooks counts the looks in a row that found it running with SIGURG unblocked.
	openLooks int
}

const (
	// lateccCThreadPeriod is the CPU from one sample to the next, in ns: the kernel's usual tick.
	lateccCThreadPeriod = 4_000_000
	// lateccLongerThanExit, in ns, is more CPU than a thread of Go's uses before its first hook or after its last.
	lateccLongerThanExit = 1_000_000
	// lateccOpenLooks earn a thread its timer. One that was seen to block SIGURG needs twice as many.
	lateccOpenLooks = 12
)

// lateccSkipCTracebacks gives SIGURG the handler of a program without cgo. The other first calls the function
// of SetCgoTraceback, which may outlast a sample's interval. Go puts it back if the signal is ignored and then wanted.
func lateccSkipCTracebacks() {
	if iscgo && getsig(sigPreempt) == abi.FuncPCABI0(cgoSigtramp) {
		setsig(sigPreempt, abi.FuncPCABI0(sigtramp))
	}
}

// lateccWatchCThreads runs at each beat.
func lateccWatchCThreads() {
	c := lateccCThreads
	if c == nil {
		return
	}
	lateccSkipCTracebacks()
	// A folder has two links, and this one another for each thread. Most programs with cgo get no further.
	var tasks lateccStat
	lateccSyscall(lateccSysFstatat, lateccAtCwd, lateccCString(lateccTaskFolder), uintptr(noescape(unsafe.Pointer(&tasks))), 0)
	// Go counts a thread before it starts, and also the Ms that it keeps for callbacks.
	if int64(tasks.links)-2 > int64(mcount())-int64(extraMLength.Load()+extraMInUse.Load()) {
		c.findThreads()
	}
	// A thread may end before the next beat, so one that is running gets a few more looks at once.
	for looks := 1; c.lookAtThreads() && looks < 2*lateccOpenLooks; looks++ {
		usleep(200)
	}
	lateccBookCThreads()
}

const lateccTaskFolder = "/proc/self/task\x00"

func (c *lateccCThreadState) findThreads() {
	fd, errno := lateccSyscall(lateccSysOpenat, lateccAtCwd, lateccCString(lateccTaskFolder), _O_CLOEXEC|lateccODirectory, 0)
	if errno != 0 {
		return
	}
	var entries [4096]byte
	for {
		length, errno := lateccSyscall(lateccSysGetdents, fd, uintptr(noescape(unsafe.Pointer(&entries))), uintptr(len(entries)), 0)
		if errno != 0 || length == 0 {
			break
		}
		const lengthAt, nameAt = 16, 19 // in a linux_dirent64
		for rest := entries[:length]; len(rest) > nameAt; rest = rest[byteorder.LEUint16(rest[lengthAt:]):] {
			if tid := int32(lateccLeadingNumber(lateccString(&rest[nameAt], len(rest)-nameAt), 10)); tid != 0 && !c.startedByGo(tid) {
				c.sampler.add(tid)
			}
		}
	}
	closefd(int32(fd))
}

func (s *lateccCSampler) add(tid int32) {
	for i := range s.count {
		if s.threads[i].tid == tid {
			return
		}
	}
	if s.count < len(s.threads) {
		s.threads[s.count] = lateccCThread{tid: tid, firstCPU: lateccReadClock(lateccThreadClock(tid))}
		s.count++
	}
}

// lookAtThreads reports whether another look may soon tell more.
func (c *lateccCThreadState) lookAtThreads() (again bool) {
	// A Go library is a guest in its process, and a handler of C's would take samples for its own.
	sampling := lateccSampling() && !isarchive && !islibrary && c.sampler.count > 0 && getsig(sigPreempt) == abi.FuncPCABI0(sigtramp)
	for s, i := &c.sampler, 0; i < s.count; {
		t := &s.threads[i]
		cpu := lateccReadClock(lateccThreadClock(t.tid))
		if cpu == 0 || cpu < t.cpu || c.startedByGo(t.tid) {
			t.timer.delete()
			s.count--
			*t = s.threads[s.count]
			continue
		}
		if i++; cpu-t.firstCPU >= lateccLongerThanExit {
			c.seen.Store(true)
		}
		if !sampling {
			t.timer.delete()
		}
		if cpu > t.cpu || t.last.running {
			t.look(cpu, sampling)
			again = again || t.last.running && (!c.seen.Load() || sampling && !t.timer.made && !t.last.blocksSamples)
		}
	}
	return again
}

// look starts or ends the thread's timer. In sigwait and ppoll a thread shows another signal
// mask than its own, so the mask counts only if the thread has run on since the last look.
// Even then it may be inside such a call, so one look is not enough.
func (t *lateccCThread) look(cpu int64, sampling bool) {
	const longerThanWaking = 100_000
	status := lateccStatusOfThread(t.tid)
	ranOn := t.cpu != 0 && cpu-t.cpu > longerThanWaking && status.running && status.sleeps == t.last.sleeps
	t.last, t.cpu = status, lateccReadClock(lateccThreadClock(t.tid))
	if status.blocksSamples {
		t.timer.delete()
		t.openLooks = -lateccOpenLooks
	} else if ranOn {
		t.openLooks++
	}
	if sampling && t.openLooks >= lateccOpenLooks && !t.timer.made && t.timer.create(int32(lateccThreadClock(t.tid)), lateccCThreadMark, t.tid) {
		t.timer.start(lateccCThreadPeriod, lateccCThreadPeriod)
	}
}

type lateccThreadStatus struct {
	running, blocksSamples bool
	sleeps                 uint64
}

func lateccStatusOfThread(tid int32) lateccThreadStatus {
	var path lateccBuffer
	path.add("/proc/self/task/")
	path.addNumber(uint64(tid))
	path.add("/status")
	var scratch [4096]byte
	bytes := lateccReadFile(path.text(), scratch[:])
	text := lateccString(unsafe.SliceData(bytes), len(bytes))
	_, state, _ := stringslite.Cut(text, "\nState:\t")
	_, blocked, _ := stringslite.Cut(text, "\nSigBlk:\t")
	_, sleeps, whole := stringslite.Cut(text, "\nvoluntary_ctxt_switches:\t")
	return lateccThreadStatus{
		running:       stringslite.HasPrefix(state, "R"),
		blocksSamples: !whole || lateccLeadingNumber(blocked, 16)&(1<<(sigPreempt-1)) != 0,
		sleeps:        lateccLeadingNumber(sleeps, 10),
	}
}

func lateccLeadingNumber(text string, base int) (n uint64) {
	for i := range len(text) {
		digit := stringslite.IndexByte("0123456789abcdef"[:base], text[i])
		if digit < 0 {
			break
		}
		n = n*uint64(base) + uint64(digit)
	}
	return n
}

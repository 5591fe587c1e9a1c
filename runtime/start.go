//go:build latecc

package runtime

import (
	"internal/runtime/atomic"
	"unsafe"
)

// lateccActiveMode is off until the recording is open.
var lateccActiveMode atomic.Uint32

//go:nosplit
func lateccModeNow() lateccMode { return lateccMode(lateccActiveMode.Load()) }

// lateccSampling reports whether samples and waits are taken, and calls timed.
//
//go:nosplit
func lateccSampling() bool { return lateccModeNow() >= lateccModeAuto }

const lateccNoSegment = "this system does not let a thread set its GS register; build with -toolexec='latecc -portable'"

// lateccInit runs in schedinit, when the environment is known and there is one
// thread and no P.
func lateccInit() {
	lateccFindCells()
	lateccAskedHeapRate = MemProfileRate
	m0.g0.lateccTable, m0.gsignal.lateccTable = lateccSpareTable, lateccSpareTable
	lateccInitSegment()

	settings := lateccReadSettings()
	lateccReadDelays()
	if settings.mode == lateccModeOff {
		return
	}
	if lateccLacksSegment {
		lateccWarn("not recording: ", lateccNoSegment)
		return
	}
	lateccRingBytes = settings.ringBytes
	lateccClockIsMonotonic = settings.monotonicClock || !lateccCounterKeepsTime()
	// The date comes first, as a stamp ends with the clocks at which a thread is likely to lose its core.
	seconds, nanoseconds, _ := time_now()
	start := lateccStampNow()
	if !lateccCreateRecording(&settings, seconds) {
		return
	}

	lateccWatcher.folder.Store(uintptr(unsafe.Pointer(&m0)))
	*(*uintptr)(unsafe.Pointer(&lateccThreads.all)) = uintptr(lateccAnonymous(unsafe.Sizeof(*lateccThreads.all)))
	*(*uintptr)(unsafe.Pointer(&lateccFunctions)) = uintptr(lateccAnonymous(lateccCellCount * unsafe.Sizeof(lateccRef(0))))
	lateccInitCThreads(start)
	lateccOpenKernelFiles()

	header := lateccFile.header
	header.Version, header.Mode, header.ActiveMode = lateccVersion, settings.mode, settings.mode
	header.Start, header.StartUnix = start, seconds*1e9+int64(nanoseconds)
	if lateccClockIsMonotonic {
		header.Clock = lateccClockMonotonic
	}
	lateccDescribeProcess(header)
	lateccDescribeBlocks(header)
	lateccBeat(lateccStampNow())
	lateccWork.begin(0, start)
	lateccWork.agedAt, lateccFollowedSince = start.Monotonic, start.Tick
	lateccWork.budget.Rate, header.Rate = settings.rate, uint64(settings.rate)
	lateccPolicy = lateccWork.budget.Terms(&lateccTicks, 0, numCPUStartup)
	atomic.Store64(&header.Magic, lateccMagic)
	lateccActiveMode.Store(uint32(settings.mode))
	lateccFollowing = lateccSampling()
	header.Costs.SetUp = lateccReadClock(lateccClockProcessCPU) - start.CPU
	if header.Costs.SetUp%1e6 == 0 {
		lateccNoteFault(lateccFaultCoarseCPU)
	}
}

// lateccMainStarted runs on the main goroutine, before any package's init.
func lateccMainStarted() {
	if lateccModeNow() == lateccModeOff {
		return
	}
	systemstack(func() { lateccWork.supply() })
	lateccSkipCTracebacks()
	lateccCalibrate()
	lateccWatcher.folder.Store(0)
	lateccSampleAllocations()
	lateccNoteSwept()
	lateccStartWatcher()
}

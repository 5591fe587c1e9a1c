//go:build latecc

package runtime

import "unsafe"

// lateccStateWhile returns the state of a goroutine that waits. A test sees to it that every reason of Go's is named here.
func lateccStateWhile(gp *g) lateccState {
	wait := lateccWaitOther
	switch gp.waitreason {
	case waitReasonSyncMutexLock, waitReasonSyncRWMutexLock, waitReasonSyncRWMutexRLock:
		wait = lateccWaitLock
	case waitReasonSemacquire:
		switch (*uint32)(lateccPointer(lateccSemaphoreOf(gp))) {
		case &gcsema, &worldsema, &work.startSema, &work.markDoneSema:
			wait = lateccWaitGC
		default:
			wait = lateccWaitLock
		}
	case waitReasonChanSend, waitReasonChanSendNilChan, waitReasonSynctestChanSend:
		wait = lateccWaitSend
	case waitReasonChanReceive, waitReasonChanReceiveNilChan, waitReasonSynctestChanReceive:
		wait = lateccWaitReceive
	case waitReasonSelect, waitReasonSelectNoCases, waitReasonSynctestSelect:
		wait = lateccWaitSelect
	case waitReasonSyncCondWait:
		wait = lateccWaitCond
	case waitReasonSyncWaitGroupWait, waitReasonSynctestWaitGroupWait:
		wait = lateccWaitGroup
	case waitReasonCoroutine:
		wait = lateccWaitCoroutine
	case waitReasonSleep:
		wait = lateccWaitSleep
	case waitReasonIOWait:
		wait = lateccWaitNetwork
	case waitReasonGCAssistWait, waitReasonWaitForGCCycle, waitReasonGCWeakToStrongWait, waitReasonPreempted:
		wait = lateccWaitGC
	case waitReasonZero, waitReasonPanicWait, waitReasonDebugCall, waitReasonSynctestRun, waitReasonSynctestWait:
	case waitReasonGCSweepWait, waitReasonGCScavengeWait, waitReasonGCWorkerIdle, waitReasonForceGCIdle,
		waitReasonFinalizerWait, waitReasonCleanupWait, waitReasonUpdateGOMAXPROCSIdle, waitReasonTraceReaderBlocked:
		return lateccStateIdle
	// These only say that they wait, so that their stacks can be scanned.
	case waitReasonGCAssistMarking, waitReasonGarbageCollection, waitReasonGarbageCollectionScan, waitReasonGCWorkerActive,
		waitReasonGCMarkTermination, waitReasonStoppingTheWorld, waitReasonFlushProcCaches, waitReasonDumpingHeap,
		waitReasonTraceGoroutineStatus, waitReasonTraceProcStatus, waitReasonPageTraceFlush:
		return lateccStateGCWork
	}
	return lateccState(wait)
}

// lateccSemaphoreOf returns the address of the one that gp waits for, or 0. It may run beside gp.
func lateccSemaphoreOf(gp *g) uintptr {
	if s := (*sudog)(lateccPointer(*(*uintptr)(unsafe.Pointer(&gp.waiting)))); s != nil {
		return s.elem.uintptr()
	}
	return 0
}

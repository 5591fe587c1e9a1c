//go:build latecc

#include "funcdata.h"
#include "go_asm.h"
#include "go_tls.h"
#include "textflag.h"

// The slow paths use none of the goroutine's stack, so no chain of nosplit
// functions grows. They move to the system stack at once, much as systemstack
// does. The linker charges an indirect call nothing, which is right for a call
// on another stack.
//
// R13, R15 and the flags are free, and R12 at an exit. The frame starts with spill space for
// the Go function's arguments.
#define REGISTERS 64
#define OLD_SP (REGISTERS+80)
#define OLD_G (OLD_SP+8)
#define BODY (OLD_G+8)
#define FLOATS (BODY+8)
#define FRAME (FLOATS+15*8)

// SWITCH_STACK leaves the old SP in R15 and the g to run as in R13.
#define SWITCH_STACK \
	MOVQ	SP, R15; \
	MOVQ	g_m(R14), R13; \
	CMPQ	R14, m_curg(R13); \
	JNE	onsystem; \
	MOVQ	m_g0(R13), R13; \
	MOVQ	(g_sched+gobuf_sp)(R13), SP; \
switched: \
	SUBQ	$FRAME, SP; \
	MOVQ	R15, OLD_SP(SP); \
	MOVQ	R14, OLD_G(SP)

#define ALREADY_ON_SYSTEM_STACK \
onsystem: \
	MOVQ	R14, R13; \
	JMP	switched

#define EACH_REGISTER(MOVE) \
	MOVE(AX, 0); MOVE(BX, 1); MOVE(CX, 2); MOVE(DI, 3); MOVE(SI, 4); \
	MOVE(R8, 5); MOVE(R9, 6); MOVE(R10, 7); MOVE(R11, 8); MOVE(DX, 9)
#define SAVE(r, n) MOVQ r, (REGISTERS+8*n)(SP)
#define RESTORE(r, n) MOVQ (REGISTERS+8*n)(SP), r

#define EACH_FLOAT(MOVE) \
	MOVE(X0, 0); MOVE(X1, 1); MOVE(X2, 2); MOVE(X3, 3); MOVE(X4, 4); \
	MOVE(X5, 5); MOVE(X6, 6); MOVE(X7, 7); MOVE(X8, 8); MOVE(X9, 9); \
	MOVE(X10, 10); MOVE(X11, 11); MOVE(X12, 12); MOVE(X13, 13); MOVE(X14, 14)
#define SAVE_FLOAT(r, n) MOVSD r, (FLOATS+8*n)(SP)
#define RESTORE_FLOAT(r, n) MOVSD (FLOATS+8*n)(SP), r

#define READ_COUNTER(r) \
	RDTSC; \
	SHLQ	$32, DX; \
	LEAQ	(AX)(DX*1), r

// CALL_GO calls fn as the g in R13, with the old g as its first argument. A
// crash report finds the goroutine's frames through its g.sched, which gets pc and sp.
#define CALL_GO(fn, pc, sp) \
	MOVQ	R14, AX; \
	CMPQ	R13, R14; \
	JEQ	call; \
	MOVQ	pc, DX; \
	MOVQ	DX, (g_sched+gobuf_pc)(R14); \
	LEAQ	sp, DX; \
	MOVQ	DX, (g_sched+gobuf_sp)(R14); \
	MOVQ	R13, R14; \
	get_tls(DX); \
	MOVQ	R14, g(DX); \
call: \
	LEAQ	fn<ABIInternal>(SB), R12; \
	CALL	R12; \
	MOVQ	OLD_G(SP), R14; \
	get_tls(DX); \
	MOVQ	R14, g(DX)

// A short function would otherwise run in the shadow of its probes, and seem to
// take no time. Full mode cannot afford the wait.
#define FENCE_UNLESS_FULL \
	CMPL	runtime·lateccActiveMode(SB), $const_lateccModeFull; \
	JEQ	2(PC); \
	LFENCE

#define SWITCH_BACK \
	EACH_REGISTER(RESTORE); \
	MOVQ	OLD_SP(SP), SP; \
	FENCE_UNLESS_FULL

// READ_CELL takes the cell's offset from the DECL before the branch that ends at R12.
// The branch has two bytes, or six that start with 0F 88. An offset is even.
#define READ_CELL(r) \
	MOVLQSX	-6(R12), r; \
	CMPW	r, $0x880f; \
	JNE	2(PC); \
	MOVLQSX	-10(R12), r

// R12 is the function's body, and 0(SP) is in its caller. below is how far down
// the stack the body starts if it is timed.
#define ENTER(below) \
	EACH_REGISTER(SAVE); \
	MOVQ	R12, BODY(SP); \
	READ_COUNTER(R9); \
	READ_CELL(BX); \
	MOVQ	R12, CX; \
	MOVQ	R15, DI; \
	MOVQ	(R15), SI; \
	MOVQ	BP, R8; \
	MOVL	$below, R10; \
	CALL_GO(runtime·lateccEntered, R12, (R15)); \
	MOVQ	BODY(SP), R12

// RUN_BODY goes on in the function, through a timing frame if the call is timed. The
// jump is indirect since lateccEntered, not the linker, checks that there is room.
#define RUN_BODY(frame, below) \
	LEAQ	-below(SP), R13; \
	CMPQ	R13, g_lateccTimedSP(R14); \
	JEQ	2(PC); \
	JMP	R12; \
	LEAQ	frame<ABIInternal>(SB), R13; \
	JMP	R13

#define LEAVE \
	EACH_REGISTER(SAVE); \
	READ_COUNTER(BX); \
	CALL_GO(runtime·lateccLeft, (R15), 8(R15))

// During a system call g.sched is in use, and the P may be another thread's.
#define UNLESS_IN_SYSCALL \
	CMPQ	g_syscallsp(R14), $0; \
	JEQ	2(PC); \
	JMP	R12

// These two serve functions that have exit probes.
TEXT runtime·lateccEnter<ABIInternal>(SB), NOSPLIT|NOFRAME, $0-0
	UNLESS_IN_SYSCALL
	FENCE_UNLESS_FULL
	SWITCH_STACK
	ENTER(0)
	SWITCH_BACK
	JMP	R12
	ALREADY_ON_SYSTEM_STACK

TEXT runtime·lateccEnterFloat<ABIInternal>(SB), NOSPLIT|NOFRAME, $0-0
	UNLESS_IN_SYSCALL
	FENCE_UNLESS_FULL
	SWITCH_STACK
	EACH_FLOAT(SAVE_FLOAT)
	ENTER(0)
	EACH_FLOAT(RESTORE_FLOAT)
	SWITCH_BACK
	JMP	R12
	ALREADY_ON_SYSTEM_STACK

// A timing frame has spill space for every argument register, a frame pointer and a return address.
#define TIMING_FRAME 88
#define TIMING_FRAME_FLOAT 208

TEXT runtime·lateccWrap<ABIInternal>(SB), NOSPLIT|NOFRAME, $0-0
	UNLESS_IN_SYSCALL
	FENCE_UNLESS_FULL
	SWITCH_STACK
	ENTER(TIMING_FRAME)
	SWITCH_BACK
	RUN_BODY(runtime·lateccTimingFrame, TIMING_FRAME)
	ALREADY_ON_SYSTEM_STACK

TEXT runtime·lateccWrapFloat<ABIInternal>(SB), NOSPLIT|NOFRAME, $0-0
	UNLESS_IN_SYSCALL
	FENCE_UNLESS_FULL
	SWITCH_STACK
	EACH_FLOAT(SAVE_FLOAT)
	ENTER(TIMING_FRAME_FLOAT)
	EACH_FLOAT(RESTORE_FLOAT)
	SWITCH_BACK
	RUN_BODY(runtime·lateccTimingFrameFloat, TIMING_FRAME_FLOAT)
	ALREADY_ON_SYSTEM_STACK

// These are wrappers, so tracebacks, profiles and recover pass over them.
TEXT runtime·lateccTimingFrame<ABIInternal>(SB), NOSPLIT|WRAPPER, $72-0
	NO_LOCAL_POINTERS
	CALL	R12
	RET	runtime·lateccLeave<ABIInternal>(SB)

TEXT runtime·lateccTimingFrameFloat<ABIInternal>(SB), NOSPLIT|WRAPPER, $192-0
	NO_LOCAL_POINTERS
	CALL	R12
	RET	runtime·lateccLeaveFloat<ABIInternal>(SB)

// These are jumped to in place of a RET, and return for the function.
TEXT runtime·lateccLeave<ABIInternal>(SB), NOSPLIT|NOFRAME, $0-0
	FENCE_UNLESS_FULL
	SWITCH_STACK
	LEAVE
	SWITCH_BACK
	RET
	ALREADY_ON_SYSTEM_STACK

TEXT runtime·lateccLeaveFloat<ABIInternal>(SB), NOSPLIT|NOFRAME, $0-0
	FENCE_UNLESS_FULL
	SWITCH_STACK
	EACH_FLOAT(SAVE_FLOAT)
	LEAVE
	EACH_FLOAT(RESTORE_FLOAT)
	SWITCH_BACK
	RET
	ALREADY_ON_SYSTEM_STACK

TEXT runtime·lateccCounter<ABIInternal>(SB), NOSPLIT|NOFRAME, $0-8
	READ_COUNTER(AX)
	RET

TEXT runtime·lateccCounterAfterLoads<ABIInternal>(SB), NOSPLIT|NOFRAME, $0-8
	LFENCE
	READ_COUNTER(AX)
	RET

TEXT runtime·lateccCounterIsInvariant(SB), NOSPLIT, $0-1
	MOVL	$0x80000007, AX
	CPUID
	BTL	$8, DX
	SETCS	ret+0(FP)
	RET

TEXT runtime·lateccReadGS<ABIInternal>(SB), NOSPLIT|NOFRAME, $0-8
	RDGSBASEQ	AX
	RET

TEXT runtime·lateccWriteGS<ABIInternal>(SB), NOSPLIT|NOFRAME, $0-8
	WRGSBASEQ	AX
	RET

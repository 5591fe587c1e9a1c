//go:build latecc

#include "go_asm.h"
#include "go_tls.h"
#include "textflag.h"

// The slow paths use no more of the goroutine's stack than their return
// address, so no chain of nosplit functions grows. They move to the system
// stack at once, much as systemstack does. The linker charges an indirect call
// nothing, which is right for a call on another stack.
//
// R12, R13, R15 and the flags are free. The frame starts with spill space for
// the Go function's arguments.
#define REGISTERS 56
#define OLD_SP (REGISTERS+80)
#define OLD_G (OLD_SP+8)
#define FLOATS (OLD_G+8)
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
// crash report finds the goroutine's frames through its g.sched.
#define CALL_GO(fn) \
	MOVQ	R14, AX; \
	CMPQ	R13, R14; \
	JEQ	call; \
	MOVQ	(R15), DX; \
	MOVQ	DX, (g_sched+gobuf_pc)(R14); \
	LEAQ	8(R15), DX; \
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

#define RETURN \
	EACH_REGISTER(RESTORE); \
	MOVQ	OLD_SP(SP), SP; \
	FENCE_UNLESS_FULL; \
	RET

// R12 is the cell's offset. 0(SP) is in the function's stub and 8(SP) in its caller.
#define ENTER \
	EACH_REGISTER(SAVE); \
	READ_COUNTER(R9); \
	MOVQ	R12, BX; \
	MOVQ	(R15), CX; \
	LEAQ	8(R15), DI; \
	MOVQ	8(R15), SI; \
	MOVQ	BP, R8; \
	CALL_GO(runtime·lateccEntered)

#define LEAVE \
	EACH_REGISTER(SAVE); \
	READ_COUNTER(BX); \
	CALL_GO(runtime·lateccLeft)

// During a system call g.sched is in use, and the P may be another thread's.
#define UNLESS_IN_SYSCALL \
	CMPQ	g_syscallsp(R14), $0; \
	JEQ	2(PC); \
	RET

TEXT runtime·lateccEnter<ABIInternal>(SB), NOSPLIT|NOFRAME, $0-0
	UNLESS_IN_SYSCALL
	FENCE_UNLESS_FULL
	SWITCH_STACK
	ENTER
	RETURN
	ALREADY_ON_SYSTEM_STACK

TEXT runtime·lateccEnterFloat<ABIInternal>(SB), NOSPLIT|NOFRAME, $0-0
	UNLESS_IN_SYSCALL
	FENCE_UNLESS_FULL
	SWITCH_STACK
	EACH_FLOAT(SAVE_FLOAT)
	ENTER
	EACH_FLOAT(RESTORE_FLOAT)
	RETURN
	ALREADY_ON_SYSTEM_STACK

// These are jumped to in place of a RET, and return for the function.
TEXT runtime·lateccLeave<ABIInternal>(SB), NOSPLIT|NOFRAME, $0-0
	FENCE_UNLESS_FULL
	SWITCH_STACK
	LEAVE
	RETURN
	ALREADY_ON_SYSTEM_STACK

TEXT runtime·lateccLeaveFloat<ABIInternal>(SB), NOSPLIT|NOFRAME, $0-0
	FENCE_UNLESS_FULL
	SWITCH_STACK
	EACH_FLOAT(SAVE_FLOAT)
	LEAVE
	EACH_FLOAT(RESTORE_FLOAT)
	RETURN
	ALREADY_ON_SYSTEM_STACK

TEXT runtime·lateccCounter<ABIInternal>(SB), NOSPLIT|NOFRAME, $0-8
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

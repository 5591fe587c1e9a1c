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
	MOVQ	g_m(R14), R9; \
	MOVQ	NOW(R9), R9; \
	MOVQ	R12, BX; \
	MOVQ	(R15), CX; \
	LEAQ	8(R15), DI; \
	MOVQ	8(R15), SI; \
	MOVQ	BP, R8; \
	CALL_GO(runtime·lateccEntered)

#define LEAVE \
	EACH_REGISTER(SAVE); \
	MOVQ	g_m(R14), BX; \
	MOVQ	NOW(BX), BX; \
	CALL_GO(runtime·lateccLeft)

// During a system call g.sched is in use, and the P may be another thread's.
#define UNLESS_IN_SYSCALL \
	CMPQ	g_syscallsp(R14), $0; \
	JEQ	2(PC); \
	RET

// The shortcuts do what lateccEntered and lateccLeft would in their most common
// case, with a third of the instructions. They stay on the goroutine's stack,
// and park the six registers that they use in the m, which is in R13.
#define EACH_BORROWED(MOVE) MOVE(BX, 1); MOVE(CX, 2); MOVE(SI, 4); MOVE(DI, 5)
#define BORROW(r, n) MOVQ r, (m_lateccScratch+8*n)(R13)
#define GIVE_BACK(r, n) MOVQ (m_lateccScratch+8*n)(R13), r

// The counter is read first, so that the loads that follow overlap with it.
// The time stays in the m.
#define NOW (m_lateccScratch+8*6)
#define READ_TIME \
	FENCE_UNLESS_FULL; \
	MOVQ	g_m(R14), R13; \
	BORROW(AX, 0); \
	BORROW(DX, 3); \
	READ_COUNTER(AX); \
	MOVQ	AX, NOW(R13)

#define GIVE_BACK_AFTER_READ \
	GIVE_BACK(AX, 0); \
	GIVE_BACK(DX, 3)

// With the recording's base in R15, FOLLOW turns the Ref in a field into an address.
#define FOLLOW(field, r) \
	MOVL	field, r; \
	LEAQ	(R15)(r*8), r

#define CURRENT_P(r) \
	MOVQ	m_p(R13), r; \
	MOVQ	p_latecc(r), r

// SINCE leaves in r the ticks from then to AX, or 0 if two cores disagree.
#define SINCE(then, r) \
	MOVQ	AX, r; \
	SUBQ	then, r; \
	JCC	2(PC); \
	XORL	r, r

// ENTER_SHORTCUT applies in full mode to a call that comes straight from a timed
// call and has a lateccShortcut. Otherwise it changes nothing and goes on.
#define ENTER_SHORTCUT \
	READ_TIME; \
	LEAQ	8(BP), R15; \
	CMPQ	R15, g_lateccTimedSP(R14); \
	JNE	general; \
	CMPL	runtime·lateccActiveMode(SB), $const_lateccModeFull; \
	JNE	general; \
	EACH_BORROWED(BORROW); \
	MOVQ	runtime·lateccFile(SB), R15; \
	MOVQ	g_lateccRecord(R14), BX; \
	FOLLOW(lateccGoroutine_Top(BX), CX); \
	MOVL	lateccActivation_Caller(CX), AX; \
	MOVQ	8(SP), DX; \
	MOVL	R12, SI; \
	SHRL	$3, SI; \
	ADDL	AX, SI; \
	ADDL	DX, SI; \
	ANDL	$(const_lateccShortcuts-1), SI; \
	SHLL	$5, SI; \
	CURRENT_P(DI); \
	LEAQ	lateccP_shortcuts(DI)(SI*1), SI; \
	SHLQ	$32, AX; \
	ORQ	R12, AX; \
	XORQ	lateccShortcut_key(SI), AX; \
	XORQ	lateccShortcut_returnPC(SI), DX; \
	ORQ	DX, AX; \
	MOVQ	lateccGoroutine_Labels(BX), DX; \
	XORQ	lateccShortcut_labels(SI), DX; \
	ORQ	DX, AX; \
	MOVQ	lateccP_table(DI), DI; \
	MOVL	lateccCell_Countdown(DI)(R12*1), DX; \
	INCL	DX; \
	ORQ	DX, AX; \
	JNE	missed; \
	CMPQ	g_stackguard0(R14), $-1234; /* stackFork */ \
	JEQ	missed; \
	MOVL	lateccActivation_Child(CX), DX; \
	TESTL	DX, DX; \
	JEQ	missed; \
	MOVL	lateccCell_Issued(DI)(R12*1), AX; \
	INCL	AX; \
	SHLQ	$32, AX; \
	MOVQ	AX, (DI)(R12*1); \
	MOVL	DX, R12; \
	LEAQ	(R15)(DX*8), DI; \
	MOVQ	lateccShortcut_call(SI), AX; /* and caller */ \
	MOVQ	AX, lateccActivation_Call(DI); \
	MOVL	AX, AX; \
	MOVL	lateccCall_Tally(R15)(AX*8), AX; \
	INCQ	lateccTally_Count(R15)(AX*8); \
	LEAQ	8(SP), DX; \
	MOVQ	DX, g_lateccTimedSP(R14); \
	MOVQ	(g_stack+stack_hi)(R14), AX; \
	SUBQ	DX, AX; \
	MOVL	AX, lateccActivation_Height(DI); \
	MOVL	$1, lateccActivation_Weight(DI); \
	MOVQ	$0, lateccActivation_Self(DI); \
	MOVL	$0, lateccActivation_Children(DI); \
	INCL	lateccActivation_Children(CX); \
	MOVQ	NOW(R13), AX; \
	SINCE(lateccGoroutine_Mark(BX), DX); \
	ADDQ	DX, lateccActivation_Self(CX); \
	MOVQ	AX, lateccActivation_Start(DI); \
	MOVQ	AX, lateccGoroutine_Mark(BX); \
	MOVL	R12, lateccGoroutine_Top(BX); \
	EACH_BORROWED(GIVE_BACK); \
	GIVE_BACK_AFTER_READ; \
	RET; \
missed: \
	EACH_BORROWED(GIVE_BACK); \
general: \
	GIVE_BACK_AFTER_READ

// LEAVE_SHORTCUT applies to a short call of weight 1 that has not waited, began
// on this P and has a timed caller. Otherwise it changes nothing and goes on.
#define LEAVE_SHORTCUT \
	READ_TIME; \
	CMPB	runtime·lateccClockIsMonotonic(SB), $0; \
	JNE	general; \
	CMPL	runtime·lateccActiveMode(SB), $const_lateccModeFull; \
	JNE	general; \
	EACH_BORROWED(BORROW); \
	MOVQ	runtime·lateccFile(SB), R15; \
	MOVQ	g_lateccRecord(R14), BX; \
	FOLLOW(lateccGoroutine_Top(BX), DI); \
	CMPL	lateccActivation_Parent(DI), $0; \
	JEQ	missed; \
	FOLLOW(lateccActivation_Call(DI), SI); \
	FOLLOW(lateccCall_Tally(SI), R12); \
	CURRENT_P(AX); \
	MOVL	lateccP_ref(AX), AX; \
	XORL	lateccTally_Processor(R12), AX; \
	ORL	lateccActivation_Eventful(DI), AX; \
	MOVL	lateccActivation_Weight(DI), DX; \
	DECL	DX; \
	ORL	DX, AX; \
	JNE	missed; \
	MOVQ	NOW(R13), AX; \
	MOVQ	AX, DX; \
	SUBQ	lateccActivation_Start(DI), DX; \
	CMPQ	DX, lateccTally_MaxTicks(R12); \
	JHI	missed; \
	CMPQ	DX, runtime·lateccTicks(SB); /* slowCall */ \
	JHI	missed; \
	BSRQ	DX, CX; \
	CMPQ	DX, $const_lateccOctaveBuckets; \
	JCS	missed; \
	MOVL	(lateccTally_Octaves-3*4)(R12)(CX*4), R12; \
	TESTL	R12, R12; \
	JEQ	missed; \
	ADDQ	DX, lateccCall_Wall(SI); \
	SUBL	$4, CX; \
	SHRQ	CX, DX; \
	ADDQ	DX, R12; \
	INCQ	(-8*const_lateccOctaveBuckets)(R15)(R12*8); \
	SINCE(lateccGoroutine_Mark(BX), DX); \
	MOVQ	AX, lateccGoroutine_Mark(BX); \
	MOVL	lateccActivation_Parent(DI), CX; \
	MOVL	CX, lateccGoroutine_Top(BX); \
	MOVL	lateccActivation_Height(R15)(CX*8), CX; \
	MOVQ	(g_stack+stack_hi)(R14), AX; \
	SUBQ	CX, AX; \
	MOVQ	AX, g_lateccTimedSP(R14); \
	ADDQ	lateccActivation_Self(DI), DX; \
	ADDQ	DX, lateccCall_Self(SI); \
	MOVL	lateccActivation_Children(DI), DX; \
	ADDQ	DX, lateccCall_Children(SI); \
	INCQ	lateccCall_Timed(SI); \
	INCQ	lateccCall_Weight(SI); \
	EACH_BORROWED(GIVE_BACK); \
	GIVE_BACK_AFTER_READ; \
	RET; \
missed: \
	EACH_BORROWED(GIVE_BACK); \
general: \
	GIVE_BACK_AFTER_READ

TEXT runtime·lateccEnter<ABIInternal>(SB), NOSPLIT|NOFRAME, $0-0
	UNLESS_IN_SYSCALL
	ENTER_SHORTCUT
	SWITCH_STACK
	ENTER
	RETURN
	ALREADY_ON_SYSTEM_STACK

TEXT runtime·lateccEnterFloat<ABIInternal>(SB), NOSPLIT|NOFRAME, $0-0
	UNLESS_IN_SYSCALL
	ENTER_SHORTCUT
	SWITCH_STACK
	EACH_FLOAT(SAVE_FLOAT)
	ENTER
	EACH_FLOAT(RESTORE_FLOAT)
	RETURN
	ALREADY_ON_SYSTEM_STACK

// These are jumped to in place of a RET, and return for the function.
TEXT runtime·lateccLeave<ABIInternal>(SB), NOSPLIT|NOFRAME, $0-0
	LEAVE_SHORTCUT
	SWITCH_STACK
	LEAVE
	RETURN
	ALREADY_ON_SYSTEM_STACK

TEXT runtime·lateccLeaveFloat<ABIInternal>(SB), NOSPLIT|NOFRAME, $0-0
	LEAVE_SHORTCUT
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

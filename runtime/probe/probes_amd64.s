//go:build latecc

#include "funcdata.h"
#include "go_asm.h"
#include "go_tls.h"
#include "textflag.h"

// A timed call begins and ends in QUICK_ENTER and QUICK_LEAVE, which do what calls.go does where
// that is simple: the log's page has room and knows the caller, and the call has not waited.
//
// The other paths use none of the goroutine's stack, so no chain of nosplit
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

// Within secret.Do no register may be left in memory. A signal that came meanwhile found
// g0, so Go must be told to erase the signal stack.
#define SWITCH_BACK \
	EACH_REGISTER(RESTORE); \
	MOVQ	OLD_SP(SP), R15; \
	CMPL	g_secret(R14), $0; \
	JEQ	erased; \
	MOVQ	$FRAME, R13; \
erase: \
	MOVQ	$0, -8(SP)(R13*1); \
	SUBQ	$8, R13; \
	JNE	erase; \
	MOVQ	g_m(R14), R13; \
	MOVL	$1, m_signalSecret(R13); \
erased: \
	MOVQ	R15, SP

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
	READ_CELL(BX); \
	MOVQ	R12, CX; \
	MOVQ	R15, DI; \
	MOVQ	(R15), SI; \
	MOVQ	BP, R8; \
	MOVL	$below, R9; \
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
	CALL_GO(runtime·lateccLeft, (R15), 8(R15))

// The quick paths park registers below SP, where nothing else writes while assembly runs.
#define PARK(r, n) MOVQ r, (-8*n)(SP)
#define LOG(field) (p_latecc+lateccP_log+field)(R15)

// QUICK_STATE leaves the goroutine's record in R13 and its P in R15. It compares state, bar and coarse at once.
#define QUICK_STATE \
	MOVQ	g_lateccRecord(R14), R13; \
	TESTQ	R13, R13; \
	JEQ	slow; \
	CMPQ	lateccGoroutine_state(R13), $const_lateccStateRunning; \
	JNE	slow; \
	MOVQ	g_m(R14), R15; \
	MOVQ	m_p(R15), R15; \
	CMPB	(p_latecc+lateccP_quick)(R15), $0; \
	JEQ	slow

// IN_PAGE turns a position into an offset in the log's page.
#define IN_PAGE(r) \
	SUBQ	LOG(lateccLog_start), r; \
	CMPQ	r, $const_lateccPageSize; \
	JCC	unpark

// ADD_LABELS puts the offset of the goroutine's labels above the one in r.
#define ADD_LABELS(r, scratch) \
	CMPQ	g_labels(R14), $0; \
	JEQ	unlabelled; \
	MOVQ	lateccGoroutine_labelsAt(R13), scratch; \
	IN_PAGE(scratch); \
	SHLL	$16, scratch; \
	ORL	scratch, r; \
unlabelled:

// RAN gives the running time that is not booked yet, unless that is so long that a look may be booking it.
#define RAN(now, r) \
	MOVQ	now, r; \
	SUBQ	lateccGoroutine_since(R13), r; \
	CMPQ	r, runtime·lateccTicks+lateccDurations_ShortSyscall(SB); \
	JCC	unpark

#define EACH_PARKED_AT_ENTRY(MOVE) \
	MOVE(AX, 1); MOVE(BX, 2); MOVE(CX, 3); MOVE(DX, 4); MOVE(SI, 5); MOVE(DI, 6); MOVE(R8, 7); MOVE(R9, 8); MOVE(R10, 9)
#define EACH_PARKED_AT_EXIT(MOVE) MOVE(AX, 1); MOVE(BX, 2); MOVE(CX, 3); MOVE(SI, 4)
#define UNPARK(r, n) MOVQ (-8*n)(SP), r

// QUICK_ENTER goes to timed if it has begun the call. A stack guard of -1234 is stackFork.
// BX is 8 times the cell's index, CX its state, DI the activation, R8 the Entering's offsets, R9 the callers so far.
#define QUICK_ENTER(below) \
	LEAQ	(-below-const_lateccLeafStack)(SP), R13; \
	CMPQ	R13, (g_stack+stack_lo)(R14); \
	JCS	slow; \
	CMPQ	g_stackguard0(R14), $-1234; \
	JEQ	slow; \
	QUICK_STATE; \
	EACH_PARKED_AT_ENTRY(PARK); \
	READ_CELL(BX); \
	MOVQ	(p_latecc+lateccP_table)(R15), R10; \
	ADDQ	BX, R10; \
	SUBQ	runtime·lateccFirstCell(SB), BX; \
	MOVQ	(p_latecc+lateccP_states)(R15), CX; \
	LEAQ	(CX)(BX*2), CX; \
	MOVBLZX	lateccFunctionState_class(CX), AX; \
	LEAQ	runtime·lateccPolicy(SB), DX; \
	MOVL	lateccTerms_Floor(DX)(AX*4), SI; \
	CMPL	lateccFunctionState_credit(CX), SI; \
	JLT	unpark; \
	CMPB	lateccFunctionState_met(CX), $0; \
	JEQ	unpark; \
	CMPL	lateccCell_Countdown(R10), $-1; \
	JNE	unpark; \
	XORL	R8, R8; \
	MOVQ	lateccGoroutine_top(R13), SI; \
	MOVQ	lateccGoroutine_bottom(R13), DI; \
	TESTQ	SI, SI; \
	JNE	nested; \
	CMPB	AX, lateccTerms_Outermost(DX); \
	JCS	unpark; \
	JMP	placed; \
nested: \
	MOVQ	lateccActivation_child(SI), DI; \
	MOVQ	lateccActivation_described(SI), R8; \
	IN_PAGE(R8); \
	CMPL	lateccActivation_depth(SI), $(const_lateccDepthPerDoubling-1); \
	JCS	placed; \
	CMPB	AX, $const_lateccClassExact; \
	JNE	unpark; \
placed: \
	TESTQ	DI, DI; \
	JEQ	unpark; \
	MOVB	AX, lateccActivation_class(DI); \
	ADD_LABELS(R8, AX) \
	MOVQ	LOG(lateccLog_next), AX; \
	ADDQ	$(lateccEntering__size+4*const_lateccNearCallers), AX; \
	CMPQ	AX, LOG(lateccLog_end); \
	JHI	unpark; \
	WALK_CALLERS \
	READ_COUNTER(SI); \
	RAN(SI, AX); \
	BEGIN_CALL(below); \
	EACH_PARKED_AT_ENTRY(UNPARK); \
	JMP	timed; \
unpark: \
	EACH_PARKED_AT_ENTRY(UNPARK); \
slow:

// WALK_CALLERS fills the activation's near, and leaves their number in R9.
#define WALK_CALLERS \
	XORL	R9, R9; \
	MOVQ	(SP), AX; \
	MOVQ	BP, SI; \
walk: \
	LEAQ	runtime·goexit+1(SB), DX; \
	CMPQ	AX, DX; \
	JNE	caller; \
	CMPQ	g_lateccTimedSP(R14), $0; \
	JEQ	walked; \
	JMP	unpark; \
caller: \
	CMPL	R9, $const_lateccNearCallers; \
	JEQ	unpark; \
	CMPQ	AX, runtime·firstmoduledata+moduledata_maxpc(SB); \
	JHI	unpark; \
	SUBQ	runtime·firstmoduledata+moduledata_minpc(SB), AX; \
	JLS	unpark; \
	MOVL	AX, lateccActivation_near(DI)(R9*4); \
	INCL	R9; \
	LEAQ	8(SI), DX; \
	CMPQ	DX, g_lateccTimedSP(R14); \
	JEQ	walked; \
	CMPQ	SI, SP; \
	JLS	unpark; \
	CMPQ	DX, (g_stack+stack_hi)(R14); \
	JCC	unpark; \
	MOVQ	8(SI), AX; \
	MOVQ	(SI), SI; \
	JMP	walk; \
walked:

// BEGIN_CALL has the time in SI, and what the caller ran in AX. One addition refills the cell.
#define BEGIN_CALL(below) \
	INCQ	(R10); \
	INCL	lateccFunctionState_calls(CX); \
	MOVBLZX	lateccActivation_class(DI), DX; \
	LEAQ	runtime·lateccPolicy(SB), R10; \
	MOVL	lateccTerms_Price(R10)(DX*4), DX; \
	SUBL	DX, lateccFunctionState_credit(CX); \
	MOVQ	SI, lateccGoroutine_since(R13); \
	MOVL	$0, lateccGoroutine_switches(R13); \
	MOVQ	SI, lateccActivation_start(DI); \
	SHRL	$3, BX; \
	INCL	BX; \
	MOVL	BX, lateccActivation_function(DI); \
	MOVB	R9, lateccActivation_frames(DI); \
	MOVQ	LOG(lateccLog_next), CX; \
	MOVL	R8, lateccEntering_Parent(CX); \
	MOVL	AX, lateccEntering_Ran(CX); \
	MOVQ	CX, AX; \
	SUBQ	LOG(lateccLog_page), AX; \
	ADDQ	LOG(lateccLog_start), AX; \
	MOVQ	AX, lateccActivation_described(DI); \
	XORL	AX, AX; \
	JMP	copied; \
copy: \
	MOVL	lateccActivation_near(DI)(AX*4), DX; \
	MOVL	DX, lateccEntering__size(CX)(AX*4); \
	INCL	AX; \
copied: \
	CMPL	AX, R9; \
	JCS	copy; \
	TESTL	$1, AX; \
	JEQ	filled; \
	MOVL	$const_lateccNoPC, lateccEntering__size(CX)(AX*4); \
	INCL	AX; \
filled: \
	LEAL	lateccEntering__size(AX*4), AX; \
	ADDQ	AX, LOG(lateccLog_next); \
	SHLL	$16, AX; \
	ORL	$const_lateccEventEnter, AX; \
	MOVL	BX, lateccEntering_Function(CX); \
	MOVL	AX, (CX); \
	LEAQ	-below(SP), AX; \
	MOVQ	(g_stack+stack_hi)(R14), DX; \
	SUBQ	AX, DX; \
	MOVL	DX, lateccActivation_height(DI); \
	MOVQ	DI, lateccGoroutine_top(R13); \
	MOVQ	AX, g_lateccTimedSP(R14)

// QUICK_LEAVE returns for the function if it can end the call. R12 is the time, and CX the activation.
#define QUICK_LEAVE \
	QUICK_STATE; \
	EACH_PARKED_AT_EXIT(PARK); \
	READ_COUNTER(R12); \
	MOVQ	lateccGoroutine_top(R13), CX; \
	CMPB	lateccActivation_waited(CX), $0; \
	JNE	unpark; \
	RAN(R12, BX); \
	MOVQ	R12, SI; \
	SUBQ	lateccActivation_start(CX), SI; \
	CMPQ	SI, $const_lateccMostCredit; \
	JCC	unpark; \
	MOVQ	lateccActivation_described(CX), DX; \
	IN_PAGE(DX); \
	ADD_LABELS(DX, AX) \
	CMPB	lateccActivation_labels(CX), $0; \
	JNE	labelled; \
ending: \
	MOVQ	LOG(lateccLog_next), AX; \
	ADDQ	$lateccReturn__size, AX; \
	CMPQ	AX, LOG(lateccLog_end); \
	JHI	unpark; \
	END_CALL \
	EACH_PARKED_AT_EXIT(UNPARK); \
	RET; \
labelled: \
	HAND_OVER_LABELS \
	JMP	ending; \
unpark: \
	EACH_PARKED_AT_EXIT(UNPARK); \
slow:

// HAND_OVER_LABELS does what lateccLeft does for a call with labels of its own, if the page has
// them and its caller has none. It logs BX as a Ran, and puts the offset of those labels into DX.
#define CALL_LABELS(r) \
	MOVQ	lateccGoroutine_bottom(R13), r; \
	MOVQ	lateccActivation_far(r), r; \
	MOVQ	lateccFar_labels(r), r
#define HAND_OVER_LABELS \
	MOVQ	lateccActivation_parent(CX), AX; \
	TESTQ	AX, AX; \
	JEQ	3(PC); \
	CMPB	lateccActivation_labels(AX), $0; \
	JNE	unpark; \
	CALL_LABELS(AX); \
	MOVQ	lateccCallLabels_described(AX), AX; \
	IN_PAGE(AX); \
	PARK(AX, 5); \
	MOVQ	LOG(lateccLog_next), AX; \
	ADDQ	$(lateccRan__size+lateccReturn__size), AX; \
	CMPQ	AX, LOG(lateccLog_end); \
	JHI	unpark; \
	MOVQ	LOG(lateccLog_next), AX; \
	ADDQ	$lateccRan__size, LOG(lateccLog_next); \
	MOVL	DX, lateccRan_Call(AX); \
	MOVQ	BX, lateccRan_Ticks(AX); \
	MOVL	$(const_lateccEventRan+lateccRan__size*65536), (AX); \
	UNPARK(AX, 5); \
	SHLL	$16, AX; \
	MOVWLZX	DX, DX; \
	ORL	AX, DX; \
	MOVBLZX	lateccActivation_labels(CX), BX; \
	MOVB	$0, lateccActivation_labels(CX); \
	MOVQ	lateccActivation_parent(CX), AX; \
	TESTQ	AX, AX; \
	JEQ	outermost; \
	MOVB	BX, lateccActivation_labels(AX); \
	JMP	handed; \
outermost: \
	CALL_LABELS(AX); \
	MOVB	$0, lateccCallLabels_count(AX); \
	MOVQ	$0, lateccCallLabels_length(AX); \
handed: \
	XORL	BX, BX;

// END_CALL has the Return's end in AX, its offsets in DX, its Wall in SI and its Ran in BX.
#define RETURN(field) (field-lateccReturn__size)(AX)
#define END_CALL \
	MOVQ	AX, LOG(lateccLog_next); \
	MOVQ	R12, lateccGoroutine_since(R13); \
	MOVL	$0, lateccGoroutine_switches(R13); \
	MOVQ	R12, RETURN(lateccReturn_End); \
	MOVL	SI, RETURN(lateccReturn_Wall); \
	MOVL	BX, RETURN(lateccReturn_Ran); \
	MOVL	DX, RETURN(lateccReturn_Call); \
	MOVQ	g_goid(R14), DX; \
	MOVQ	DX, RETURN(lateccReturn_Goroutine); \
	MOVBLZX	lateccActivation_class(CX), DX; \
	SHLL	$8, DX; \
	ORL	$(const_lateccEventCall+lateccReturn__size*65536), DX; \
	MOVL	DX, RETURN(0); \
	MOVL	lateccActivation_function(CX), BX; \
	MOVQ	lateccActivation_parent(CX), CX; \
	MOVQ	CX, lateccGoroutine_top(R13); \
	MOVQ	$0, g_lateccTimedSP(R14); \
	TESTQ	CX, CX; \
	JEQ	earn; \
	MOVL	lateccActivation_height(CX), AX; \
	MOVQ	(g_stack+stack_hi)(R14), DX; \
	SUBQ	AX, DX; \
	MOVQ	DX, g_lateccTimedSP(R14); \
	CMPL	BX, lateccActivation_function(CX); \
	JEQ	earned; \
earn: \
	SHLQ	$4, BX; \
	ADDQ	(p_latecc+lateccP_states)(R15), BX; \
	ADDL	(lateccFunctionState_credit-lateccFunctionState__size)(BX), SI; \
	MOVL	$const_lateccMostCredit, AX; \
	CMPL	SI, AX; \
	CMOVLGT	AX, SI; \
	MOVL	SI, (lateccFunctionState_credit-lateccFunctionState__size)(BX); \
earned:

// During a system call g.sched is in use, and the P may be another thread's.
#define UNLESS_IN_SYSCALL \
	CMPQ	g_syscallsp(R14), $0; \
	JEQ	2(PC); \
	JMP	R12

// These two serve functions that have exit probes.
TEXT runtime·lateccEnter<ABIInternal>(SB), NOSPLIT|NOFRAME, $0-0
	UNLESS_IN_SYSCALL
	QUICK_ENTER(0)
	SWITCH_STACK
	ENTER(0)
	SWITCH_BACK
timed:
	JMP	R12
	ALREADY_ON_SYSTEM_STACK

TEXT runtime·lateccEnterFloat<ABIInternal>(SB), NOSPLIT|NOFRAME, $0-0
	UNLESS_IN_SYSCALL
	QUICK_ENTER(0)
	SWITCH_STACK
	EACH_FLOAT(SAVE_FLOAT)
	ENTER(0)
	EACH_FLOAT(RESTORE_FLOAT)
	SWITCH_BACK
timed:
	JMP	R12
	ALREADY_ON_SYSTEM_STACK

// A timing frame has spill space for every argument register, a frame pointer and a return address.
#define TIMING_FRAME 88
#define TIMING_FRAME_FLOAT 208

TEXT runtime·lateccWrap<ABIInternal>(SB), NOSPLIT|NOFRAME, $0-0
	UNLESS_IN_SYSCALL
	QUICK_ENTER(TIMING_FRAME)
	SWITCH_STACK
	ENTER(TIMING_FRAME)
	SWITCH_BACK
timed:
	RUN_BODY(runtime·lateccTimingFrame, TIMING_FRAME)
	ALREADY_ON_SYSTEM_STACK

TEXT runtime·lateccWrapFloat<ABIInternal>(SB), NOSPLIT|NOFRAME, $0-0
	UNLESS_IN_SYSCALL
	QUICK_ENTER(TIMING_FRAME_FLOAT)
	SWITCH_STACK
	EACH_FLOAT(SAVE_FLOAT)
	ENTER(TIMING_FRAME_FLOAT)
	EACH_FLOAT(RESTORE_FLOAT)
	SWITCH_BACK
timed:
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
	QUICK_LEAVE
	SWITCH_STACK
	LEAVE
	SWITCH_BACK
	RET
	ALREADY_ON_SYSTEM_STACK

TEXT runtime·lateccLeaveFloat<ABIInternal>(SB), NOSPLIT|NOFRAME, $0-0
	QUICK_LEAVE
	SWITCH_STACK
	EACH_FLOAT(SAVE_FLOAT)
	LEAVE
	EACH_FLOAT(RESTORE_FLOAT)
	SWITCH_BACK
	RET
	ALREADY_ON_SYSTEM_STACK

TEXT runtime·lateccReadCounter<ABIInternal>(SB), NOSPLIT|NOFRAME, $0-8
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

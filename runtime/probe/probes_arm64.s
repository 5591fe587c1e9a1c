//go:build latecc

#include "go_asm.h"
#include "textflag.h"

// The slow paths use none of the goroutine's stack, so no chain of nosplit
// functions grows. They move to the system stack at once, much as systemstack
// does. The linker charges an indirect call nothing, which is right for a call
// on another stack.
//
// R19 to R25 and the flags are free. The frame starts with spill space for the
// Go function's arguments. Its last 16 bytes are left alone: the frame above
// keeps a frame pointer below its SP.
#define REGISTERS 80
#define CONTEXT (REGISTERS+16*8)
#define LINKS (CONTEXT+16)
#define OLD_G_AND_SP (LINKS+16)
#define FLOATS (OLD_G_AND_SP+16)
#define FRAME (FLOATS+16*8+16)

// Without the barrier, the read could pass the work that it is to time.
#define READ_COUNTER(r) \
	ISB	$15; \
	MRS	CNTVCT_EL0, r

// SWITCH_STACK leaves the old SP in R21, the old g in R22 and the g to run as in R23.
#define SWITCH_STACK \
	MOVD	RSP, R21; \
	MOVD	g, R22; \
	MOVD	g, R23; \
	MOVD	R21, R24; \
	MOVD	g_m(g), R16; \
	MOVD	m_curg(R16), R17; \
	CMP	g, R17; \
	BNE	onsystem; \
	MOVD	m_g0(R16), R23; \
	MOVD	(g_sched+gobuf_sp)(R23), R24; \
onsystem: \
	SUB	$FRAME, R24; \
	MOVD	R24, RSP

#define EACH_PAIR(MOVE) \
	MOVE(R0, R1, REGISTERS); MOVE(R2, R3, REGISTERS+16); \
	MOVE(R4, R5, REGISTERS+32); MOVE(R6, R7, REGISTERS+48); \
	MOVE(R8, R9, REGISTERS+64); MOVE(R10, R11, REGISTERS+80); \
	MOVE(R12, R13, REGISTERS+96); MOVE(R14, R15, REGISTERS+112); \
	MOVE(R20, R26, CONTEXT); MOVE(R29, R30, LINKS)
#define SAVE(a, b, at) STP (a, b), (at)(RSP)
#define RESTORE(a, b, at) LDP (at)(RSP), (a, b)

#define EACH_FLOAT_PAIR(MOVE) \
	MOVE(F0, F1, 0); MOVE(F2, F3, 16); MOVE(F4, F5, 32); MOVE(F6, F7, 48); \
	MOVE(F8, F9, 64); MOVE(F10, F11, 80); MOVE(F12, F13, 96); MOVE(F14, F15, 112)
#define SAVE_FLOATS(a, b, at) FSTPD (a, b), (FLOATS+at)(RSP)
#define RESTORE_FLOATS(a, b, at) FLDPD (FLOATS+at)(RSP), (a, b)

// TAKE_OVER saves the registers and becomes the g in R23, with the old link
// register in R24. A crash report finds the goroutine's frames through its
// g.sched, which gets the given pc.
#define TAKE_OVER(pc) \
	EACH_PAIR(SAVE); \
	SAVE(R22, R21, OLD_G_AND_SP); \
	MOVD	R30, R24; \
	CMP	R22, R23; \
	BEQ	taken; \
	MOVD	pc, (g_sched+gobuf_pc)(g); \
	MOVD	R21, (g_sched+gobuf_sp)(g); \
	MOVD	R30, (g_sched+gobuf_lr)(g); \
	MOVD	R23, g; \
	BL	runtime·save_g(SB); \
taken:

// CALL_GO calls fn with the old g as its first argument, and becomes that g again.
#define CALL_GO(fn) \
	MOVD	R22, R0; \
	MOVD	$fn<ABIInternal>(SB), R16; \
	BL	(R16); \
	RESTORE(g, R21, OLD_G_AND_SP); \
	BL	runtime·save_g(SB)

// Within secret.Do no register may be left in memory. A signal that came meanwhile found
// g0, so Go must be told to erase the signal stack.
#define SWITCH_BACK \
	EACH_PAIR(RESTORE); \
	MOVW	g_secret(g), R22; \
	CBZ	R22, erased; \
	MOVD	RSP, R22; \
	ADD	$(FRAME-16), R22, R23; \
erase: \
	MOVD.P	ZR, 8(R22); \
	CMP	R22, R23; \
	BNE	erase; \
	MOVD	g_m(g), R22; \
	MOVD	$1, R23; \
	MOVW	R23, m_signalSecret(R22); \
erased: \
	MOVD	R21, RSP

// R19 is the cell's address, R20 where to go on in the function's stub, and the
// link register is in its caller.
#define ENTER \
	TAKE_OVER(R20); \
	MOVD	R19, R1; \
	MOVD	R20, R2; \
	MOVD	R21, R3; \
	MOVD	R24, R4; \
	MOVD	R29, R5; \
	MOVD	ZR, R6; \
	CALL_GO(runtime·lateccEntered)

#define LEAVE \
	TAKE_OVER(R30); \
	CALL_GO(runtime·lateccLeft)

// During a system call g.sched is in use, and the P may be another thread's.
#define UNLESS_IN_SYSCALL \
	MOVD	g_syscallsp(g), R21; \
	CBZ	R21, 2(PC); \
	JMP	(R20)

TEXT runtime·lateccEnter<ABIInternal>(SB), NOSPLIT|NOFRAME, $0-0
	UNLESS_IN_SYSCALL
	SWITCH_STACK
	ENTER
	SWITCH_BACK
	JMP	(R20)

TEXT runtime·lateccEnterFloat<ABIInternal>(SB), NOSPLIT|NOFRAME, $0-0
	UNLESS_IN_SYSCALL
	SWITCH_STACK
	EACH_FLOAT_PAIR(SAVE_FLOATS)
	ENTER
	EACH_FLOAT_PAIR(RESTORE_FLOATS)
	SWITCH_BACK
	JMP	(R20)

// These are jumped to in place of a RET, and return for the function.
TEXT runtime·lateccLeave<ABIInternal>(SB), NOSPLIT|NOFRAME, $0-0
	SWITCH_STACK
	LEAVE
	SWITCH_BACK
	RET

TEXT runtime·lateccLeaveFloat<ABIInternal>(SB), NOSPLIT|NOFRAME, $0-0
	SWITCH_STACK
	EACH_FLOAT_PAIR(SAVE_FLOATS)
	LEAVE
	EACH_FLOAT_PAIR(RESTORE_FLOATS)
	SWITCH_BACK
	RET

TEXT runtime·lateccReadCounter<ABIInternal>(SB), NOSPLIT|NOFRAME, $0-8
	READ_COUNTER(R0)
	RET

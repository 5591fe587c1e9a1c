#include "textflag.h"

#define SPIN \
loop: \
	IMULQ CX, AX \
	DECQ  CX \
	JNZ   loop

// pushes makes a frame with raw bytes, as assembly that was translated from C does.
TEXT ·pushes(SB), NOSPLIT, $0-8
	MOVQ steps+0(FP), CX
	BYTE $0x55                  // push rbp
	LONG $0x78ec8348            // sub rsp, 120
	MOVQ CX, BP
	SPIN
	LONG $0x78c48348            // add rsp, 120
	BYTE $0x5d                  // pop rbp
	RET

// aligns writes SP, at which Go's unwinder gives up.
TEXT ·aligns(SB), 0, $512-8
	MOVQ steps+0(FP), CX
	MOVQ SP, DX
	LEAQ 64(SP), BX
	ANDQ $-64, BX
	MOVQ BX, SP
	SPIN
	MOVQ DX, SP
	RET

TEXT ·borrowsFramePointer(SB), NOSPLIT, $8-8
	MOVQ steps+0(FP), CX
	MOVQ CX, BP
	SPIN
	RET

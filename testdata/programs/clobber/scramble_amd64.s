#include "textflag.h"

// scramble has no frame, so the assembler does not save BP for it.
TEXT ·scramble(SB), NOSPLIT, $0-16
	MOVQ   x+0(FP), BP
	BSWAPQ BP
	MOVQ   BP, ret+8(FP)
	RET

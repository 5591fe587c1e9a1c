#include "textflag.h"

TEXT ·readClock(SB), NOSPLIT, $0-8
	MOVQ n+0(FP), CX

again:
	RDTSC
	DECQ CX
	JNE  again
	RET

#include "textflag.h"

TEXT ·readClock(SB), NOSPLIT, $0-8
	MOVD n+0(FP), R0

again:
	MRS  CNTVCT_EL0, R1
	SUB  $1, R0
	CBNZ R0, again
	RET

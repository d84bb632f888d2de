//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// func prefetch(slots *[burst]*uint64)
TEXT ·prefetch(SB), NOSPLIT, $0-8
	MOVD slots+0(FP), R0
	MOVD $const_burst, R1

next:
	MOVD.P 8(R0), R2
	PRFM   (R2), PLDL1KEEP
	PRFM   40(R2), PLDL1KEEP
	SUB    $1, R1
	CBNZ   R1, next
	RET

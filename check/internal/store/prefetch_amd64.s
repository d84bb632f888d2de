//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// func prefetch(slots *[burst]*uint64)
TEXT ·prefetch(SB), NOSPLIT, $0-8
	MOVQ slots+0(FP), SI
	MOVQ $const_burst, CX

next:
	MOVQ       (SI), AX
	PREFETCHT0 (AX)
	PREFETCHT0 40(AX)
	ADDQ       $8, SI
	DECQ       CX
	JNZ        next
	RET

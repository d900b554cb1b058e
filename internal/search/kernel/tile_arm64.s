//go:build !purego

#include "textflag.h"

// V0-V23 accumulate six rows of sixteen lanes. V24-V27 hold a row of x.

#define START(a, b, c, d) \
	VLD1R.P 4(R2), [a.S4]; \
	VMOV    a.B16, b.B16;  \
	VMOV    a.B16, c.B16;  \
	VMOV    a.B16, d.B16

#define STEP(row, tmp, a, b, c, d) \
	VLD1R.P 4(row), [tmp.S4];     \
	VFMLA   V24.S4, tmp.S4, a.S4; \
	VFMLA   V25.S4, tmp.S4, b.S4; \
	VFMLA   V26.S4, tmp.S4, c.S4; \
	VFMLA   V27.S4, tmp.S4, d.S4

// func tile(dst *[Lanes]float32, w, bias *float32, x *[Lanes]float32, depth, stride int)
TEXT ·tile(SB), NOSPLIT, $0-48
	MOVD dst+0(FP), R0
	MOVD w+8(FP), R5
	MOVD bias+16(FP), R2
	MOVD x+24(FP), R3
	MOVD depth+32(FP), R4
	MOVD stride+40(FP), R12

	// R5-R10 walk the six rows of w. R11 walks the next tile, to fetch it early.
	ADD R12<<2, R5, R6
	ADD R12<<2, R6, R7
	ADD R12<<2, R7, R8
	ADD R12<<2, R8, R9
	ADD R12<<2, R9, R10
	ADD R12<<2, R10, R11

	START(V0, V1, V2, V3)
	START(V4, V5, V6, V7)
	START(V8, V9, V10, V11)
	START(V12, V13, V14, V15)
	START(V16, V17, V18, V19)
	START(V20, V21, V22, V23)

loop:
	VLD1.P 64(R3), [V24.S4, V25.S4, V26.S4, V27.S4]
	PRFM   (R11), PLDL1KEEP
	STEP(R5, V28, V0, V1, V2, V3)
	STEP(R6, V29, V4, V5, V6, V7)
	STEP(R7, V30, V8, V9, V10, V11)
	STEP(R8, V31, V12, V13, V14, V15)
	STEP(R9, V28, V16, V17, V18, V19)
	STEP(R10, V29, V20, V21, V22, V23)
	ADD    $24, R11
	SUBS   $1, R4
	BNE    loop

	VST1.P [V0.S4, V1.S4, V2.S4, V3.S4], 64(R0)
	VST1.P [V4.S4, V5.S4, V6.S4, V7.S4], 64(R0)
	VST1.P [V8.S4, V9.S4, V10.S4, V11.S4], 64(R0)
	VST1.P [V12.S4, V13.S4, V14.S4, V15.S4], 64(R0)
	VST1.P [V16.S4, V17.S4, V18.S4, V19.S4], 64(R0)
	VST1   [V20.S4, V21.S4, V22.S4, V23.S4], (R0)
	RET

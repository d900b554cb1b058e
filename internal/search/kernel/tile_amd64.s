//go:build !purego

#include "textflag.h"

// Y0-Y11 accumulate six rows of sixteen lanes. Y12 and Y13 hold a row of x.

#define START(row, lo, hi) \
	VBROADCASTSS (4*row)(BX), lo; \
	VMOVAPS      lo, hi

#define STEP(weight, tmp, lo, hi) \
	VBROADCASTSS weight, tmp;  \
	VFMADD231PS  Y12, tmp, lo; \
	VFMADD231PS  Y13, tmp, hi

#define STORE(row, lo, hi) \
	VMOVUPS lo, (64*row)(DI); \
	VMOVUPS hi, (64*row+32)(DI)

// func tile(dst *[Lanes]float32, w, bias *float32, x *[Lanes]float32, depth, stride int)
TEXT ·tile(SB), NOSPLIT, $0-48
	MOVQ dst+0(FP), DI
	MOVQ w+8(FP), SI
	MOVQ bias+16(FP), BX
	MOVQ x+24(FP), DX
	MOVQ depth+32(FP), CX
	MOVQ stride+40(FP), R8

	SHLQ $2, R8           // bytes from one row of w to the next
	LEAQ (R8)(R8*2), R9
	LEAQ (SI)(R9*1), R10  // rows 3 to 5
	LEAQ (R10)(R9*1), R11 // the next tile, fetched while this one is computed

	START(0, Y0, Y1)
	START(1, Y2, Y3)
	START(2, Y4, Y5)
	START(3, Y6, Y7)
	START(4, Y8, Y9)
	START(5, Y10, Y11)

	PCALIGN $32

loop:
	VMOVUPS    (DX), Y12
	VMOVUPS    32(DX), Y13
	PREFETCHT0 (R11)
	STEP((SI), Y14, Y0, Y1)
	STEP((SI)(R8*1), Y15, Y2, Y3)
	STEP((SI)(R8*2), Y14, Y4, Y5)
	STEP((R10), Y15, Y6, Y7)
	STEP((R10)(R8*1), Y14, Y8, Y9)
	STEP((R10)(R8*2), Y15, Y10, Y11)
	ADDQ       $64, DX
	ADDQ       $4, SI
	ADDQ       $4, R10
	ADDQ       $24, R11
	DECQ       CX
	JNZ        loop

	STORE(0, Y0, Y1)
	STORE(1, Y2, Y3)
	STORE(2, Y4, Y5)
	STORE(3, Y6, Y7)
	STORE(4, Y8, Y9)
	STORE(5, Y10, Y11)
	VZEROUPPER
	RET

//go:build !purego

#include "go_asm.h"
#include "textflag.h"

#define TERMS \
	VBROADCASTSS ·roundingTerms+0(SB), Y13; \
	VBROADCASTSS ·roundingTerms+4(SB), Y14; \
	VBROADCASTSS ·roundingTerms+8(SB), Y15

// UNIT turns a sum of squares into what one integer stands for, and sets scale to its reciprocal.
#define UNIT(sum, scale) \
	VADDPS  Y15, sum, sum; \
	VSQRTPS sum, sum;      \
	VMULPS  Y13, sum, sum; \
	VDIVPS  sum, Y14, scale

// SQUARES sums the squares from SI to DX in Y0-Y3, each of which takes every fourth 32 bytes.
#define SQUARES \
	VXORPS      Y0, Y0, Y0; \
	VXORPS      Y1, Y1, Y1; \
	VXORPS      Y2, Y2, Y2; \
	VXORPS      Y3, Y3, Y3; \
	MOVQ        SI, AX;     \
squares:                    \
	VMOVUPS     (AX), Y4;   \
	VMOVUPS     32(AX), Y5; \
	VMOVUPS     64(AX), Y6; \
	VMOVUPS     96(AX), Y7; \
	VFMADD231PS Y4, Y4, Y0; \
	VFMADD231PS Y5, Y5, Y1; \
	VFMADD231PS Y6, Y6, Y2; \
	VFMADD231PS Y7, Y7, Y3; \
	ADDQ        $128, AX;   \
	CMPQ        AX, DX;     \
	JB          squares;    \
	VADDPS      Y2, Y0, Y0; \
	VADDPS      Y3, Y1, Y1

// ROUND puts the 128 bytes at SI in Y4-Y7, as integers.
#define ROUND(even, odd) \
	VMULPS    (SI), even, Y4;   \
	VMULPS    32(SI), odd, Y5;  \
	VMULPS    64(SI), even, Y6; \
	VMULPS    96(SI), odd, Y7;  \
	VCVTPS2DQ Y4, Y4;           \
	VCVTPS2DQ Y5, Y5;           \
	VCVTPS2DQ Y6, Y6;           \
	VCVTPS2DQ Y7, Y7

#define EMIT(label) \
	VMOVDQU Y4, (DI);   \
	VMOVDQU Y5, 32(DI); \
	ADDQ    $64, DI;    \
	ADDQ    $128, SI;   \
	CMPQ    SI, DX;     \
	JB      label

// func roundPanel(dst *pairs, units, x *[Lanes]float32, depth int)
TEXT ·roundPanel(SB), NOSPLIT, $0-32
	MOVQ dst+0(FP), DI
	MOVQ units+8(FP), BX
	MOVQ x+16(FP), SI
	MOVQ depth+24(FP), DX
	SHLQ $6, DX
	ADDQ SI, DX
	TERMS
	SQUARES
	UNIT(Y0, Y2)
	UNIT(Y1, Y3)
	VMOVUPS Y0, (BX)
	VMOVUPS Y1, 32(BX)

loop:
	ROUND(Y2, Y3)
	VPSLLD   $16, Y6, Y6
	VPSLLD   $16, Y7, Y7
	VPBLENDW $0xAA, Y6, Y4, Y4
	VPBLENDW $0xAA, Y7, Y5, Y5
	EMIT(loop)
	VZEROUPPER
	RET

// func roundRow(dst *int16, w *float32, depth int) (unit float32)
TEXT ·roundRow(SB), NOSPLIT, $0-28
	MOVQ dst+0(FP), DI
	MOVQ w+8(FP), SI
	MOVQ depth+16(FP), DX
	LEAQ (SI)(DX*4), DX
	TERMS
	SQUARES

	// The total, in every lane.
	VADDPS     Y1, Y0, Y0
	VPERM2F128 $1, Y0, Y0, Y1
	VADDPS     Y1, Y0, Y0
	VHADDPS    Y0, Y0, Y0
	VHADDPS    Y0, Y0, Y0
	UNIT(Y0, Y2)
	VMOVSS     X0, unit+24(FP)

loop:
	ROUND(Y2, Y2)
	VPACKSSDW Y5, Y4, Y4
	VPACKSSDW Y7, Y6, Y5
	VPERMQ    $0xD8, Y4, Y4
	VPERMQ    $0xD8, Y5, Y5
	EMIT(loop)
	VZEROUPPER
	RET

// The tiles get dst in DI, the weights in R8, their units in R9, the bias in BX, x in R10, its
// units in AX, the depth in R12, and what to fetch in R11. SI and DX walk the weights and x.

#define BEGIN \
	MOVQ R8, SI;  \
	MOVQ R10, DX; \
	MOVQ R12, CX

#define ADVANCE(label) \
	ADDQ $64, DX; \
	ADDQ $4, SI;  \
	SUBQ $2, CX;  \
	JNZ  label

#define FINISH(row, offset, sum, units, a, b) \
	VBROADCASTSS (4*row)(R9), a; \
	VBROADCASTSS (4*row)(BX), b; \
	VCVTDQ2PS    sum, sum;       \
	VMULPS       units, sum, sum; \
	VFMADD213PS  b, a, sum;      \
	VMOVUPS      sum, (64*row+offset)(DI)

#define ZERO(a, b, c, d) \
	VPXOR a, a, a; \
	VPXOR b, b, b; \
	VPXOR c, c, c; \
	VPXOR d, d, d

// A VEX instruction also clears the upper half of a Z register.
#define ZERO_SUMS \
	ZERO(Y0, Y1, Y2, Y3); \
	ZERO(Y4, Y5, Y6, Y7); \
	ZERO(Y8, Y9, Y10, Y11)

#define WIDE_STEP(row, sum) VPDPWSSD.BCST (const_rowBytes*row)(SI), Z12, sum
#define WIDE_FINISH(row, sum) FINISH(row, 0, sum, Z12, Z14, Z15)

// func tileAVX512VNNI(dst *[Lanes]float32, w *roundedRows, bias *float32, x *pairs, units *[Lanes]float32, depth int, ahead *float32)
TEXT ·tileAVX512VNNI(SB), NOSPLIT, $0-56
	MOVQ dst+0(FP), DI
	MOVQ w+8(FP), R8
	MOVQ bias+16(FP), BX
	MOVQ x+24(FP), R10
	MOVQ units+32(FP), AX
	MOVQ depth+40(FP), R12
	MOVQ ahead+48(FP), R11
	LEAQ roundedRows_units(R8), R9
	BEGIN
	ZERO_SUMS
	PCALIGN $64

loop:
	VMOVDQU32  (DX), Z12
	PREFETCHT1 (R11)
	ADDQ       $64, R11
	WIDE_STEP(0, Z0)
	WIDE_STEP(1, Z1)
	WIDE_STEP(2, Z2)
	WIDE_STEP(3, Z3)
	WIDE_STEP(4, Z4)
	WIDE_STEP(5, Z5)
	WIDE_STEP(6, Z6)
	WIDE_STEP(7, Z7)
	WIDE_STEP(8, Z8)
	WIDE_STEP(9, Z9)
	WIDE_STEP(10, Z10)
	WIDE_STEP(11, Z11)
	ADVANCE(loop)

	VMOVUPS (AX), Z12
	WIDE_FINISH(0, Z0)
	WIDE_FINISH(1, Z1)
	WIDE_FINISH(2, Z2)
	WIDE_FINISH(3, Z3)
	WIDE_FINISH(4, Z4)
	WIDE_FINISH(5, Z5)
	WIDE_FINISH(6, Z6)
	WIDE_FINISH(7, Z7)
	WIDE_FINISH(8, Z8)
	WIDE_FINISH(9, Z9)
	WIDE_FINISH(10, Z10)
	WIDE_FINISH(11, Z11)
	VZEROUPPER
	RET

// With 256-bit registers a tile is two halves of six rows. Y12 and Y13 hold a row of x, and Y14
// a pair of weights. STEP is given a row's two sums both by name and by number.

#define NARROW_FINISH(row, lo, hi) \
	FINISH(row, 0, lo, (AX), Y14, Y15); \
	FINISH(row, 32, hi, 32(AX), Y14, Y15)

#define NARROW_TILE(STEP) \
	LEAQ       roundedRows_units(R8), R9; \
	MOVQ       $2, R13;                 \
half:                                   \
	BEGIN;                              \
	ZERO_SUMS;                          \
	PCALIGN    $32;                     \
loop:                                   \
	VMOVDQU    (DX), Y12;               \
	VMOVDQU    32(DX), Y13;             \
	PREFETCHT1 (R11);                   \
	ADDQ       $32, R11;                \
	STEP(0, Y0, Y1, 0, 1);              \
	STEP(1, Y2, Y3, 2, 3);              \
	STEP(2, Y4, Y5, 4, 5);              \
	STEP(3, Y6, Y7, 6, 7);              \
	STEP(4, Y8, Y9, 8, 9);              \
	STEP(5, Y10, Y11, 10, 11);          \
	ADVANCE(loop);                      \
	NARROW_FINISH(0, Y0, Y1);           \
	NARROW_FINISH(1, Y2, Y3);           \
	NARROW_FINISH(2, Y4, Y5);           \
	NARROW_FINISH(3, Y6, Y7);           \
	NARROW_FINISH(4, Y8, Y9);           \
	NARROW_FINISH(5, Y10, Y11);         \
	ADDQ       $(6*const_rowBytes), R8; \
	ADDQ       $(6*4), R9;              \
	ADDQ       $(6*4), BX;              \
	ADDQ       $(6*64), DI;             \
	DECQ       R13;                     \
	JNZ        half;                    \
	VZEROUPPER

#define AVX2_STEP(row, lo, hi, loNumber, hiNumber) \
	VPBROADCASTD (const_rowBytes*row)(SI), Y14; \
	VPMADDWD     Y12, Y14, Y15;                 \
	VPMADDWD     Y13, Y14, Y14;                 \
	VPADDD       Y15, lo, lo;                   \
	VPADDD       Y14, hi, hi

// VEX_VPDPWSSD is VPDPWSSD Yx, Y14, Ysum for an x of 8 or more. The assembler has only the
// EVEX encoding, which processors without AVX-512 refuse.
#define VEX_VPDPWSSD(x, sum) \
	BYTE $0xC4; BYTE $(0xC2-((sum>>3)<<7)); BYTE $0x0D; BYTE $0x52; BYTE $(0xC0+((sum&7)<<3)+(x&7))

#define VNNI_STEP(row, lo, hi, loNumber, hiNumber) \
	VPBROADCASTD (const_rowBytes*row)(SI), Y14; \
	VEX_VPDPWSSD(12, loNumber);                 \
	VEX_VPDPWSSD(13, hiNumber)

// func tileAVX2(dst *[Lanes]float32, w *roundedRows, bias *float32, x *pairs, units *[Lanes]float32, depth int, ahead *float32)
TEXT ·tileAVX2(SB), NOSPLIT, $0-56
	MOVQ dst+0(FP), DI
	MOVQ w+8(FP), R8
	MOVQ bias+16(FP), BX
	MOVQ x+24(FP), R10
	MOVQ units+32(FP), AX
	MOVQ depth+40(FP), R12
	MOVQ ahead+48(FP), R11
	NARROW_TILE(AVX2_STEP)
	RET

// func tileAVXVNNI(dst *[Lanes]float32, w *roundedRows, bias *float32, x *pairs, units *[Lanes]float32, depth int, ahead *float32)
TEXT ·tileAVXVNNI(SB), NOSPLIT, $0-56
	MOVQ dst+0(FP), DI
	MOVQ w+8(FP), R8
	MOVQ bias+16(FP), BX
	MOVQ x+24(FP), R10
	MOVQ units+32(FP), AX
	MOVQ depth+40(FP), R12
	MOVQ ahead+48(FP), R11
	NARROW_TILE(VNNI_STEP)
	RET

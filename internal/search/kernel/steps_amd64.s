//go:build !purego

#include "textflag.h"

// A loop over a panel walks DI from SI to DX.

#define ROWS(count) \
	MOVQ count, DX; \
	SHLQ $6, DX;    \
	ADDQ SI, DX;    \
	MOVQ SI, DI

#define NEXT(bytes, label) \
	ADDQ $bytes, DI; \
	CMPQ DI, DX;     \
	JB   label

// func addAVX2(dst, src *[Lanes]float32, rows int)
TEXT ·addAVX2(SB), NOSPLIT, $0-24
	MOVQ dst+0(FP), SI
	MOVQ src+8(FP), AX
	ROWS(rows+16(FP))

loop:
	VMOVUPS (DI), Y0
	VADDPS  (AX), Y0, Y0
	VMOVUPS Y0, (DI)
	ADDQ    $32, AX
	NEXT(32, loop)
	VZEROUPPER
	RET

// func layerNormAVX2(x *[Lanes]float32, scale, shift *float32, rows int, perRow, epsilon float32)
TEXT ·layerNormAVX2(SB), NOSPLIT, $0-40
	MOVQ         x+0(FP), SI
	MOVQ         scale+8(FP), AX
	MOVQ         shift+16(FP), BX
	ROWS(rows+24(FP))
	VBROADCASTSS perRow+32(FP), Y8
	VBROADCASTSS epsilon+36(FP), Y9

	// Y0 and Y1 become the means, and Y2 and Y3 the standard deviations.
	VXORPS Y0, Y0, Y0
	VXORPS Y1, Y1, Y1
	VXORPS Y2, Y2, Y2
	VXORPS Y3, Y3, Y3

mean:
	VADDPS (DI), Y0, Y0
	VADDPS 32(DI), Y1, Y1
	NEXT(64, mean)
	VMULPS Y8, Y0, Y0
	VMULPS Y8, Y1, Y1
	MOVQ   SI, DI

spread:
	VSUBPS      (DI), Y0, Y4
	VSUBPS      32(DI), Y1, Y5
	VFMADD231PS Y4, Y4, Y2
	VFMADD231PS Y5, Y5, Y3
	NEXT(64, spread)
	VFMADD213PS Y9, Y8, Y2
	VFMADD213PS Y9, Y8, Y3
	VSQRTPS     Y2, Y2
	VSQRTPS     Y3, Y3

	// Negative reciprocals, since each value is subtracted from its mean.
	VPCMPEQD  Y4, Y4, Y4
	VCVTDQ2PS Y4, Y4
	VDIVPS    Y2, Y4, Y2
	VDIVPS    Y3, Y4, Y3
	MOVQ      SI, DI

apply:
	VBROADCASTSS (AX), Y6
	VBROADCASTSS (BX), Y7
	VSUBPS       (DI), Y0, Y4
	VSUBPS       32(DI), Y1, Y5
	VMULPS       Y2, Y4, Y4
	VMULPS       Y3, Y5, Y5
	VFMADD213PS  Y7, Y6, Y4
	VFMADD213PS  Y7, Y6, Y5
	VMOVUPS      Y4, (DI)
	VMOVUPS      Y5, 32(DI)
	ADDQ         $4, AX
	ADDQ         $4, BX
	NEXT(64, apply)
	VZEROUPPER
	RET

// TERMS puts nine constants in Y7-Y15.
#define TERMS(at) \
	MOVQ         at, AX;      \
	VBROADCASTSS (AX), Y7;    \
	VBROADCASTSS 4(AX), Y8;   \
	VBROADCASTSS 8(AX), Y9;   \
	VBROADCASTSS 12(AX), Y10; \
	VBROADCASTSS 16(AX), Y11; \
	VBROADCASTSS 20(AX), Y12; \
	VBROADCASTSS 24(AX), Y13; \
	VBROADCASTSS 28(AX), Y14; \
	VBROADCASTSS 32(AX), Y15

// func softmaxAVX2(x *float32, from, to *int32, rows int, terms *[9]float32)
TEXT ·softmaxAVX2(SB), NOSPLIT, $0-40
	MOVQ x+0(FP), SI
	MOVQ from+8(FP), BX
	MOVQ to+16(FP), CX
	ROWS(rows+24(FP))
	TERMS(terms+32(FP))

	VMOVAPS  Y7, Y0     // the greatest value
	VPXOR    Y1, Y1, Y1 // the row
	VMOVDQU  (BX), Y2
	VMOVDQU  (CX), Y3
	VPCMPEQD Y6, Y6, Y6

mask:
	VPCMPGTD  Y1, Y2, Y4
	VPCMPGTD  Y1, Y3, Y5
	VPANDN    Y5, Y4, Y4
	VBLENDVPS Y4, (DI), Y7, Y4
	VMOVUPS   Y4, (DI)
	VMAXPS    Y4, Y0, Y0
	VPSUBD    Y6, Y1, Y1
	NEXT(64, mask)
	VXORPS    Y1, Y1, Y1 // the sum
	MOVQ      SI, DI

exp:
	VMOVUPS      (DI), Y2
	VSUBPS       Y0, Y2, Y2
	VCMPPS       $1, Y8, Y2, Y6 // below the floor
	VMAXPS       Y2, Y8, Y2
	VMULPS       Y9, Y2, Y3
	VCVTPS2DQ    Y3, Y3
	VCVTDQ2PS    Y3, Y4
	VFNMADD231PS Y10, Y4, Y2
	VMOVAPS      Y11, Y4
	VFMADD213PS  Y12, Y2, Y4
	VFMADD213PS  Y13, Y2, Y4
	VFMADD213PS  Y14, Y2, Y4
	VFMADD213PS  Y15, Y2, Y4
	VFMADD213PS  Y15, Y2, Y4
	VPSLLD       $23, Y3, Y3
	VPADDD       Y3, Y4, Y4
	VANDNPS      Y4, Y6, Y4
	VMOVUPS      Y4, (DI)
	VADDPS       Y4, Y1, Y1
	NEXT(64, exp)
	VDIVPS       Y1, Y15, Y1
	MOVQ         SI, DI

share:
	VMULPS  (DI), Y1, Y2
	VMOVUPS Y2, (DI)
	NEXT(64, share)
	VZEROUPPER
	RET

// GELU(x) is max(x, 0) - |x|·(1-Φ(|x|)).
//
// func geluAVX2(x *[Lanes]float32, rows int, terms *[9]float32)
TEXT ·geluAVX2(SB), NOSPLIT, $0-24
	MOVQ     x+0(FP), SI
	ROWS(rows+8(FP))
	TERMS(terms+16(FP))
	VXORPS   Y5, Y5, Y5
	VPCMPEQD Y6, Y6, Y6
	VPSRLD   $1, Y6, Y6 // all but the sign

loop:
	VANDPS       (DI), Y6, Y0
	VMINPS       Y15, Y0, Y0
	VMOVAPS      Y7, Y1
	VFMADD213PS  Y8, Y0, Y1
	VFMADD213PS  Y9, Y0, Y1
	VFMADD213PS  Y10, Y0, Y1
	VFMADD213PS  Y11, Y0, Y1
	VFMADD213PS  Y12, Y0, Y1
	VFMADD213PS  Y13, Y0, Y1
	VMULPS       Y1, Y1, Y1
	VMULPS       Y1, Y1, Y1
	VMULPS       Y1, Y1, Y1
	VMULPS       Y1, Y1, Y1
	VDIVPS       Y1, Y0, Y0
	VMAXPS       (DI), Y5, Y2 // in this order, a NaN stays one
	VFNMADD231PS Y14, Y0, Y2
	VMOVUPS      Y2, (DI)
	NEXT(32, loop)
	VZEROUPPER
	RET

// func widenAVX2(dst *float32, src *int16, rows int, unit float32)
TEXT ·widenAVX2(SB), NOSPLIT, $0-28
	MOVQ         dst+0(FP), SI
	MOVQ         src+8(FP), AX
	ROWS(rows+16(FP))
	VBROADCASTSS unit+24(FP), Y1

loop:
	VPMOVSXWD (AX), Y0
	VCVTDQ2PS Y0, Y0
	VMULPS    Y1, Y0, Y0
	VMOVUPS   Y0, (DI)
	ADDQ      $16, AX
	NEXT(32, loop)
	VZEROUPPER
	RET

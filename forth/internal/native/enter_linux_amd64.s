#include "go_asm.h"
#include "funcdata.h"
#include "textflag.h"

// func enter(c *Compiler, b *block, stub, target uintptr) (why, site uint64)
TEXT ·enter(SB), NOSPLIT, $48-48
	NO_LOCAL_POINTERS
	MOVQ b+8(FP), R15
	MOVQ stub+16(FP), CX
	MOVQ target+24(FP), AX
	CALL CX
	TESTB $const_served, AL
	JZ   done
	MOVQ c+0(FP), CX
	MOVQ CX, 0(SP)
	MOVQ AX, 8(SP)
	MOVQ DX, 16(SP)
	CALL ·serve(SB)
	MOVQ 24(SP), CX
	TESTQ CX, CX
	JZ   stopped
	MOVQ b+8(FP), R15
	JMP  CX

stopped:
	MOVQ 32(SP), AX
	MOVQ 40(SP), DX

done:
	MOVQ AX, why+32(FP)
	MOVQ DX, site+40(FP)
	RET

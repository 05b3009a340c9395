package native

import (
	"math"
	"math/bits"
	"unsafe"

	"github.com/r8forth/r8forth/forth/internal/ir"
	"github.com/r8forth/r8forth/forth/internal/x86"
)

var (
	arithmetic = [...]x86.Op{
		ir.Add: x86.Add, ir.Sub: x86.Sub, ir.Mul: x86.Imul,
		ir.And: x86.And, ir.AndImm: x86.And, ir.Or: x86.Or, ir.OrImm: x86.Or, ir.Xor: x86.Xor, ir.XorImm: x86.Xor,
		ir.FAdd: x86.AddFloat, ir.FSub: x86.SubFloat, ir.FMul: x86.MulFloat, ir.FDiv: x86.DivFloat,
	}
	oneOperand = [...]x86.Unary{
		ir.Shl: x86.Shl, ir.Shr: x86.Shr, ir.ShrImm: x86.Shr, ir.Sar: x86.Sar, ir.SarImm: x86.Sar,
		ir.MulHigh: x86.ImulWide, ir.UMulHigh: x86.MulWide,
	}
)

func (e *emitter) integer(in *ir.Instr, d, a, b x86.Operand) {
	w := workplace(d, rax)
	switch in.Op {
	case ir.Const:
		switch {
		case d.IsMemory() && x86.Fits32(in.Imm):
			e.Imm(x86.Load, d, int32(in.Imm))
			return
		case d.IsXMM():
			w = e.constant(in.Imm)
		default:
			e.Const(w, in.Imm)
		}
	case ir.Move:
		w = a
	case ir.AddImm:
		e.scale(w, a, 0, in.Imm)
	case ir.Scale:
		e.scale(w, a, uint8(in.B), in.Imm)
	case ir.AddScaled:
		e.Op(x86.Lea, w, e.inRegister(a, rax).Indexed(e.inRegister(b, rcx), uint8(in.Imm), 0))
	case ir.Add, ir.Mul, ir.And, ir.Or, ir.Xor:
		if b == w {
			a, b = b, a
		}
		if in.Op == ir.Add && a != w && a.IsGeneral() && b.IsGeneral() {
			e.Op(x86.Lea, w, a.Indexed(b, 0, 0))
		} else {
			w = e.combine(arithmetic[in.Op], w, a, b, rax)
		}
	case ir.Sub:
		w = e.combine(x86.Sub, w, a, b, rax)
	case ir.SubFrom:
		e.move(w, a)
		e.Unary(x86.Neg, w)
		e.scale(w, w, 0, in.Imm)
	case ir.MulImm:
		e.multiply(w, a, in.Imm)
	case ir.AndImm, ir.OrImm, ir.XorImm:
		if in.Op == ir.AndImm && in.Imm == math.MaxUint32 {
			e.Op(x86.Load32, w, a)
			break
		}
		e.move(w, a)
		e.immediate(arithmetic[in.Op], w, in.Imm)
	case ir.ShrImm, ir.SarImm:
		e.move(w, a)
		e.Shift(oneOperand[in.Op], w, uint8(in.Imm))
	case ir.Shl, ir.Shr, ir.Sar:
		e.shift(oneOperand[in.Op], w, a, b)
	case ir.Min, ir.Max:
		if b == w {
			a, b = b, a
		}
		worse := x86.Greater
		if in.Op == ir.Max {
			worse = x86.Less
		}
		e.Op(x86.MoveIf(worse), e.combine(x86.Cmp, w, a, b, rax), b)
	case ir.MulHigh, ir.UMulHigh:
		e.move(rax, a)
		e.Unary(oneOperand[in.Op], b)
		w = rdx
	case ir.Div, ir.Mod:
		w = e.divide(in.Op, a, b)
	case ir.DivImm, ir.ModImm:
		w = e.divideByConstant(in.Op, a, in.Imm)
	case ir.UDivWide:
		e.move(rcx, e.places[in.Aux])
		e.move(rdx, b)
		e.Op(x86.Cmp, rdx, rcx)
		e.JumpIf(x86.Below.Not(), e.fault())
		e.move(rax, a)
		e.Unary(x86.Div, rcx)
		e.move(e.places[in.Imm], rdx)
		w = rax
	case ir.Set, ir.SetImm:
		w = e.flag(in, w, a)
	}
	e.move(d, w)
}

// constant returns a place that holds n: in the block while there is room, or else rax.
func (e *emitter) constant(n int64) x86.Operand {
	i, known := e.pooled[n]
	if !known {
		if i = len(e.pooled); i == len(e.block.constants) {
			e.Const(rax, n)
			return rax
		}
		e.pooled[n], e.block.constants[i] = i, n
	}
	return field(unsafe.Offsetof(block{}.constants), ir.Reg(i))
}

// combine computes a op b in w, or in spare if w is b, and returns which.
func (e *emitter) combine(op x86.Op, w, a, b, spare x86.Operand) x86.Operand {
	if w == b && w != a {
		w = spare
	}
	e.move(w, a)
	e.Op(op, w, b)
	return w
}

// scale computes w = a<<shift + n.
func (e *emitter) scale(w, a x86.Operand, shift uint8, n int64) {
	if a.IsGeneral() && a != w && shift <= 3 && x86.Fits32(n) {
		e.Op(x86.Lea, w, a.Scaled(shift, int32(n)))
		return
	}
	if e.move(w, a); shift != 0 {
		e.Shift(x86.Shl, w, shift)
	}
	if n != 0 {
		e.immediate(x86.Add, w, n)
	}
}

// multiply computes w = a*n, using rcx for a large n.
func (e *emitter) multiply(w, a x86.Operand, n int64) {
	switch {
	case a.IsGeneral() && (n == 3 || n == 5 || n == 9):
		e.Op(x86.Lea, w, a.Indexed(a, uint8(bits.TrailingZeros64(uint64(n-1))), 0))
	case x86.Fits32(n):
		e.MulImm(w, a, int32(n))
	default:
		e.Const(rcx, n)
		e.combine(x86.Imul, w, a, rcx, w)
	}
}

// shift goes by all of b, where the processor would take it modulo 64.
func (e *emitter) shift(op x86.Unary, w, a, b x86.Operand) {
	e.move(rcx, b)
	e.move(w, a)
	back := e.NewLabel()
	e.Imm(x86.Cmp, rcx, 63)
	e.JumpIf(x86.Above, e.rarely(func() {
		e.Const(rcx, 63)
		e.Shift(op, w, 1)
		e.Jump(back)
	}))
	e.Place(back)
	e.Unary(op, w)
}

func (e *emitter) divide(op ir.Op, a, b x86.Operand) x86.Operand {
	e.move(rcx, b)
	e.move(rax, a)
	fault, back := e.fault(), e.NewLabel()
	e.Op(x86.Lea, rdx, rcx.At(1))
	e.Imm(x86.Cmp, rdx, 2)
	e.JumpIf(x86.Below, e.rarely(func() { // the divisor is -1 or 0
		e.Op(x86.Test, rcx, rcx)
		e.JumpIf(x86.Equal, fault)
		e.Imm(x86.Cmp, rax, 1) // which overflows only for the smallest integer
		e.JumpIf(x86.Overflow, fault)
		e.Jump(back)
	}))
	e.Place(back)
	e.SignExtend()
	e.Unary(x86.Idiv, rcx)

	// That rounded toward zero. Where there is a remainder whose sign is not the
	// divisor's, the quotient is one too high.
	mask, result := rcx, rax
	if op == ir.Mod {
		mask, result = rax, rdx
		e.move(mask, rcx)
	}
	e.Op(x86.Xor, mask, rdx)
	if e.Shift(x86.Sar, mask, 63); op == ir.Mod {
		e.Op(x86.And, mask, rcx)
	}
	e.Op(x86.Test, rdx, rdx)
	e.Op(x86.MoveIf(x86.Equal), mask, rdx)
	e.Op(x86.Add, result, mask)
	return result
}

// divideByConstant multiplies by the reciprocal. Inverting a negative dividend
// before, and its quotient after, makes that round down.
func (e *emitter) divideByConstant(op ir.Op, a x86.Operand, divisor int64) x86.Operand {
	shift := bits.Len64(uint64(divisor-1)) - 1
	reciprocal, _ := bits.Div64(1<<shift, 0, uint64(divisor))
	e.move(rcx, a)
	e.Shift(x86.Sar, rcx, 63)
	e.combine(x86.Xor, rdx, a, rcx, rdx)
	e.Const(rax, int64(reciprocal+1))
	e.Unary(x86.MulWide, rdx)
	e.Shift(x86.Shr, rdx, uint8(shift))
	e.Op(x86.Xor, rdx, rcx)
	if op == ir.DivImm {
		return rdx
	}
	e.multiply(rdx, rdx, divisor)
	return e.combine(x86.Sub, rax, a, rdx, rax)
}

// flag computes a Set or SetImm, in w if it can, and returns where.
func (e *emitter) flag(in *ir.Instr, w, a x86.Operand) x86.Operand {
	cond, immediate := ir.Cond(in.Aux), in.Op == ir.SetImm
	switch {
	case cond == ir.Less && immediate && in.Imm == 0:
		e.move(w, a)
		e.Shift(x86.Sar, w, 63)
	case cond == ir.Below:
		e.compare(in, cond, immediate)
		e.Op(x86.SubBorrow, w, w)
	default:
		e.Op(x86.Xor32, rax, rax)
		e.SetIf(e.compare(in, cond, immediate), rax)
		e.Unary(x86.Neg, rax)
		return rax
	}
	return w
}

// compare sets the flags, and returns those that mean cond. It keeps rax.
func (e *emitter) compare(in *ir.Instr, cond ir.Cond, immediate bool) x86.Cond {
	a, b := e.places[in.A], e.places[in.B]
	op, holds := x86.Cmp, x86.Equal
	switch cond &^ 1 {
	case ir.Less:
		holds = x86.Less
	case ir.Below:
		holds = x86.Below
	case ir.Disjoint:
		op = x86.Test
	case ir.FLess: // reversed, so that it is false of a NaN
		op, holds, a, b = x86.CmpFloat, x86.Above, e.inRegister(b, xmmScratch), a
	case ir.FAtMost:
		op, holds, a, b = x86.CmpFloat, x86.Below.Not(), e.inRegister(b, xmmScratch), a
	case ir.FEqual:
		e.move(xmmScratch, a)
		e.MaskEqual(xmmScratch, b)
		e.move(rcx, xmmScratch)
		op, holds, a, b = x86.Test, x86.Equal.Not(), rcx, rcx
	}
	if immediate {
		e.immediate(op, a, in.Imm)
	} else {
		e.Op(op, e.inRegister(a, rcx), b)
	}
	return holds ^ x86.Cond(cond&1)
}

func (e *emitter) float(in *ir.Instr, d, a, b x86.Operand) {
	w := workplace(d, xmmScratch)
	switch in.Op {
	case ir.FSqrt:
		e.move(w, a)
		e.Op(x86.SqrtFloat, w, w)
	case ir.FNeg:
		w = e.changeSign(x86.XorFloat, x86.Xor, math.MinInt64, d, a)
	case ir.FAbs:
		w = e.changeSign(x86.AndFloat, x86.And, math.MaxInt64, d, a)
	case ir.IntToFloat:
		e.Op(x86.XorFloat, w, w) // or the conversion would wait for w's old value
		e.Op(x86.Convert, w, a)
	case ir.FloatToInt:
		w = workplace(d, rax)
		e.Op(x86.Truncate, w, a)
	default:
		w = e.combine(arithmetic[in.Op], w, a, b, xmmScratch)
	}
	e.move(d, w)
}

// changeSign applies a mask to a float: as an integer, if it is bound for memory anyway.
func (e *emitter) changeSign(floatOp, integerOp x86.Op, mask int64, d, a x86.Operand) x86.Operand {
	e.Const(rcx, mask)
	if d.IsMemory() {
		return e.combine(integerOp, rax, a, rcx, rax)
	}
	e.move(xmmScratch, rcx)
	return e.combine(floatOp, d, a, xmmScratch, d)
}

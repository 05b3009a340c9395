package lower

import (
	"math"
	"math/bits"

	"github.com/r8forth/r8forth/forth/internal/ir"
)

// pushResult pushes v, cut to the width of a cell.
func (l *Lowerer) pushResult(v value) {
	switch {
	case !l.Narrow:
	case v.kind == known:
		v.n = int64(int16(v.n))
	default:
		v = l.apply(ir.Wrap16, l.reg(v), 0)
	}
	l.push(ir.Data, v)
}

// apply emits an operation on a register and a number.
func (l *Lowerer) apply(op ir.Op, a ir.Reg, n int64) value {
	return l.compute(ir.Instr{Op: op, A: a, Imm: n}, false, a)
}

// combine emits an operation on two values.
func (l *Lowerer) combine(op ir.Op, a, b value) value {
	in := ir.Instr{Op: op, A: l.reg(a), B: l.reg(b)}
	return l.compute(in, false, in.A, in.B)
}

func (v value) plus(n int64) value {
	v.n += n
	return v
}

// bare returns v without its offset.
func (v value) bare() value { return v.plus(-v.n) }

// constantLast orders the operands of a commutative operation.
func constantLast(a, b value) (value, value) {
	if a.kind == known {
		return b, a
	}
	return a, b
}

func isPowerOfTwo(v value) bool { return v.kind == known && v.n > 0 && v.n&(v.n-1) == 0 }

func log2(v value) value { return constant(int64(bits.TrailingZeros64(uint64(v.n)))) }

func (l *Lowerer) add(a, b value) value {
	if a, b = constantLast(a, b); b.kind == known {
		return a.plus(b.n)
	}
	if a.shift > b.shift {
		a, b = b, a
	}
	if b.shift == 0 || b.shift > 3 {
		return l.combine(ir.Add, a.bare(), b.bare()).plus(a.n + b.n)
	}
	in := ir.Instr{Op: ir.AddScaled, A: l.reg(a.bare()), B: b.reg, Imm: int64(b.shift)}
	return l.compute(in, false, in.A, in.B).plus(a.n + b.n)
}

func (l *Lowerer) subtract(a, b value) value {
	switch {
	case b.kind == known:
		return a.plus(-b.n)
	case a.kind == known:
		return l.apply(ir.SubFrom, l.reg(b.bare()), a.n-b.n)
	}
	return l.combine(ir.Sub, a.bare(), b.bare()).plus(a.n - b.n)
}

func (l *Lowerer) multiply(a, b value) value {
	switch a, b = constantLast(a, b); {
	case a.kind == known:
		return constant(a.n * b.n)
	case isPowerOfTwo(b):
		return l.shiftLeft(a, log2(b))
	case b.kind == known:
		return l.apply(ir.MulImm, a.reg, b.n<<a.shift).plus(a.n * b.n)
	}
	return l.combine(ir.Mul, a, b)
}

func (l *Lowerer) shiftLeft(a, b value) value {
	switch {
	case b.kind != known:
		return l.combine(ir.Shl, a, b)
	case a.kind == known || uint64(b.n) >= 64-uint64(a.shift):
		return constant(a.n << uint64(b.n))
	}
	a.shift, a.n = a.shift+uint8(b.n), a.n<<b.n
	return a
}

func (l *Lowerer) shiftRight(a, b value) value {
	if l.Narrow && a.kind == known {
		a.n &= math.MaxUint16
	} else if l.Narrow {
		a = register(l.copyOf(a, false))
		l.emit(ir.Instr{Op: ir.AndImm, D: a.reg, A: a.reg, Imm: math.MaxUint16})
	}
	switch {
	case b.kind != known:
		return l.combine(ir.Shr, a, b)
	case a.kind == known || uint64(b.n) >= 64:
		return constant(int64(uint64(a.n) >> uint64(b.n)))
	}
	return l.apply(ir.ShrImm, l.reg(a), b.n)
}

func (l *Lowerer) shiftSigned(a, b value) value {
	switch {
	case b.kind != known:
		return l.combine(ir.Sar, a, b)
	case a.kind == known:
		return constant(a.n >> uint64(b.n))
	}
	return l.apply(ir.SarImm, l.reg(a), int64(min(uint64(b.n), 63)))
}

// bitwise lowers And, Or or Xor, each of which is followed by its Imm form.
func (l *Lowerer) bitwise(op ir.Op, fold func(a, b int64) int64, a, b value) value {
	switch a, b = constantLast(a, b); {
	case a.kind == known:
		return constant(fold(a.n, b.n))
	case b.kind != known:
		return l.combine(op, a, b)
	}
	r := l.reg(a)
	if in := l.maker(r); op == ir.Xor && b.n == -1 && in != nil && (in.Op == ir.Set || in.Op == ir.SetImm) && l.uses(r) == 0 {
		in.Aux = int32(ir.Cond(in.Aux).Not())
		return register(r)
	}
	return l.apply(op+1, r, b.n)
}

func (l *Lowerer) and(a, b value) value {
	return l.bitwise(ir.And, func(a, b int64) int64 { return a & b }, a, b)
}

func (l *Lowerer) or(a, b value) value {
	return l.bitwise(ir.Or, func(a, b int64) int64 { return a | b }, a, b)
}

func (l *Lowerer) xor(a, b value) value {
	return l.bitwise(ir.Xor, func(a, b int64) int64 { return a ^ b }, a, b)
}

func (l *Lowerer) divide(a, b value) value {
	switch {
	case isPowerOfTwo(b):
		return l.shiftSigned(a, log2(b))
	case b.kind != known || b.n <= 0:
		return l.combine(ir.Div, a, b)
	case a.kind == known:
		return constant(ir.FloorDiv(a.n, b.n))
	}
	return l.apply(ir.DivImm, l.reg(a), b.n)
}

func (l *Lowerer) modulo(a, b value) value {
	switch {
	case isPowerOfTwo(b):
		return l.and(a, b.plus(-1))
	case b.kind != known || b.n <= 0:
		return l.combine(ir.Mod, a, b)
	case a.kind == known:
		return constant(a.n - ir.FloorDiv(a.n, b.n)*b.n)
	}
	return l.apply(ir.ModImm, l.reg(a), b.n)
}

func (l *Lowerer) divideWide() {
	l.need(ir.Data, 3)
	divisor := l.pop(ir.Data)
	low, high := l.pop2(ir.Data)
	in := ir.Instr{Op: ir.UDivWide, A: l.reg(low), B: l.reg(high), Aux: int32(l.reg(divisor))}
	remainder := l.newTemp(false)
	in.Imm = int64(remainder)
	quotient := l.compute(in, false, in.A, in.B)
	l.push(ir.Data, register(remainder))
	l.push(ir.Data, quotient)
}

// compare lowers Equal, Less or Below.
func (l *Lowerer) compare(cond ir.Cond, a, b value) value {
	if a.kind == known && b.kind == known {
		if cond.Holds(a.n, b.n) {
			return constant(-1)
		}
		return constant(0)
	}
	if cond == ir.Equal {
		a, b = constantLast(a, b)
	} else if a.kind == known && cond.Holds(a.n, a.n+1) {
		cond, a, b = cond.Not(), b, a.plus(1) // n < x is x >= n+1
	}
	var in ir.Instr
	switch {
	case cond == ir.Equal && b == constant(0):
		in = l.zeroTest(a)
	case b.kind == known:
		in = ir.Instr{Op: ir.SetImm, A: l.reg(a), Imm: b.n, Aux: int32(cond)}
	default:
		in = ir.Instr{Op: ir.Set, A: l.reg(a), B: l.reg(b), Aux: int32(cond)}
	}
	return l.compute(in, false, in.A, in.B)
}

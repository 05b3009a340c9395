package lower

import (
	"math"

	"github.com/r8forth/r8forth/forth/internal/ir"
)

// access returns the instruction that reaches an address. A cell at a constant,
// valid address needs no check, and takes the operation direct.
func (l *Lowerer) access(op, direct ir.Op, address value) ir.Instr {
	if address.kind == known {
		if (op == ir.Load64 || op == ir.Store64) && address.n >= ir.LowestAddress && address.n <= int64(l.Memory-8) {
			return ir.Instr{Op: direct, Imm: address.n}
		}
		address = register(l.reg(address))
	}
	return ir.Instr{Op: op, A: address.reg, B: ir.Reg(address.shift), Imm: address.n}
}

func load(op ir.Op, to ir.Reg) primitive {
	return primitive{lower: func(l *Lowerer) {
		in := l.access(op, ir.LoadAt, l.pop(ir.Data))
		if l.takeBackSum(&in) {
			l.push(to, l.compute(in, to == ir.Floats, in.A, in.B))
		} else {
			l.push(to, l.compute(in, to == ir.Floats, in.A))
		}
	}}
}

// takeBackSum has a load do the addition that has just made its address, if nothing else needs that.
func (l *Lowerer) takeBackSum(in *ir.Instr) bool {
	if in.Op != ir.Load8 && in.Op != ir.Load64 || in.B != 0 || uint64(in.Imm+math.MaxInt32/2) > math.MaxInt32 {
		return false
	}
	sum := l.maker(in.A)
	if sum == nil || sum.Op != ir.Add && sum.Op != ir.AddScaled || l.uses(in.A) > 0 {
		return false
	}
	op := ir.Load64Sum
	if in.Op == ir.Load8 {
		op = ir.Load8Sum
	}
	*in = ir.Instr{Op: op, A: sum.A, B: sum.B, Aux: int32(sum.Imm), Imm: in.Imm}
	l.dropLast()
	return true
}

var storesOfNumbers = [...]ir.Op{ir.Store8: ir.Store8Imm, ir.Store64: ir.Store64Imm, ir.StoreAt: ir.StoreAtImm}

func store(op ir.Op, from ir.Reg) primitive {
	return primitive{lower: func(l *Lowerer) {
		address := l.pop(ir.Data)
		x := l.pop(from)
		switch {
		case x.isSmall() && (op == ir.Store8 || op == ir.Store64):
			in := l.access(op, ir.StoreAt, address)
			in.Op, in.Aux = storesOfNumbers[in.Op], int32(x.n)
			l.emit(in)
		case op == ir.Store64 && l.isIncrement(x, address):
			l.dropLast()
			l.emit(ir.Instr{Op: ir.AddAt, Aux: int32(x.n), Imm: address.n})
		default:
			r := l.operand(from, x)
			in := l.access(op, ir.StoreAt, address)
			in.D = r
			l.emit(in)
		}
	}}
}

// isIncrement reports whether x is a small number more than what has just been fetched from the address.
func (l *Lowerer) isIncrement(x, address value) bool {
	if x.kind != linear || x.shift != 0 || !constant(x.n).isSmall() || address.kind != known {
		return false
	}
	fetch := l.maker(x.reg)
	return fetch != nil && fetch.Op == ir.LoadAt && fetch.Imm == address.n && l.uses(x.reg) == 0
}

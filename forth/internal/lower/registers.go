package lower

import (
	"math/bits"
	"slices"

	"github.com/r8forth/r8forth/forth/internal/ir"
)

const (
	scratch    ir.Reg = ir.FirstFloat - 1 // never allocated: for moves that need a way station
	spareTemps        = 8                 // of each class; more than any one step takes
	maxFloats         = 200               // pushed but not stored, so that a byte can count them
	nearCells         = 16                // the deepest that one step reaches into the data stack
)

// A tempSet has a bit for each temporary: integers first, then floats.
type tempSet [2]uint64

func (t *tempSet) add(r ir.Reg) {
	if r.IsTemp() {
		t[(r-ir.FirstTemp)/64] |= 1 << ((r - ir.FirstTemp) % 64)
	}
}

// take adds and returns the lowest temporary of a class that is not in the set.
func (t *tempSet) take(float bool) ir.Reg {
	r := ir.FirstTemp + ir.Reg(bits.TrailingZeros64(^t[0]))
	if float {
		r = ir.FirstFloat + ir.Reg(bits.TrailingZeros64(^t[1]))
	}
	t.add(r)
	return r
}

// lacks reports whether fewer than n temporaries of either class are left.
func (t tempSet) lacks(n int) bool {
	return bits.OnesCount64(t[0])+n > int(scratch-ir.FirstTemp) || bits.OnesCount64(t[1])+n > ir.Window-ir.FirstFloat
}

func (s *state) temps() (set tempSet) {
	for k := range s.stacks {
		for _, v := range s.stacks[k].items {
			set.add(v.reg) // which is 0 unless it is linear
		}
	}
	return set
}

func (l *Lowerer) busyTemps() tempSet {
	set := l.temps()
	for _, r := range l.held {
		set.add(r)
	}
	return set
}

// crowded reports whether the next step might not fit the window or the margins.
func (l *Lowerer) crowded() bool {
	data, returns, locals, floats := &l.stacks[ir.Data], &l.stacks[ir.Returns], &l.stacks[ir.Locals], &l.stacks[ir.Floats]
	items := len(data.items) + len(returns.items) + len(locals.items) + len(floats.items)
	if items <= 2*spareTemps && data.bottom+returns.bottom+locals.bottom+floats.bottom >= 4*nearCells-ir.Top {
		return false // as nearly always
	}
	return data.height() > ir.MaxSlide-4 || data.height() < 4*nearCells-ir.Top || floats.height() > maxFloats ||
		items > ir.Margin/2 || min(returns.bottom, locals.bottom, floats.bottom) < -ir.Margin/2 || l.temps().lacks(spareTemps)
}

func (l *Lowerer) newTemp(float bool) ir.Reg {
	busy := l.busyTemps()
	r := busy.take(float)
	l.held = append(l.held, r)
	return r
}

// compute emits an instruction and returns its result. The result takes the
// place of a spent operand if it can, which suits loops and two-address machines.
func (l *Lowerer) compute(in ir.Instr, float bool, spent ...ir.Reg) value {
	if i := slices.IndexFunc(spent, func(r ir.Reg) bool { return r.IsTemp() && r.IsFloat() == float && l.uses(r) == 0 }); i >= 0 {
		in.D = spent[i]
	} else {
		in.D = l.newTemp(float)
	}
	l.emit(in)
	return register(in.D)
}

// assign emits what it takes to put v, which is not stored, in r.
func (l *Lowerer) assign(r ir.Reg, v value) {
	switch {
	case v.kind == known:
		l.emit(ir.Instr{Op: ir.Const, D: r, Imm: v.n})
	case v.isRegister():
		l.emit(ir.Instr{Op: ir.Move, D: r, A: v.reg})
	case r.IsFloat():
		l.assign(scratch, v)
		l.assign(r, register(scratch))
	case v.shift == 0:
		l.emit(ir.Instr{Op: ir.AddImm, D: r, A: v.reg, Imm: v.n})
	default:
		l.emit(ir.Instr{Op: ir.Scale, D: r, A: v.reg, B: ir.Reg(v.shift), Imm: v.n})
	}
}

// reg returns a register that holds v. Copies of v on the stacks share the work.
func (l *Lowerer) reg(v value) ir.Reg {
	switch {
	case v.isRegister():
		return v.reg
	case v.kind == known:
		return l.copyOf(v, false)
	}
	others := -1 // v itself is held
	for _, r := range l.held {
		if r == v.reg {
			others++
		}
	}
	l.each(func(_ ir.Reg, _ int, item *value) {
		if item.reads(v.reg) && *item != v {
			others++
		}
	})
	r := v.reg
	if others > 0 || !r.IsTemp() {
		r = l.newTemp(false)
	}
	l.assign(r, v)
	l.each(func(_ ir.Reg, _ int, item *value) {
		if *item == v {
			*item = register(r)
		}
	})
	return r
}

func (l *Lowerer) copyOf(v value, float bool) ir.Reg {
	r := l.newTemp(float)
	l.assign(r, v)
	return r
}

func (l *Lowerer) floatReg(v value) ir.Reg {
	if v.kind == known {
		return l.copyOf(v, true)
	}
	return v.reg
}

// inClass returns v, bit for bit, as a value that may be pushed on stack k.
func (l *Lowerer) inClass(k ir.Reg, v value) value {
	if float := k == ir.Floats; v.kind == linear && v.reg.IsFloat() != float {
		return register(l.copyOf(v, float))
	}
	return v
}

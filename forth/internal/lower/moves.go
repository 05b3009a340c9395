package lower

import (
	"slices"

	"github.com/r8forth/r8forth/forth/internal/ir"
)

// A move puts the item at a position of a stack in a register.
type move struct {
	to       ir.Reg
	from     value
	stack    ir.Reg
	position int
}

// flush brings the real stacks up to date.
func (l *Lowerer) flush() {
	var depths [ir.Stacks]int
	for k := range l.stacks {
		depths[k] = l.stacks[k].checked + l.stacks[k].height()
	}
	if slide := int8(l.spill()); slide != 0 {
		l.emit(ir.Instr{Op: ir.Adjust, B: ir.Data, Imm: int64(slide)})
	}
	for k := range l.stacks {
		l.stacks[k].checked = max(depths[k], 0)
	}
}

// spill is flush, except that it leaves moving the top of the data stack to the
// next instruction: it returns the slide. That instruction's operands are kept.
func (l *Lowerer) spill(keep ...*ir.Reg) ir.Reg {
	data := &l.stacks[ir.Data]
	moves := l.moves[:0]
	for i := range data.items {
		home := untouched(ir.Data, data.bottom+i)
		if v := &data.items[i]; *v != home && !l.redirect(v, home.reg, keep) {
			moves = append(moves, move{to: home.reg, from: *v})
		}
	}
	l.each(func(k ir.Reg, position int, v *value) {
		if k != ir.Data && v.kind != stored {
			l.poke(k, position, *v)
		}
	})
	for k := ir.Data + 1; k < ir.Stacks; k++ {
		if height := l.stacks[k].height(); height != 0 {
			l.emit(ir.Instr{Op: ir.Adjust, B: k, Imm: int64(height)})
		}
	}
	l.moveAll(moves, keep)
	slide := data.height()
	l.forget()
	return ir.Reg(slide)
}

// poke stores a value at a position of a stack other than the data stack.
func (l *Lowerer) poke(k ir.Reg, position int, v value) {
	in := ir.Instr{Op: ir.Poke, D: v.reg, B: k, Imm: int64(position)}
	if v.isSmall() {
		in.Op, in.Aux = ir.PokeImm, int32(v.n)
	} else if !v.isRegister() {
		in.D = scratch
		l.assign(scratch, v)
	}
	l.emit(in)
}

// redirect saves a move if it can, by having the instruction that made the
// item v put it straight in r.
func (l *Lowerer) redirect(v *value, r ir.Reg, keep []*ir.Reg) bool {
	if !v.isRegister() || v.reg.IsFloat() != r.IsFloat() {
		return false
	}
	in := l.maker(v.reg)
	if in == nil || l.uses(v.reg) != 1 || l.uses(r) != 0 ||
		slices.ContainsFunc(keep, func(kept *ir.Reg) bool { return *kept == r || *kept == v.reg }) {
		return false
	}
	in.D, *v = r, register(r)
	return true
}

// moveAll makes the moves as if all at once. Afterwards each kept register
// names a place that holds what it held before.
func (l *Lowerer) moveAll(moves []move, keep []*ir.Reg) {
	l.moves = moves
	for _, m := range moves {
		l.held = append(l.held, m.to)
	}
	for _, kept := range keep {
		if !slices.ContainsFunc(moves, func(m move) bool { return m.to == *kept }) {
			continue
		}
		i := slices.IndexFunc(moves, func(m move) bool { return m.from == register(*kept) && m.to.IsFloat() == kept.IsFloat() })
		if i < 0 {
			i, moves = len(moves), append(moves, move{to: l.newTemp(kept.IsFloat()), from: register(*kept)})
		}
		*kept = moves[i].to
	}
	for len(moves) > 0 {
		i := slices.IndexFunc(moves, func(m move) bool {
			return !slices.ContainsFunc(moves, func(other move) bool { return other.to != m.to && other.from.reads(m.to) })
		})
		if i < 0 {
			l.breakCycle(moves)
			continue
		}
		if m := moves[i]; m.from.kind == stored {
			l.emit(ir.Instr{Op: ir.Peek, D: m.to, B: m.stack, Imm: int64(m.position)})
		} else {
			l.assign(m.to, m.from)
		}
		moves = slices.Delete(moves, i, i+1)
	}
}

// breakCycle frees the target of the first move, by copying what it holds.
func (l *Lowerer) breakCycle(moves []move) {
	busy := l.busyTemps()
	blocked := moves[0].to
	aside := busy.take(blocked.IsFloat())
	l.assign(aside, register(blocked))
	for i := range moves {
		if moves[i].from.reads(blocked) {
			moves[i].from.reg = aside
		}
	}
}

package lower

import (
	"github.com/r8forth/r8forth/forth/internal/code"
	"github.com/r8forth/r8forth/forth/internal/ir"
)

func (l *Lowerer) call() {
	switch callee := l.inliner.frames[l.step.callee].Body; {
	case callee.Host == nil:
		l.trying = l.trying || callee.Builtin && callee.Name == "(try)"
		l.transfer(ir.Instr{Op: ir.Call, B: l.spill()})
	case callee.Arity == code.Arity{} || !l.inliner.optimise:
		l.emit(ir.Instr{Op: ir.Host, B: l.spill()})
	default:
		l.assist(callee.Arity)
	}
}

func (l *Lowerer) execute() {
	l.guessToken()
	in := ir.Instr{Op: ir.Execute, A: l.reg(l.pop(ir.Data))}
	in.B = l.spill(&in.A)
	l.transfer(in)
}

func (l *Lowerer) transfer(in ir.Instr) {
	if l.step.tail {
		in.Aux, l.dead = ir.Tail, true
	}
	l.emit(in)
}

// assist hands a Go function its arguments in the unused cells above the stacks,
// so that all other values stay where they are.
func (l *Lowerer) assist(arity code.Arity) {
	l.need(ir.Data, arity.In)
	l.need(ir.Floats, arity.FloatsIn)
	cells, floats := l.handOver(ir.Data, arity.In), l.handOver(ir.Floats, arity.FloatsIn)
	in := ir.Instr{Op: ir.Assist, B: ir.Reg(cells + arity.In), A: ir.Reg(floats + arity.FloatsIn)}
	l.each(func(_ ir.Reg, _ int, v *value) {
		if v.kind == linear && v.reg.IsTemp() {
			in.Imm |= ir.KeepBit(v.reg)
		}
	})
	l.emit(in)
	l.held = l.held[:0]
	for i := range arity.Out {
		l.push(ir.Data, register(l.copyOf(untouched(ir.Data, cells+i), false)))
	}
	for i := range arity.FloatsOut {
		r := l.newTemp(true)
		l.emit(ir.Instr{Op: ir.Peek, D: r, B: ir.Floats, Imm: int64(floats + i)})
		l.push(ir.Floats, register(r))
	}
}

// handOver pops items into unused cells, and returns the position of the first.
func (l *Lowerer) handOver(k ir.Reg, count int) int {
	first := max(l.stacks[k].height()-count, 0)
	for position := first + count - 1; position >= first; position-- {
		if v := l.pop(k); k == ir.Data {
			l.assign(untouched(k, position).reg, v)
		} else {
			l.poke(k, position, v)
		}
	}
	return first
}

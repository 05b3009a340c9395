package lower

import "github.com/r8forth/r8forth/forth/internal/ir"

func (l *Lowerer) emitJump(in ir.Instr, t *label) {
	l.jumps, t.jumpedTo = append(l.jumps, jump{len(l.unit.Code), t}), true
	l.emit(in)
}

func (l *Lowerer) dropLast() {
	last := len(l.unit.Code) - 1
	l.unit.Code, l.unit.Notes = l.unit.Code[:last], l.unit.Notes[:last]
}

func (l *Lowerer) jump(t *label) {
	if !l.meet(t) {
		l.flush()
	}
	l.emitJump(ir.Instr{Op: ir.Jump}, t)
	l.dead = true
}

func (l *Lowerer) jumpIfZero(t *label) {
	flag := l.pop(ir.Data)
	if flag.kind == known {
		if flag.n == 0 {
			l.jump(t)
		}
		return
	}
	test := l.zeroTest(flag)
	keep := []*ir.Reg{&test.A}
	if test.Op == ir.Set {
		keep = append(keep, &test.B)
	}
	if !l.mayAnchor(t) && (l.meet(t, keep...) || l.isExact()) {
		l.emitJump(jumpOn(test), t)
		return
	}
	// Only the path that jumps pays for the flush.
	test.Aux = int32(ir.Cond(test.Aux).Not())
	l.aside.set(&l.state)
	skip := len(l.unit.Code)
	l.emit(jumpOn(test))
	l.jump(t)
	l.set(&l.aside)
	l.dead, l.unit.Code[skip].Aux = false, int32(len(l.unit.Code)-skip)
	l.settle()
}

// zeroTest returns a Set or SetImm, not yet emitted, that holds if v is zero. It
// takes back the comparison or mask that has just made v, if nothing else needs it.
func (l *Lowerer) zeroTest(v value) ir.Instr {
	r := l.reg(v)
	test := ir.Instr{Op: ir.SetImm, A: r, Aux: int32(ir.Equal)}
	in := l.maker(r)
	if in == nil || l.uses(r) > 0 {
		return test
	}
	switch in.Op {
	case ir.Set, ir.SetImm:
		test = *in
		test.Aux = int32(ir.Cond(in.Aux).Not())
	case ir.And:
		test = ir.Instr{Op: ir.Set, A: in.A, B: in.B, Aux: int32(ir.Disjoint)}
	case ir.AndImm:
		test = ir.Instr{Op: ir.SetImm, A: in.A, Imm: in.Imm, Aux: int32(ir.Disjoint)}
	default:
		return test
	}
	l.dropLast()
	l.held = append(l.held, test.A, test.B)
	return test
}

func jumpOn(test ir.Instr) ir.Instr {
	op := ir.JumpIf
	if test.Op == ir.SetImm {
		op = ir.JumpIfImm
	}
	return ir.Instr{Op: op + ir.Op(test.Aux), A: test.A, B: test.B, Imm: test.Imm}
}

func (l *Lowerer) loop(t *label) {
	if l.Narrow {
		l.push(ir.Data, constant(1))
		l.plusLoop(t)
		return
	}
	l.prepareLoop(t, 0)
	if limit := *l.item(ir.Returns, 1); limit.kind != known && !limit.isRegister() && !t.plain && t.varying[ir.Returns]&loopLimit == 0 {
		t.varying[ir.Returns] |= loopLimit
		l.replanned = true
	}
	if !l.meet(t) {
		l.emitJump(ir.Instr{Op: ir.LoopInPlace, B: l.spill()}, t)
		return
	}
	index, limit := l.item(ir.Returns, 0).reg, l.item(ir.Returns, 1)
	if limit.kind == known {
		l.emitJump(ir.Instr{Op: ir.LoopImm, D: index, Imm: limit.n}, t)
	} else {
		l.emitJump(ir.Instr{Op: ir.Loop, D: index, A: limit.reg}, t)
	}
}

// prepareLoop checks that there is a loop to end, unless the instruction will.
// That must not slide upward, since leaving a loop burns no fuel to answer for it.
func (l *Lowerer) prepareLoop(t *label, operands int) {
	if returns := &l.stacks[ir.Returns]; !t.plain && (returns.height() < 2 || returns.checked < 0 && l.summary().Wild) {
		l.need(ir.Returns, 2)
	} else if t.plain && l.stacks[ir.Data].height() > operands {
		l.flush()
	}
}

func (l *Lowerer) plusLoop(t *label) {
	l.need(ir.Data, 1)
	l.prepareLoop(t, 1)
	step := l.pop(ir.Data)
	in, keep := ir.Instr{Op: ir.PlusLoopImm, Imm: step.n}, []*ir.Reg(nil)
	if !step.isSmall() || t.plain {
		in = ir.Instr{Op: ir.PlusLoop, A: l.reg(step)}
		keep = append(keep, &in.A)
	}
	if l.meet(t, keep...) {
		in.D, in.B = l.item(ir.Returns, 0).reg, l.item(ir.Returns, 1).reg
	} else {
		in.Op = ir.PlusLoopInPlace
		in.B = l.spill(keep...)
		if l.Narrow {
			in.Imm = 48
		}
	}
	l.emitJump(in, t)
}

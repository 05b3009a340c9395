package native

import (
	"slices"

	"github.com/r8forth/r8forth/forth/internal/ir"
	"github.com/r8forth/r8forth/forth/internal/x86"
)

const maxArm = 3 // instructions

// choose emits an if, or if and else, with no jump, if each arm only does a
// little arithmetic on the same register: it computes both and keeps one. A
// jump on data is guessed wrongly so often that this is far cheaper.
func (e *emitter) choose(jump *ir.Instr) bool {
	code, start, end := e.unit.Code, e.pc+1, e.pc+int(jump.Aux)
	if end <= start || end > start+maxArm+1 || !x86.Fits32(jump.Imm) {
		return false
	}
	first, second := code[start:end], code[end:end]
	inner := e.arrivals[start:end]
	if last := code[end-1]; last.Op == ir.Jump && last.Aux > 1 && last.Aux <= maxArm+1 && e.arrivals[end] == 1 {
		first, second = code[start:end-1], code[end:end-1+int(last.Aux)]
		inner = slices.Concat(inner, e.arrivals[end+1:end+len(second)])
	}
	if len(first) == 0 || !isArm(first, first[0].D) || !isArm(second, first[0].D) || slices.Max(inner) > 0 {
		return false
	}
	d := first[0].D
	e.arm(first, d, rax)
	e.arm(second, d, rdx)
	op, cond := jump.Op.Branch()
	e.Op(x86.MoveIf(e.compare(jump, cond, op == ir.JumpIfImm)), rax, rdx)
	e.move(e.places[d], rax)
	e.pc = end + len(second) - 1
	return true
}

// isArm reports whether code only changes d, cannot fault, and needs no scratch register but rcx.
func isArm(code []ir.Instr, d ir.Reg) bool {
	return len(code) <= maxArm && !slices.ContainsFunc(code, func(in ir.Instr) bool {
		return in.D != d || in.Op > ir.Max || in.Op == ir.AddScaled || in.Op == ir.Sub && in.B == d ||
			in.Op == ir.Shl || in.Op == ir.Shr || in.Op == ir.Sar
	})
}

// arm leaves in w what code would leave in d.
func (e *emitter) arm(code []ir.Instr, d ir.Reg, w x86.Operand) {
	home := e.places[d]
	for i := range code {
		e.integer(&code[i], w, e.places[code[i].A], e.places[code[i].B])
		e.places[d] = w
	}
	e.move(w, e.places[d])
	e.places[d] = home
}

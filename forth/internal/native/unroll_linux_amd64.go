package native

import (
	"slices"

	"github.com/r8forth/r8forth/forth/internal/ir"
	"github.com/r8forth/r8forth/forth/internal/x86"
)

const maxUnrolled = 12 // instructions

// unroll emits an extra copy of a short loop's body after its Tick, which runs
// on into the usual copy. Two turns then share one tick and one jump back.
func (e *emitter) unroll() {
	head, code := e.pc, e.unit.Code
	end := head + 1
	for end < len(code) && end <= head+maxUnrolled && (code[end].Op < ir.Call || code[end].Op.Jumps()) && !e.jumpsTo(end, head) {
		end++
	}
	if end == len(code) || !e.jumpsTo(end, head) || code[end].Op == ir.Jump {
		return
	}
	usual := slices.Clone(e.targets[head+1 : end+1])
	for pc := head + 1; pc <= end; pc++ {
		e.targets[pc] = e.NewLabel()
	}
	for e.pc = head + 1; e.pc <= end; e.pc++ {
		e.Place(e.targets[e.pc])
		e.leaving = e.pc == end
		e.emit(&code[e.pc])
	}
	copy(e.targets[head+1:], usual)
	e.pc, e.leaving = head, false
}

func (e *emitter) jumpsTo(pc, target int) bool {
	in := &e.unit.Code[pc]
	return in.Op.Jumps() && pc+int(in.Aux) == target
}

// branch emits the jump of the present instruction, which is taken if c holds.
func (e *emitter) branch(c x86.Cond) {
	if e.leaving {
		e.JumpIf(c.Not(), e.targets[e.pc+1])
	} else {
		e.JumpIf(c, e.targets[e.pc+int(e.unit.Code[e.pc].Aux)])
	}
}

package forth

import (
	"fmt"
	"slices"
	"strings"
)

// A report shows at most this many calls, and as many enclosing files.
const maxTrail = 12

// maxCalls bounds the cost of an error that is thrown deep in a recursion. It counts
// calls and not cells of the return stack, so that inlining makes no difference.
const maxCalls = 1000

func (m *Machine) traceCalls(e *Error) {
	repeats, calls := 0, 0
	add := func(name, place string) {
		line := "in " + name + place
		if last := len(e.trail) - 1; last >= 0 && strings.TrimSuffix(e.trail[last], ", repeatedly") == line {
			if repeats++; repeats == 1 {
				e.trail[last] += ", repeatedly"
			}
			return
		}
		e.Calls, e.trail, repeats = append(e.Calls, name), append(e.trail, line), 0
	}
	for body, at := range m.engine.Backtrace() {
		if len(e.trail) >= maxTrail {
			e.trail = append(e.trail, "...")
			break
		}
		if body.Builtin || at < 0 || at >= len(body.Ops) {
			continue
		}
		if calls++; calls > maxCalls {
			break
		}
		op, place := body.Ops[at], ""
		if callee := op.Callee; len(e.Calls) == 0 && !body.Macro && callee != nil && callee.Builtin && callee.Name != "throw" && !op.Joined && op.Shown == "" {
			add(callee.Name, "")
		}
		if body.File != "" && op.Line > 0 {
			place = fmt.Sprintf(" (%s:%d)", body.File, op.Line)
		}
		add(body.Name, place)
	}
	m.engine.Recover()
}

// traceInputs places the error in the innermost text that has a name.
func (m *Machine) traceInputs(e *Error) {
	placed, limit := false, len(e.trail)+maxTrail
	for i, in := range slices.Backward(m.inputs) {
		line := ""
		switch {
		case !placed && (in.Line != nil || i == 0):
			e.Position, placed = m.position(in), true
		case in.Line == nil && i == len(m.inputs)-1:
			text := m.engine.Memory[in.address : in.address+in.length]
			line = fmt.Sprintf("while evaluating %.70q", text[max(in.word-30, 0):min(in.word+300, in.length)])
		case in.file != nil:
			line = fmt.Sprintf("included from %s:%d", in.Name, in.line)
		}
		if line != "" && len(e.trail) < limit && (len(e.trail) == 0 || e.trail[len(e.trail)-1] != line) {
			e.trail = append(e.trail, line)
		}
	}
}

package lower

import (
	"github.com/r8forth/r8forth/forth/internal/code"
	"github.com/r8forth/r8forth/forth/internal/ir"
)

// Sizes, in operations, that decide what is inlined.
const (
	callSize   = 4
	smallBody  = 30   // inlined until the unit is huge
	framedBody = 60   // inlined with its return address until the unit is large
	largeBody  = 250  // inlined until the unit is large
	largeUnit  = 1000 //
	hugeUnit   = 5000
	shortTail  = 6 // steps before a return that each path gets a copy of
	selfDepth  = 2 // copies of a small recursive word within itself
)

// A step is an operation once inlining is done. Labels are numbered through the
// whole unit, locals from the top of their stack, and Exit is a real return.
type step struct {
	kind   code.Kind
	rule   uint8 // of a call: the primitive, or 0
	tail   bool  // a call that leaves no return address
	rare   bool  // seldom reached
	callee int32 // its frame; a JumpIfZero that has one is a guard, and jumps unless it pops that word's token
	after  int32 // a label that is to follow it, or 0
	n      int64
	origin ir.Origin
}

// Further kinds of step.
const (
	openLocals  = code.ToFloatLocal + 1 + iota // make n locals
	closeLocals                                // drop them
	mayResume                                  // from now on, something may return to label n
	dropAddress                                // from the return stack, where it has just been seen
)

// A resume is a label that has a site of its own.
type resume struct {
	site  int32
	label int64
}

type inliner struct {
	machine  Machine
	small    bool
	optimise bool
	framing  bool // words that are not tame are inlined too

	steps, spare []step
	frames       []ir.Frame
	resumes      []resume
	tokens       map[int32]int64 // by the frame of a guard
	labels       int
	places       []int // by label
}

const noFrame = -1

// flatten makes the steps of body as a word of its own.
func (f *inliner) flatten(body *code.Body) {
	f.steps, f.frames, f.resumes, f.labels, f.tokens = f.steps[:0], f.frames[:0], f.resumes[:0], 0, nil
	origin := ir.Origin{Frame: f.newFrame(body, ir.Origin{Frame: noFrame}), Op: -1}
	switch {
	case !body.Macro && body.Host == nil:
		f.expand(body, origin.Frame, origin, true)
	case f.optimise && isDoesChild(body):
		// However the action treats its return address, it has the child's.
		origin.Op = 1
		f.add(origin, step{kind: code.Literal, n: body.Ops[0].N})
		f.expand(body.Ops[1].Callee, f.newFrame(body.Ops[1].Callee, origin), origin, true)
	case isBalanced(summarise(body)):
		f.framing = false // what the macro calls must have the macro's own return address
		f.call(body, origin)
		if last := len(f.steps) - 1; last >= 0 {
			f.steps[last].tail = true
		}
	default:
		// Words such as >r work on the caller's cells, under the return address.
		f.add(origin, step{kind: openLocals, n: 1}, primitiveStep("r>"), step{kind: code.ToLocal})
		f.call(body, origin)
		f.add(origin, step{kind: code.Local}, primitiveStep(">r"), step{kind: closeLocals, n: 1})
	}
	f.add(origin, step{kind: code.Exit})
	f.reshape()
}

func (f *inliner) newFrame(body *code.Body, caller ir.Origin) int32 {
	f.frames = append(f.frames, ir.Frame{Body: body, Caller: caller})
	return int32(len(f.frames) - 1)
}

func isDoesChild(body *code.Body) bool {
	ops := body.Ops
	return len(ops) == 2 && ops[0].Kind == code.Literal && ops[1].Kind == code.Call &&
		!ops[1].Callee.Macro && !ops[1].Callee.Builtin && len(ops[1].Callee.Ops) <= smallBody
}

func primitiveStep(name string) step { return step{kind: code.Call, rule: ruleOf(name)} }

func (f *inliner) add(origin ir.Origin, steps ...step) {
	for i := range steps {
		f.steps = append(f.steps, steps[i])
		f.steps[len(f.steps)-1].origin = origin
	}
}

func (f *inliner) newLabels(n int) int64 {
	f.labels += n
	return int64(f.labels - n)
}

func (f *inliner) call(callee *code.Body, origin ir.Origin) {
	switch {
	case callee.Primitive:
		f.steps = append(f.steps, step{kind: code.Call, rule: summarise(callee).Rule, origin: origin})
	case callee.Host != nil || !f.worthInlining(callee, origin):
		f.add(origin, step{kind: code.Call, callee: f.newFrame(callee, origin)})
	case !callee.Macro && callee.Summary.Wild:
		f.expandFramed(callee, origin)
	case callee.Builtin || callee.IsNumber():
		f.expand(callee, noFrame, origin, false)
	case origin.Op < 0: // a macro as a word of its own
		f.expand(callee, origin.Frame, origin, false)
	default:
		f.expand(callee, f.newFrame(callee, origin), origin, false)
	}
}

func (f *inliner) worthInlining(callee *code.Body, origin ir.Origin) bool {
	size := len(f.steps) + len(f.frames)
	if f.small && origin.Op >= 0 {
		size = hugeUnit
	}
	if callee.Macro {
		return size < hugeUnit || !isTame(summarise(callee)) || callee.Summary.Size <= 2*callSize
	}
	if !f.optimise {
		return false
	}
	copies := 0
	for frame := origin.Frame; frame != noFrame; frame = f.frames[frame].Caller.Frame {
		if f.frames[frame].Body == callee {
			copies++
		}
	}
	switch s := summarise(callee); {
	case !s.Done || !isBalanced(s) || copies > selfDepth:
		return false
	case s.Wild: // a loop repays its call, and is better lowered later, when its tokens are set
		return f.framing && s.Executes && !s.Loops && s.Size <= framedBody && copies == 0 && size < largeUnit
	case s.Size <= smallBody:
		return size < hugeUnit
	default:
		return s.Size <= largeBody && copies <= 1 && size < largeUnit
	}
}

// expandFramed inlines a word along with its return address, which something that
// it calls might move. If that is still in place at the end, no return is needed.
func (f *inliner) expandFramed(body *code.Body, origin ir.Origin) {
	site, address := f.machine.Reserve()
	moved := f.newLabels(3)
	resumed, done := moved+1, moved+2
	f.resumes = append(f.resumes, resume{site, resumed})
	f.add(origin, step{kind: mayResume, n: resumed}, step{kind: code.Literal, n: address}, primitiveStep(">r"))
	f.expand(body, f.newFrame(body, origin), origin, false)
	f.add(origin, primitiveStep("r@"), step{kind: code.Literal, n: address}, primitiveStep("="),
		step{kind: code.JumpIfZero, n: moved}, step{kind: dropAddress}, step{kind: code.Jump, n: done},
		step{kind: code.Label, n: moved}, step{kind: code.Exit, rare: true},
		step{kind: code.Label, n: resumed}, step{kind: code.Label, n: done})
}

// expand adds the operations of body. With no frame of their own, they count as
// the operation that called it.
func (f *inliner) expand(body *code.Body, frame int32, origin ir.Origin, outermost bool) {
	first, end := f.newLabels(body.Labels), int64(-1)
	locals := func(kind code.Kind) {
		if body.Locals > 0 {
			f.add(origin, step{kind: kind, n: int64(body.Locals)})
		}
	}
	locals(openLocals)
	for i := range body.Ops {
		op := &body.Ops[i]
		if frame != noFrame && !body.Builtin {
			origin = ir.Origin{Frame: frame, Op: int32(i)}
		}
		switch {
		case op.Kind == code.Call && f.optimise && isTestedDup(body.Ops[i:]):
			f.testedDup(origin)
		case op.Kind == code.Call:
			f.call(op.Callee, origin)
		case op.Kind == code.Exit && outermost:
			locals(closeLocals)
			f.add(origin, step{kind: code.Exit})
		case op.Kind == code.Exit:
			if end < 0 {
				end = f.newLabels(1)
			}
			locals(closeLocals)
			f.add(origin, step{kind: code.Jump, n: end})
		case op.Kind == code.Label || op.Kind.Jumps():
			f.add(origin, step{kind: op.Kind, n: first + op.N})
		case op.Kind.UsesLocal():
			f.add(origin, step{kind: op.Kind, n: int64(body.Locals) - 1 - op.N})
		default:
			f.add(origin, step{kind: op.Kind, n: op.N})
		}
	}
	locals(closeLocals)
	if end >= 0 {
		f.add(origin, step{kind: code.Label, n: end})
	}
}

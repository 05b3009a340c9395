package lower

import "github.com/r8forth/r8forth/forth/internal/code"

// summarise works out, once, how a body treats the return stack.
func summarise(body *code.Body) *code.Summary { return summariseWithin(body, maxChain) }

// maxChain bounds how far down a chain of calls is looked. What lies beyond counts as wild.
const maxChain = 1000

func summariseWithin(body *code.Body, chain int) *code.Summary {
	s := &body.Summary
	if s.Started || chain <= 0 && !body.Builtin {
		return s
	}
	s.Started = true
	switch {
	case body.Primitive:
		s.Rule = ruleOf(body.Name)
		p := primitives[s.Rule]
		s.Size, s.Reach, s.Growth, s.Wild = 1, p.reach, p.growth, p.wild
		s.Executes = body.Name == "execute"
	case body.Host != nil:
		s.Size = callSize
	default:
		followReturnStack(body, s, chain)
	}
	s.Done = true
	return s
}

// isTame reports whether a word could not tell if it, or its caller, were inlined.
func isTame(s *code.Summary) bool { return s.Done && isBalanced(s) && !s.Wild }

func isBalanced(s *code.Summary) bool { return s.Reach == 0 && s.Growth == 0 && !s.Irregular }

func followReturnStack(body *code.Body, s *code.Summary, chain int) {
	type arrival struct {
		seen, placed bool
		depth        int
	}
	exit := body.Labels
	at := make([]arrival, exit+1)
	depth, live := 0, true
	arrive := func(label int) {
		if live {
			s.Irregular = s.Irregular || at[label].seen && at[label].depth != depth
			at[label].seen, at[label].depth = true, depth
		}
	}
	for i, op := range body.Ops {
		s.Size++
		s.Loops = s.Loops || op.Kind.Jumps() && at[op.N].placed
		switch op.Kind {
		case code.Label:
			at[op.N].placed = true
			arrive(int(op.N))
			// A label that only later jumps reach is taken to keep the depth.
			if live = true; at[op.N].seen {
				depth = at[op.N].depth
			}
			arrive(int(op.N))
		case code.Exit:
			arrive(exit)
			live = false
		case code.Jump, code.JumpIfZero:
			arrive(int(op.N))
			live = live && op.Kind != code.Jump
		case code.Loop, code.PlusLoop:
			s.Reach = max(s.Reach, 2-depth)
			arrive(int(op.N))
		case code.Call:
			if op.Callee == body || i+1 < len(body.Ops) && isUnreachable(body.Ops[i+1]) {
				s.Size += callSize
				continue
			}
			callee := summariseWithin(op.Callee, chain-1)
			if s.Executes = s.Executes || callee.Executes; op.Callee.Macro && callee.Done {
				s.Reach = max(s.Reach, callee.Reach-depth)
				depth += callee.Growth
				s.Irregular, s.Wild, s.Loops = s.Irregular || callee.Irregular, s.Wild || callee.Wild, s.Loops || callee.Loops
			} else if !isTame(callee) {
				s.Wild = true
			}
			if op.Callee.Macro || isTame(callee) && callee.Size <= largeBody {
				s.Size += callee.Size
				if op.Callee.Builtin || len(op.Callee.Ops) == 1 && op.Callee.Ops[0].Kind == code.Literal {
					s.Size-- // it needs no frame
				}
			}
		}
	}
	arrive(exit)
	s.Growth = at[exit].depth
}

func isUnreachable(op code.Op) bool {
	return op.Kind == code.Call && op.Callee.Primitive && op.Callee.Name == "(unreachable)"
}

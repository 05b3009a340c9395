package engine

import "github.com/r8forth/r8forth/forth/internal/ir"

// CallHost runs the Go function that returns to a site. Its return address is on
// the stack meanwhile, for backtraces and to keep its code from being collected.
func (e *Engine) CallHost(site int32) ir.Reason {
	returns := &e.Stacks[ir.Returns]
	top, address := returns.Top, e.SiteBase+int64(site)
	returns.Cells[top], returns.Top = address, top+1
	e.sites[site].host()
	if e.Fuel--; e.Interrupted.Load() {
		e.Fuel = -1
	}
	if returns.Top != top+1 || returns.Cells[top] != address {
		return ir.ToCaller
	}
	returns.Top = top
	return ir.FromHost
}

// A handover is how far an ir.Assist raises the top of a stack, and how far it must be raised afterwards.
type handover struct{ before, after uint8 }

func assistSite(unit *ir.Unit, pc int) site {
	in, callee := &unit.Code[pc], unit.Callee(pc)
	return site{
		kind: assisting, unit: unit, call: int32(pc), host: callee.Host,
		unwritten: unit.Notes[pc].Unwritten, stale: unit.Notes[pc].Stale,
		data:   handover{uint8(in.B), uint8(int(in.B) + callee.Arity.Out - callee.Arity.In)},
		floats: handover{uint8(in.A), uint8(int(in.A) + callee.Arity.FloatsOut - callee.Arity.FloatsIn)},
	}
}

// Assist runs the Go function of an ir.Assist. Its site goes on the return stack
// meanwhile, above the cells that are in registers.
func (e *Engine) Assist(site int32) {
	s, data, floats, returns := &e.sites[site], &e.Stacks[ir.Data], &e.Stacks[ir.Floats], &e.Stacks[ir.Returns]
	dataTop, floatTop, returnTop, upsets := data.Top, floats.Top, returns.Top, e.upsets
	data.Top, floats.Top, returns.Top = dataTop+int(s.data.before), floatTop+int(s.floats.before), returnTop+int(s.unwritten)+1
	returns.Cells[returns.Top-1] = e.SiteBase + int64(site)
	if s.host(); data.Top != dataTop+int(s.data.after) || floats.Top != floatTop+int(s.floats.after) || e.upsets != upsets {
		e.options.Fault(Fault{Kind: BadArity, In: s.unit.Callee(int(s.call))})
	}
	if e.Interrupted.Load() {
		e.options.Poll() // the next tick may be many slow words away
	}
	data.Top, floats.Top, returns.Top = dataTop, floatTop, returnTop
}

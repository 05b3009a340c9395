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

// Assist runs the Go function of an ir.Assist in the unit of a site. It reports
// whether there is an interrupt, for which the next tick must stop.
func (e *Engine) Assist(site, pc int32) (interrupted bool) {
	unit := e.sites[site].unit
	in, callee := &unit.Code[pc], unit.Callee(int(pc))
	data, floats, arity := &e.Stacks[ir.Data], &e.Stacks[ir.Floats], &callee.Arity
	dataTop, floatTop, upsets := data.Top, floats.Top, e.upsets
	data.Top, floats.Top = dataTop+in.Slide(), floatTop+int(in.Aux)
	dataAfter, floatsAfter := data.Top+arity.Out-arity.In, floats.Top+arity.FloatsOut-arity.FloatsIn
	e.current = place{unit, unit.Notes[pc].Origin}
	if callee.Host(); data.Top != dataAfter || floats.Top != floatsAfter || e.upsets != upsets {
		e.options.Fault(Fault{Kind: BadArity, In: callee})
	}
	data.Top, floats.Top, e.current.unit = dataTop, floatTop, nil
	if interrupted = e.Interrupted.Load(); interrupted {
		e.Fuel = -1
	}
	return interrupted
}

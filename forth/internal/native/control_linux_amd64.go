package native

import (
	"unsafe"

	"github.com/r8forth/r8forth/forth/internal/ir"
	"github.com/r8forth/r8forth/forth/internal/x86"
)

func (e *emitter) control(in *ir.Instr, d, a, b x86.Operand) {
	index, limit := returnTop.At(-8), returnTop.At(-16)
	switch op, cond := in.Op.Branch(); op {
	case ir.Call:
		e.call(in)
	case ir.Execute:
		e.findToken(a)
		e.leaveFor(in, e.toSite)
		e.throughTable(in)
	case ir.Host:
		e.slide(in)
		e.askHost(ir.ToHost, in.Aux)
		e.sites[in.Aux] = e.Here()
	case ir.Assist:
		e.saveTemps(in.Keeps)
		e.askHost(ir.AtAssist, in.Aux)
		e.loadTemps(in.Keeps)
	case ir.Return:
		e.slide(in)
		e.Return()
	case ir.Tick:
		e.tick()
		e.unroll()
	case ir.Jump:
		e.Jump(e.targets[e.pc+int(in.Aux)])
	case ir.Loop:
		e.loop(d, a)
	case ir.LoopImm:
		e.Imm(x86.Add, d, 1)
		e.immediate(x86.Cmp, d, in.Imm)
		e.branch(x86.Equal.Not())
	case ir.PlusLoop:
		e.plusLoop(d, b, a)
	case ir.PlusLoopImm:
		e.stepLoop(d, b, in.Imm)
	case ir.LoopInPlace:
		e.slide(in)
		e.need(ir.Returns, 2)
		e.loop(index, limit)
	case ir.PlusLoopInPlace:
		e.move(rdx, a)
		e.slide(in)
		e.need(ir.Returns, 2)
		e.plusLoop(index, limit, rdx)
	default:
		e.branch(e.compare(in, cond, op == ir.JumpIfImm))
	}
}

func (e *emitter) askHost(reason ir.Reason, site int32) {
	e.Const(rax, int64(reason))
	e.Const(rdx, int64(site))
	e.Call(e.LabelAt(e.stubs.toHost))
}

func (e *emitter) slide(in *ir.Instr) {
	if in.Slide() != 0 {
		e.Imm(x86.Add, dataTop, int32(8*in.Slide()))
	}
}

func (e *emitter) burnFuel(spent x86.Label) {
	e.Imm(x86.Sub, fuel, 1)
	e.JumpIf(x86.Negative, spent)
}

// tick stops with all temporaries in the window, where the other engine keeps them too.
func (e *emitter) tick() {
	pc := e.pc
	e.burnFuel(e.rarely(func() {
		e.Call(e.save)
		e.stop(ir.AtTick, pc)
		e.ticks[tick{e.unit.Site, int32(pc)}] = e.Here()
		e.Call(e.load)
		e.Jump(e.targets[pc+1])
	}))
}

func (e *emitter) loop(index, limit x86.Operand) {
	w := e.inRegister(index, rax)
	e.Imm(x86.Add, w, 1)
	e.move(index, w)
	e.Op(x86.Cmp, w, limit)
	e.branch(x86.Equal.Not())
}

// plusLoop shifts the range so that crossing the limit is a signed overflow.
func (e *emitter) plusLoop(index, limit, step x86.Operand) {
	step = e.inRegister(step, rdx)
	e.combine(x86.Sub, rax, index, limit, rax)
	e.FlipTopBit(rax)
	e.Op(x86.Add, rax, step)
	w := e.inRegister(index, rcx)
	e.Op(x86.Lea, w, w.Indexed(step, 0, 0)) // which keeps the flags
	e.move(index, w)
	e.branch(x86.Overflow.Not())
}

// stepLoop ends when the higher of the old and the new index is within one step above the limit.
func (e *emitter) stepLoop(index, limit x86.Operand, step int64) {
	if step >= 0 {
		e.immediate(x86.Add, index, step)
	}
	if e.combine(x86.Sub, rax, index, limit, rax); step < 0 {
		e.immediate(x86.Add, index, step)
	}
	e.immediate(x86.Cmp, rax, max(step, -step))
	e.branch(x86.Below.Not())
}

// findToken checks an execution token, and puts its site in rdx.
func (e *emitter) findToken(token x86.Operand) {
	fault := e.fault()
	e.move(rcx, token)
	e.Op(x86.Lea32, rdx, rcx.At(-int32(e.state.TokenBase)))
	e.Op(x86.Cmp, rdx, field(unsafe.Offsetof(block{}.tokenCount)))
	e.JumpIf(x86.Below.Not(), fault)
	e.Op(x86.Add, rdx, rdx) // an ir.Token is two cells
	e.move(rax, field(unsafe.Offsetof(block{}.tokens)))
	e.Op(x86.Cmp, rcx, rax.Indexed(rdx, 3, 0))
	e.JumpIf(x86.Equal.Not(), fault)
	e.move(rdx, rax.Indexed(rdx, 3, 8))
}

func (e *emitter) call(in *ir.Instr) {
	site := int32(in.Imm)
	callee, direct := e.entries[site]
	if !direct && e.Has(site) {
		callee, direct = e.LabelAt(e.sites[site]), true
	}
	if !direct {
		e.Const(rdx, int64(site))
		e.leaveFor(in, e.toSite)
		e.throughTable(in)
		return
	}
	e.leaveFor(in, e.rarely(func() {
		e.Const(rdx, int64(site))
		e.Jump(e.toSite)
	}))
	if in.Aux == ir.Tail {
		e.Jump(callee)
		return
	}
	e.Call(callee)
	e.comeBack(in)
}

// leaveFor does what comes before any call.
func (e *emitter) leaveFor(in *ir.Instr, spent x86.Label) {
	if e.slide(in); in.Aux != ir.Tail {
		e.Imm(x86.Load, returnTop.At(0), e.returnAddress(in))
		e.Imm(x86.Add, returnTop, 8)
	}
	e.burnFuel(spent)
}

// throughTable calls the site in rdx.
func (e *emitter) throughTable(in *ir.Instr) {
	e.move(rax, field(unsafe.Offsetof(block{}.sites)))
	if in.Aux == ir.Tail {
		e.Unary(x86.JumpTo, rax.Indexed(rdx, 3, 0))
		return
	}
	e.Unary(x86.CallTo, rax.Indexed(rdx, 3, 0))
	e.comeBack(in)
}

// comeBack checks that the return stack agrees with where the processor has returned to.
func (e *emitter) comeBack(in *ir.Instr) {
	e.Imm(x86.Cmp, returnTop.At(-8), e.returnAddress(in))
	e.JumpIf(x86.Equal.Not(), e.resolve)
	e.Imm(x86.Sub, returnTop, 8)
	e.sites[in.Aux] = e.Here()
}

func (e *emitter) returnAddress(in *ir.Instr) int32 { return int32(e.state.SiteBase) + in.Aux }

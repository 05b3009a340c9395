package native

import (
	"cmp"
	"slices"

	"github.com/r8forth/r8forth/forth/internal/ir"
	"github.com/r8forth/r8forth/forth/internal/x86"
)

// An emitter writes the machine code of a batch of units, an instruction at a time.
type emitter struct {
	x86.Assembler
	*Compiler
	entries               map[int32]x86.Label // of the units in the batch
	exit, toSite, resolve x86.Label

	unit       *ir.Unit
	pc         int
	places     [ir.Window]x86.Operand
	inHardware []ir.Reg    // the temporaries that have a register of the processor
	targets    []x86.Label // by instruction
	arrivals   []int       // how many jumps go to each
	leaving    bool        // the jump back is that of a loop's extra copy
	stopHere   x86.Label   // exits with this unit's site
	save, load x86.Label   // routines that move inHardware to and from the window
	rare       []func()    // code that goes after the unit, out of the way
}

func (c *Compiler) emitUnits(units []*ir.Unit) []byte {
	e := &emitter{Compiler: c, entries: map[int32]x86.Label{}}
	e.Origin = c.space.next()
	e.exit, e.toSite, e.resolve = e.LabelAt(c.stubs.exit), e.LabelAt(c.stubs.toSite), e.LabelAt(c.stubs.resolve)
	for _, unit := range units {
		e.entries[unit.Site] = e.NewLabel()
	}
	for _, unit := range units {
		e.emitUnit(unit)
	}
	return e.Finish()
}

func (e *emitter) emitUnit(unit *ir.Unit) {
	e.unit, e.rare, e.targets = unit, e.rare[:0], e.targets[:0]
	e.stopHere, e.save, e.load = e.NewLabel(), e.NewLabel(), e.NewLabel()
	e.arrivals = make([]int, len(unit.Code))
	for pc, in := range unit.Code {
		if e.targets = append(e.targets, e.NewLabel()); in.Op.Jumps() {
			e.arrivals[pc+int(in.Aux)]++
		}
	}
	for _, r := range unit.Resumes {
		if r.PC >= 0 {
			e.arrivals[r.PC]++
		}
	}
	e.assignRegisters()

	e.Align(32)
	e.Place(e.entries[unit.Site])
	e.sites[unit.Site] = e.Here()
	for e.pc = 0; e.pc < len(unit.Code); e.pc++ {
		in := &unit.Code[e.pc]
		if in.Op == ir.Tick && e.arrivals[e.pc] > 0 && unit.Code[e.pc+1].Op != ir.Tick {
			e.Align(32)
		}
		e.Place(e.targets[e.pc])
		e.emit(in)
	}

	for _, r := range unit.Resumes {
		if r.PC >= 0 {
			e.sites[r.Site] = e.Address(e.targets[r.PC])
		}
	}
	for len(e.rare) > 0 { // which may add more
		emit := e.rare[0]
		e.rare = e.rare[1:]
		emit()
	}
	e.Place(e.stopHere)
	e.Const(rdx, int64(unit.Site))
	e.Jump(e.exit)
	all := func(ir.Reg) bool { return true }
	e.Place(e.save)
	e.saveTemps(all)
	e.Return()
	e.Place(e.load)
	e.loadTemps(all)
	e.Return()
}

func (e *emitter) saveTemps(wanted func(ir.Reg) bool) {
	for _, r := range e.inHardware {
		if wanted(r) {
			e.move(inWindow(r), e.places[r])
		}
	}
}

func (e *emitter) loadTemps(wanted func(ir.Reg) bool) {
	for _, r := range e.inHardware {
		if wanted(r) {
			e.move(e.places[r], inWindow(r))
		}
	}
}

func (e *emitter) emit(in *ir.Instr) {
	d, a, b := e.places[in.D], e.places[in.A], e.places[in.B]
	switch op := in.Op; {
	case op < ir.FAdd:
		e.integer(in, d, a, b)
	case op < ir.Load8:
		e.float(in, d, a, b)
	case op < ir.Call:
		e.access(in)
	case op < ir.JumpIf || !e.choose(in):
		e.control(in, d, a, b)
	}
}

func inWindow(r ir.Reg) x86.Operand { return dataTop.At(8 * (int32(r) - ir.Top)) }

// assignRegisters gives the processor's registers to the temporaries that are
// used most, counting a use in a loop as many. The rest stay in the window.
func (e *emitter) assignRegisters() {
	code := e.unit.Code
	nesting := make([]int, len(code)+1) // by how much it changes at each instruction
	for pc, in := range code {
		if in.Op.Jumps() && in.Aux <= 0 && code[pc+int(in.Aux)].Op == ir.Tick {
			nesting[pc+int(in.Aux)]++
			nesting[pc+1]--
		}
	}
	var weights [ir.Window]int
	var temps []ir.Reg
	depth := 0
	for pc := range code {
		depth += nesting[pc]
		code[pc].Regs(func(r ir.Reg) {
			if e.places[r] = inWindow(r); r.IsTemp() && weights[r] == 0 {
				temps = append(temps, r)
			}
			weights[r] += 1 << (2 * min(depth, 10))
		})
	}
	slices.SortStableFunc(temps, func(a, b ir.Reg) int { return cmp.Compare(weights[b], weights[a]) })
	general, xmm := 6, 0
	e.inHardware = e.inHardware[:0]
	for _, r := range temps {
		switch {
		case r.IsFloat() && xmm < 15:
			e.places[r], xmm = x86.XMM(xmm), xmm+1
		case !r.IsFloat() && general < 14:
			e.places[r], general = x86.R(general), general+1
		default:
			continue
		}
		e.inHardware = append(e.inHardware, r)
	}
}

// rarely returns the label of code that is emitted out of the way.
func (e *emitter) rarely(emit func()) x86.Label {
	label := e.NewLabel()
	e.rare = append(e.rare, func() {
		e.Place(label)
		emit()
	})
	return label
}

func (e *emitter) stop(reason ir.Reason, pc int) {
	e.Const(rax, int64(pc)<<8|int64(reason))
	e.Jump(e.stopHere)
}

// fault returns where to jump if this instruction faults, with any culprit in rcx.
func (e *emitter) fault() x86.Label {
	pc := e.pc
	return e.rarely(func() { e.stop(ir.AtFault, pc) })
}

// move copies 64 bits between any two places. It keeps the flags, and uses rax
// only from memory to memory.
func (e *emitter) move(to, from x86.Operand) {
	switch {
	case to == from:
	case to.IsXMM() && from.IsXMM():
		e.Op(x86.CopyFloat, to, from)
	case to.IsXMM():
		e.Op(x86.LoadBits, to, from)
	case from.IsXMM():
		e.Op(x86.StoreBits, from, to)
	case to.IsGeneral():
		e.Op(x86.Load, to, from)
	case from.IsGeneral():
		e.Op(x86.Store, from, to)
	default:
		e.Op(x86.Load, rax, from)
		e.Op(x86.Store, rax, to)
	}
}

// inRegister returns o if it is a register, or else spare, loaded with it.
func (e *emitter) inRegister(o, spare x86.Operand) x86.Operand {
	if !o.IsMemory() {
		return o
	}
	e.move(spare, o)
	return spare
}

// workplace returns the register in which to compute a result that is bound for d.
func workplace(d, spare x86.Operand) x86.Operand {
	if d.IsMemory() {
		return spare
	}
	return d
}

// immediate emits an operation with a number as its source. A large one goes
// through rcx, and also rdx if the other operand needs rcx.
func (e *emitter) immediate(op x86.Op, to x86.Operand, n int64) {
	if x86.Fits32(n) {
		e.Imm(op, to, int32(n))
		return
	}
	to, spare := e.inRegister(to, rcx), rcx
	if to == rcx {
		spare = rdx
	}
	e.Const(spare, n)
	e.Op(op, to, spare)
}

package native

import (
	"unsafe"

	"github.com/r8forth/r8forth/forth/internal/ir"
	"github.com/r8forth/r8forth/forth/internal/x86"
)

// By the logarithm of the size.
var (
	loads  = [...]x86.Op{x86.Load8, x86.Load16, x86.Load32}
	stores = [...]x86.Op{x86.Store8, x86.Store16, x86.Store32}
)

// access emits the instructions that reach memory and the real stacks.
func (e *emitter) access(in *ir.Instr) {
	d, k := e.places[in.D], in.B
	switch in.Op {
	case ir.Load8, ir.Load16, ir.Load32:
		size, w := in.Op-ir.Load8, workplace(d, rax)
		e.Op(loads[size], w, e.checkedAddress(in, 1<<size))
		e.move(d, w)
	case ir.Store8, ir.Store16, ir.Store32:
		size := in.Op - ir.Store8
		place := e.checkedAddress(in, 1<<size)
		e.Op(stores[size], e.inRegister(d, rax), place)
	case ir.Load64:
		e.move(d, e.checkedAddress(in, 8))
	case ir.Store64:
		e.move(e.checkedAddress(in, 8), d)
	case ir.Load8Sum:
		w := workplace(d, rax)
		e.Op(x86.Load8, w, e.checkedSum(in, 1))
		e.move(d, w)
	case ir.Load64Sum:
		e.move(d, e.checkedSum(in, 8))
	case ir.AddAt:
		e.Imm(x86.Add, memory.At(int32(in.Imm)), in.Aux)
	case ir.LoadAt:
		e.move(d, memory.At(int32(in.Imm)))
	case ir.StoreAt:
		e.move(memory.At(int32(in.Imm)), d)
	case ir.Store8Imm:
		e.StoreByte(e.checkedAddress(in, 1), byte(in.Aux))
	case ir.Store64Imm:
		e.Imm(x86.Load, e.checkedAddress(in, 8), in.Aux)
	case ir.StoreAtImm:
		e.Imm(x86.Load, memory.At(int32(in.Imm)), in.Aux)
	case ir.PokeImm:
		e.Imm(x86.Load, e.inRegister(topOf(k), rcx).At(int32(8*in.Imm)), in.Aux)
	case ir.Peek:
		e.move(d, e.inRegister(topOf(k), rcx).At(int32(8*in.Imm)))
	case ir.Poke:
		e.move(e.inRegister(topOf(k), rcx).At(int32(8*in.Imm)), d)
	case ir.Depth:
		e.depth(k)
		e.move(d, rax)
	case ir.Need:
		e.need(k, in.Imm)
	case ir.Adjust:
		if e.Imm(x86.Add, topOf(k), int32(8*in.Imm)); in.Imm > 0 {
			e.Op(x86.Cmp, e.inRegister(topOf(k), rax), limitOf(k))
			e.JumpIf(x86.Above, e.fault())
		}
	case ir.SetDepth:
		e.combine(x86.Sub, rax, limitOf(k), floorOf(k), rax)
		e.Shift(x86.Shr, rax, 3)
		e.move(rcx, dataTop.At(-8))
		e.Op(x86.Cmp, rcx, rax)
		e.JumpIf(x86.Above, e.fault())
		e.Imm(x86.Sub, dataTop, 8)
		e.move(rax, floorOf(k))
		e.Op(x86.Lea, rax, rax.Indexed(rcx, 3, 0))
		e.move(topOf(k), rax)
	case ir.Pick:
		e.popDepth(k)
		e.Unary(x86.Neg, rcx)
		e.move(dataTop.At(0), e.inRegister(topOf(k), rdx).Indexed(rcx, 3, -8))
		e.Imm(x86.Add, dataTop, 8)
	case ir.Roll:
		e.roll()
	case ir.Fault:
		e.stop(ir.AtFault, e.pc)
	}
}

// checkedAddress returns the memory that an instruction names, once that has
// been checked. One comparison serves for both ends of memory. It keeps rax.
func (e *emitter) checkedAddress(in *ir.Instr, size int) x86.Operand {
	last := int64(len(e.state.Memory) - size)
	if n, known := e.justSet(in.A); known {
		if address := n<<in.B + in.Imm; address >= ir.LowestAddress && address <= last {
			return memory.At(int32(address))
		}
	}
	a, shift, fault := e.places[in.A], uint8(in.B), e.fault()
	check := func() {
		e.scale(rcx, a, shift, in.Imm-ir.LowestAddress)
		e.checkOffset(size, fault)
	}
	switch {
	case !a.IsGeneral() || shift > 3 || !x86.Fits32(in.Imm):
		check()
		return memory.Indexed(rcx, 0, ir.LowestAddress)
	case in.Imm < ir.LowestAddress || in.Imm > last:
		check()
	default: // an index into an array: unless it is negative or huge, all is well
		valid := e.NewLabel()
		e.Imm(x86.Cmp, a, int32((last-in.Imm)>>shift))
		e.JumpIf(x86.Above, e.rarely(func() {
			check()
			e.Jump(valid)
		}))
		e.Place(valid)
	}
	return memory.Indexed(a, shift, int32(in.Imm))
}

// checkedSum is checkedAddress, for an address made of two registers.
func (e *emitter) checkedSum(in *ir.Instr, size int) x86.Operand {
	a, b := e.inRegister(e.places[in.A], rcx), e.inRegister(e.places[in.B], rdx)
	e.Op(x86.Lea, rcx, a.Indexed(b, uint8(in.Aux), int32(in.Imm-ir.LowestAddress)))
	e.checkOffset(size, e.fault())
	return memory.Indexed(rcx, 0, ir.LowestAddress)
}

// checkOffset checks the address that is rcx above the lowest.
func (e *emitter) checkOffset(size int, fault x86.Label) {
	e.Imm(x86.Cmp, rcx, int32(len(e.state.Memory)-size-ir.LowestAddress))
	e.JumpIf(x86.Above, e.rarely(func() {
		e.Imm(x86.Add, rcx, ir.LowestAddress)
		e.Jump(fault)
	}))
}

// justSet returns the constant that r holds, if the instruction before is the only way here and sets it.
func (e *emitter) justSet(r ir.Reg) (n int64, known bool) {
	if e.pc == 0 || e.arrivals[e.pc] > 0 {
		return 0, false
	}
	before := &e.unit.Code[e.pc-1]
	return before.Imm, before.Op == ir.Const && before.D == r
}

// popDepth pops into rcx a number that must be less than the depth of stack k.
func (e *emitter) popDepth(k ir.Reg) {
	e.Imm(x86.Sub, dataTop, 8)
	e.move(rcx, dataTop.At(0))
	e.depth(k)
	e.Op(x86.Cmp, rcx, rax)
	e.JumpIf(x86.Below.Not(), e.fault())
}

// roll copies the chosen cell to just above the top, and then moves all from its place down by one.
func (e *emitter) roll() {
	e.popDepth(ir.Data)
	e.Op(x86.Sub, fuel, rcx)
	e.Imm(x86.Xor, rcx, -1) // its position
	e.move(dataTop.At(0), dataTop.Indexed(rcx, 3, 0))
	again := e.NewLabel()
	e.Place(again)
	e.move(dataTop.Indexed(rcx, 3, 0), dataTop.Indexed(rcx, 3, 8))
	e.Imm(x86.Add, rcx, 1)
	e.JumpIf(x86.Negative, again)
}

// depth puts the depth of stack k in rax.
func (e *emitter) depth(k ir.Reg) {
	e.combine(x86.Sub, rax, topOf(k), floorOf(k), rax)
	e.Shift(x86.Sar, rax, 3)
}

func (e *emitter) need(k ir.Reg, cells int64) {
	if k == ir.Data && cells <= ir.Top {
		e.Op(x86.Cmp, dataTop, field(unsafe.Offsetof(block{}.dataDepths), ir.Reg(cells+ir.MaxSlide)))
	} else {
		e.scale(rax, topOf(k), 0, -8*cells)
		e.Op(x86.Cmp, rax, floorOf(k))
	}
	e.JumpIf(x86.Below, e.fault())
}

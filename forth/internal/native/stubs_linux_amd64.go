package native

import (
	"unsafe"

	"github.com/r8forth/r8forth/forth/internal/ir"
	"github.com/r8forth/r8forth/forth/internal/x86"
)

// What the registers hold. The other eight, and xmm0 to xmm14, hold temporaries.
var (
	rax, rcx, rdx = x86.R(0), x86.R(1), x86.R(2) // scratch; at a stop: why, the culprit and the site
	dataTop       = x86.R(3)
	rsp           = x86.R(4)
	returnTop     = x86.R(5)
	fuel          = x86.R(14)
	memory        = x86.R(15) // and the block
	xmmScratch    = x86.XMM(15)
)

// field returns the place of a field of the block, or of element i of one.
func field(offset uintptr, i ...ir.Reg) x86.Operand {
	for _, n := range i {
		offset += 8 * uintptr(n)
	}
	return memory.At(int32(offset))
}

func floorOf(k ir.Reg) x86.Operand  { return field(unsafe.Offsetof(block{}.floors), k) }
func limitOf(k ir.Reg) x86.Operand  { return field(unsafe.Offsetof(block{}.limits), k) }
func savedTop(k ir.Reg) x86.Operand { return field(unsafe.Offsetof(block{}.tops), k) }

func topOf(k ir.Reg) x86.Operand {
	switch k {
	case ir.Data:
		return dataTop
	case ir.Returns:
		return returnTop
	}
	return savedTop(k)
}

func (c *Compiler) emitStubs() []byte {
	a := &x86.Assembler{Origin: c.space.next()}
	goPlace, ownStack := field(unsafe.Offsetof(block{}.goPlace)), field(unsafe.Offsetof(block{}.ownStack))
	exit, toCaller, start := a.NewLabel(), a.NewLabel(), a.NewLabel()

	c.stubs.toSite = a.Here()
	a.Const(rax, int64(ir.ToSite))
	a.Jump(exit)

	a.Place(toCaller)
	a.Const(rax, int64(ir.ToCaller))
	a.Place(exit)
	c.stubs.exit = a.Here()
	a.Op(x86.Store, rcx, field(unsafe.Offsetof(block{}.culprit)))
	toGo(a)
	a.Return()

	// Jumps, in both directions, leave the pairs of calls and returns as they were.
	c.stubs.toHost = a.Here()
	a.Op(x86.Store, rsp, ownStack)
	toGo(a)
	a.Unary(x86.Pop, rcx)
	a.Op(x86.Store, rcx, goPlace)
	a.Unary(x86.JumpTo, rcx)

	c.stubs.resume = a.Here()
	a.Unary(x86.Push, goPlace)
	fromGo(a)
	a.Op(x86.Load, rsp, ownStack)
	a.Return()

	c.stubs.resolve = a.Here()
	a.Imm(x86.Sub, fuel, 1)
	a.JumpIf(x86.Negative, toCaller)
	a.Op(x86.Cmp, returnTop, floorOf(ir.Returns))
	a.JumpIf(x86.Above.Not(), toCaller)
	a.Op(x86.Load, rdx, returnTop.At(-8))
	a.Imm(x86.Sub, rdx, int32(c.state.SiteBase))
	a.Op(x86.Cmp, rdx, field(unsafe.Offsetof(block{}.siteCount)))
	a.JumpIf(x86.Below.Not(), toCaller)
	a.Op(x86.Load, rax, field(unsafe.Offsetof(block{}.sites)))
	a.Op(x86.Load, rax, rax.Indexed(rdx, 3, 0))
	a.Const(rcx, int64(c.stubs.toSite))
	a.Op(x86.Cmp, rax, rcx)
	a.JumpIf(x86.Equal, toCaller)
	a.Imm(x86.Sub, returnTop, 8)

	// Go to rax with nothing on the processor's stack but a way back to resolve.
	a.Place(start)
	a.Op(x86.Load, rsp, field(unsafe.Offsetof(block{}.emptyStack)))
	a.Const(rcx, int64(c.stubs.resolve))
	a.Unary(x86.Push, rcx)
	a.Unary(x86.JumpTo, rax)

	c.stubs.enter = a.Here()
	fromGo(a)
	a.Jump(start)
	return a.Finish()
}

func toGo(a *x86.Assembler) {
	a.Op(x86.Store, dataTop, savedTop(ir.Data))
	a.Op(x86.Store, returnTop, savedTop(ir.Returns))
	a.Op(x86.Store, fuel, field(unsafe.Offsetof(block{}.fuel)))
	a.Op(x86.Load, rsp, field(unsafe.Offsetof(block{}.goStack)))
	a.Unary(x86.Pop, returnTop) // Go's frame pointer
}

func fromGo(a *x86.Assembler) {
	a.Unary(x86.Push, returnTop)
	a.Op(x86.Store, rsp, field(unsafe.Offsetof(block{}.goStack)))
	a.Op(x86.Load, dataTop, savedTop(ir.Data))
	a.Op(x86.Load, returnTop, savedTop(ir.Returns))
	a.Op(x86.Load, fuel, field(unsafe.Offsetof(block{}.fuel)))
}

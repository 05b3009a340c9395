//go:build linux && amd64

package native

import (
	"unsafe"

	"github.com/r8forth/r8forth/forth/internal/ir"
)

// enter calls the stub that starts machine code at target, and calls serve
// whenever that code asks. The result is a Stop: why is its PC<<8 | Reason.
//
//go:noescape
func enter(c *Compiler, b *block, stub, target uintptr) (why, site uint64)

// Run goes on from a stop whose site has machine code. At a tick, the site is the unit's entry.
func (c *Compiler) Run(from ir.Stop) ir.Stop {
	c.epoch++
	c.give()
	target := c.sites[from.Site]
	if from.Reason == ir.AtTick {
		target = c.ticks[tick{from.Site, from.PC}]
	}
	why, site := enter(c, c.block, c.stubs.enter, target)
	if why&served == 0 {
		c.take()
		c.state.Culprit = c.block.culprit
	}
	return ir.Stop{Reason: ir.Reason(why &^ served), Site: int32(site), PC: int32(why >> 8)}
}

// served marks a reason that is meant for serve, or that comes from it.
const served = 0x80

// serve runs a Go function for machine code. Calling it from there, and not
// leaving to Run's caller, keeps the processor's predictions of returns right.
// It returns the stub that goes back, or else 0 and why the code has to stop.
//
//nolint:unused // enter calls it
func serve(c *Compiler, why, site uint64) (stub uintptr, stop, sameSite uint64) {
	if c.take(); ir.Reason(why) == ir.AtAssist|served {
		c.host.Assist(int32(site))
		return c.stubs.resume, 0, 0
	}
	// Only dropping the processor's stack at each refuelling keeps it within its size.
	epoch, fuel := c.epoch, c.state.Fuel
	if reason := c.host.CallHost(int32(site)); reason != ir.FromHost || c.epoch != epoch || c.state.Fuel < 0 || c.state.Fuel >= fuel {
		return 0, uint64(reason) | served, site
	}
	c.give()
	return c.stubs.resume, 0, 0
}

// give copies the state to the block. It is written out, as a loop would cost more than all the rest.
func (c *Compiler) give() {
	s, b := c.state, c.block
	if len(c.sites) < len(s.Code) {
		c.coverSites()
	}
	b.tops[ir.Data] = c.address(ir.Data, s.Stacks[ir.Data].Top)
	b.tops[ir.Returns] = c.address(ir.Returns, s.Stacks[ir.Returns].Top)
	b.tops[ir.Locals] = c.address(ir.Locals, s.Stacks[ir.Locals].Top)
	b.tops[ir.Floats] = c.address(ir.Floats, s.Stacks[ir.Floats].Top)
	b.floors[ir.Returns] = c.address(ir.Returns, s.Stacks[ir.Returns].Floor)
	b.tokens, b.tokenCount = uintptr(unsafe.Pointer(unsafe.SliceData(s.Tokens))), uintptr(len(s.Tokens))
	b.fuel = s.Fuel
}

func (c *Compiler) address(k ir.Reg, cell int) uintptr { return c.cells[k] + 8*uintptr(cell) }

// take copies back what machine code changes.
func (c *Compiler) take() {
	s := c.state
	s.Stacks[ir.Data].Top, s.Stacks[ir.Returns].Top = c.top(ir.Data), c.top(ir.Returns)
	s.Stacks[ir.Locals].Top, s.Stacks[ir.Floats].Top = c.top(ir.Locals), c.top(ir.Floats)
	s.Fuel = c.block.fuel
}

func (c *Compiler) top(k ir.Reg) int { return int((c.block.tops[k] - c.cells[k]) / 8) }

//go:build linux && amd64

package native

import (
	"unsafe"

	"github.com/r8forth/r8forth/forth/internal/ir"
)

// enter calls the stub that starts machine code at target. Whenever that code
// stops it calls serve, until that returns no stub by which to go back.
//
//go:noescape
func enter(c *Compiler, b *block, stub, target uintptr)

// Run goes on from a stop whose site has machine code. At a tick, the site is the unit's entry.
func (c *Compiler) Run(from ir.Stop) ir.Stop {
	c.epoch++
	c.give()
	target := c.sites[from.Site]
	if from.Reason == ir.AtTick {
		target = c.ticks[tick{from.Site, from.PC}]
	}
	enter(c, c.block, c.stubs.enter, target)
	return c.stop
}

// serve is told why machine code has stopped: PC<<8 | Reason. If that is for a Go function, it
// runs it here and not in Run's caller, which keeps the processor's predictions of returns right.
//
//nolint:unused // enter calls it
func serve(c *Compiler, why, site uint64) (stub uintptr) {
	s, reason := c.state, ir.Reason(why)
	s.Stacks[ir.Data].Top, s.Stacks[ir.Returns].Top = c.top(ir.Data), c.top(ir.Returns)
	s.Stacks[ir.Locals].Top, s.Stacks[ir.Floats].Top = c.top(ir.Locals), c.top(ir.Floats)
	s.Fuel, s.Culprit = c.block.fuel, c.block.culprit
	switch reason {
	case ir.AtAssist:
		c.host.Assist(int32(site))
		return c.stubs.resume
	case ir.ToHost:
		// Only dropping the processor's stack at each refuelling keeps it within its size.
		epoch, fuel := c.epoch, s.Fuel
		if reason = c.host.CallHost(int32(site)); reason == ir.FromHost && c.epoch == epoch && s.Fuel >= 0 && s.Fuel < fuel {
			c.give()
			return c.stubs.resume
		}
	}
	c.stop = ir.Stop{Reason: reason, Site: int32(site), PC: int32(why >> 8)}
	return 0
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

//nolint:unused // serve does
func (c *Compiler) top(k ir.Reg) int { return int((c.block.tops[k] - c.cells[k]) / 8) }

//go:build linux && amd64

package native

import (
	"errors"
	"unsafe"

	"github.com/r8forth/r8forth/forth/internal/ir"
)

// A block is the state that machine code works on. It lives in the addresses at
// the start of Forth's memory that Forth may not use, so one register finds both.
type block struct {
	tops, floors, limits [ir.Stacks]uintptr

	fuel, culprit       int64
	sites, siteCount    uintptr
	tokens, tokenCount  uintptr
	goStack, emptyStack uintptr
	goPlace, ownStack   uintptr // where Go goes on, and the stack of code that waits for it

	dataDepths [ir.MaxSlide + ir.Top + 1]uintptr // the top of the data stack at each depth from -MaxSlide
	constants  [256]int64                        // floats, which no instruction can hold
}

const _ = uint(ir.LowestAddress - unsafe.Sizeof(block{})) // it must fit there

// stubs are the addresses of the code that all units share.
type stubs struct {
	enter   uintptr // from Go
	exit    uintptr // to Go
	toHost  uintptr // called, to have Go run serve
	resume  uintptr // from serve
	toSite  uintptr // stop with ir.ToSite: the code of every site that has none
	resolve uintptr // return to wherever the return stack says
}

// A tick is the head of a loop, where code can take over from the portable engine.
type tick struct{ site, pc int32 }

// A Compiler holds the machine code of one machine.
type Compiler struct {
	state  *ir.State
	space  *Space
	block  *block
	stubs  stubs
	sites  []uintptr
	ticks  map[tick]uintptr
	cells  [ir.Stacks]uintptr // the address of each stack's first cell
	host   Host
	pooled map[int64]int // where each is among the block's constants
	stop   ir.Stop       // of the latest run
	epoch  int           // changes when code that waits for the host can no longer be resumed
}

// New returns a compiler for a state whose stacks and memory are allocated.
func New(state *ir.State, space *Space, host Host) *Compiler {
	return &Compiler{state: state, space: space, host: host, block: (*block)(unsafe.Pointer(&state.Memory[0]))}
}

// Has reports whether a site has machine code.
func (c *Compiler) Has(site int32) bool {
	return int(site) < len(c.sites) && c.sites[site] != c.stubs.toSite
}

// Reset drops all machine code.
func (c *Compiler) Reset() {
	c.sites, c.ticks = nil, nil
	c.epoch++
	c.space.clear()
}

// Compile emits the code of linked units.
func (c *Compiler) Compile(units []*ir.Unit) error {
	c.epoch++
	err := c.compile(units)
	if errors.Is(err, errFull) {
		c.Reset()
		err = c.compile(units[:1])
	}
	return err
}

func (c *Compiler) compile(units []*ir.Unit) error {
	if c.space.used == 0 {
		if err := c.start(); err != nil {
			return err
		}
	}
	c.coverSites()
	return c.space.add(c.emitUnits(units))
}

func (c *Compiler) start() error {
	if c.space.region == nil {
		if err := c.space.reserve(); err != nil {
			return err
		}
	}
	b := c.block
	for k := range c.state.Stacks {
		stack := &c.state.Stacks[k]
		c.cells[k] = uintptr(unsafe.Pointer(&stack.Cells[0]))
		b.floors[k], b.limits[k] = c.cells[k]+8*uintptr(stack.Floor), c.cells[k]+8*uintptr(stack.Limit)
	}
	for depth := range b.dataDepths {
		b.dataDepths[depth] = b.floors[ir.Data] + 8*uintptr(depth-ir.MaxSlide)
	}
	b.emptyStack, c.ticks, c.pooled = c.space.start(), map[tick]uintptr{}, map[int64]int{}
	return c.space.add(c.emitStubs())
}

func (c *Compiler) coverSites() {
	for len(c.sites) < len(c.state.Code) {
		c.sites = append(c.sites, c.stubs.toSite)
	}
	c.block.sites, c.block.siteCount = uintptr(unsafe.Pointer(&c.sites[0])), uintptr(len(c.sites))
}

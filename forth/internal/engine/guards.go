package engine

import (
	"encoding/binary"
	"slices"

	"github.com/r8forth/r8forth/forth/internal/code"
	"github.com/r8forth/r8forth/forth/internal/ir"
)

// machine answers the lowering's questions.
type machine struct{ *Engine }

func (m machine) Cell(address int64) int64 {
	return int64(binary.LittleEndian.Uint64(m.Memory[address:]))
}

func (m machine) Word(token int64) *code.Body {
	if slot := uint(uint32(token) - m.TokenBase); slot < uint(len(m.Tokens)) && m.Tokens[slot].Value == token {
		return m.sites[m.Tokens[slot].Site].body
	}
	return nil
}

func (m machine) Reserve() (int32, int64) {
	n := m.newSite(site{})
	return n, m.SiteBase + int64(n)
}

// A guard is an instruction that leads to an inlined copy of the word that a token stands for.
type guard struct {
	unit *ir.Unit
	pc   int
}

func (e *Engine) noteGuards(unit *ir.Unit) {
	for pc := range unit.Code {
		if unit.IsGuard(pc) {
			e.guards[unit.Callee(pc)] = append(e.guards[unit.Callee(pc)], guard{unit, pc})
		}
	}
}

// spoilGuards makes all guesses of a word fail from now on, even in code that is running.
func (e *Engine) spoilGuards(body *code.Body) {
	emitted := false
	for _, g := range e.guards[body] {
		// The layout may have turned the guard either way. Nothing is below 0.
		in, spoiled := &g.unit.Code[g.pc], ir.Below
		if _, cond := in.Op.Branch(); cond == ir.NotEqual {
			spoiled = spoiled.Not()
		}
		in.Op, in.Imm = ir.JumpIfImm+ir.Op(spoiled), 0
		emitted = emitted || e.native != nil && e.native.Has(g.unit.Site)
	}
	if delete(e.guards, body); emitted {
		e.upsets++
		e.native.Reset()
	}
}

// dropGuards keeps only the guards in units whose entries are live.
func (e *Engine) dropGuards(live []bool) {
	for body, guards := range e.guards {
		e.guards[body] = slices.DeleteFunc(guards, func(g guard) bool { return !live[g.unit.Site] })
	}
}

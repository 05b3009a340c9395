package ir

import "github.com/r8forth/r8forth/forth/internal/code"

// A Unit is the lowered code of one body, with all that was inlined into it.
type Unit struct {
	Site    int32 // its entry, once it is linked
	Code    []Instr
	Notes   []Note   // one per instruction
	Frames  []Frame  // the first is the unit's own body
	Demands []Demand // in the order of their operations
	Resumes []Resume
}

// A Resume is a site after a word that was inlined along with its return
// address, in case something returns there. PC is -1 if nothing can.
type Resume struct {
	Site int32
	PC   int
}

// A Note ties an instruction to the source.
type Note struct {
	Origin Origin
	Callee int32 // the frame of a Call, Host or Assist, or of the word that a guard has guessed

	// Cells of the return stack: those pushed but not yet written, and those on
	// top of the real one that have been taken or replaced since.
	Unwritten, Stale int16
}

// Callee returns the word that a Call, Host or Assist runs.
func (u *Unit) Callee(pc int) *code.Body { return u.Frames[u.Notes[pc].Callee].Body }

// IsGuard reports whether an instruction compares a token with that of its
// Callee, which is inlined for the case that they are equal.
func (u *Unit) IsGuard(pc int) bool { return u.Code[pc].Op >= JumpIfImm && u.Notes[pc].Callee != 0 }

// An Origin is an operation of one of a unit's frames. Both are -1 for none.
type Origin struct{ Frame, Op int32 }

// A Frame is a use of a word: inlined, called, or the unit itself.
type Frame struct {
	Body   *code.Body
	Caller Origin
}

// A Demand is one of the operations whose checks share the Need at PC. It lets
// a backtrace name the very word that ran out of cells.
type Demand struct {
	PC, Cells int
	Origin    Origin
}

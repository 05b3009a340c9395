package forth

import (
	"github.com/r8forth/r8forth/forth/internal/code"
	"github.com/r8forth/r8forth/forth/source"
)

// A Target makes a machine behave as a board with 16-bit cells and 64 KiB of
// memory. Nothing is inlined, so the return stack is as deep as on the board.
// Its methods may throw. Package words/r8c has the one for the R8C.
type Target interface {
	Layout() Layout

	// Boot starts the board afresh, with its memory zeroed. If a saved system is
	// being restored, saved is what Save returned for it.
	Boot(m *Machine, controls Controls, saved []byte)
	// Save returns all that the target needs to restore memory and its own state.
	Save() []byte

	// Load and Store serve @, !, c@ and c!.
	Load(address uint16) byte
	Store(address uint16, b byte)
	// Writing comes before a word such as fill writes to memory directly, and
	// reports whether that is to have any effect.
	Writing(address uint16, size int) bool

	// These stand in for the Machine's methods of the same names.
	Here() int64
	Unused() int64
	Allot(size int64)
	Append(data []byte)

	// ReadFile and ReadText stand in for Included and EvalAt. They turn source
	// into the lines that the board would get, for Controls.InterpretLine.
	ReadFile(file *source.File)
	ReadText(name string, line int, text string)
	// Number reads a number as the board does.
	Number(text string) (Number, bool)
	// Undefined may throw a better error for a name that is neither word nor number.
	Undefined(name string)
	// Interpreting comes before the text interpreter runs or compiles a word, and
	// reports whether it has dealt with the word itself.
	Interpreting(d *Definition) (done bool)

	// Defining comes before a definition is made.
	Defining(d *Definition)
	// Compiling comes before a call of d is compiled, or with nil, a literal. It
	// may return text as in Word.Forth to run before the call, which see leaves out.
	Compiling(d *Definition) (check string)
	// Mismatch reports whether to go on after control words were wrongly paired,
	// as in begin then. The definition can then be finished, but not run.
	Mismatch() (tolerated bool)

	// Step comes at every call, return and turn of a loop.
	Step()
}

// tellTarget comes before a call of d, or a literal, is compiled.
func (c *Compiler) tellTarget(d *Definition) {
	if !c.m.narrow {
		return
	}
	start := len(c.word.body.Ops)
	c.Forth(c.m.config.Target.Compiling(d))
	for i := range c.word.body.Ops[start:] {
		c.word.body.Ops[start+i].Joined = true
	}
}

// dropSpoiled replaces code whose control words were wrongly paired by a THROW.
func (c *Compiler) dropSpoiled() {
	if c.spoiled {
		c.word.body = &code.Body{Name: c.word.body.Name, File: c.word.body.File}
		c.spoiled = false
		c.Forth("-22 (throw) (unreachable)")
	}
}

// narrowPrimitives stand in for the primitives that depend on the cell size.
func narrowPrimitives() []Word {
	return []Word{
		{Name: "@", Run: func(m *Machine) { m.Push(m.Fetch(m.Pop())) }},
		{Name: "!", Run: func(m *Machine) {
			x, address := m.Pop2()
			m.Store(address, x)
		}},
		{Name: "c@", Run: func(m *Machine) { m.Push(int64(m.config.Target.Load(uint16(m.Pop())))) }},
		{Name: "c!", Run: func(m *Machine) {
			x, address := m.Pop2()
			m.config.Target.Store(uint16(address), byte(x))
		}},
		{Name: "(m*high)", Run: func(m *Machine) { m.Push(m.Pop() * m.Pop() >> 16) }},
		{Name: "(um*high)", Run: func(m *Machine) { m.Push(int64(m.PopUnsigned() * m.PopUnsigned() >> 16)) }},
		{Name: "(um/mod)", Run: func(m *Machine) {
			divisor, dividend := m.PopUnsigned(), m.PopUnsignedDouble().Low
			if dividend>>16 >= divisor {
				m.throwBadDivisor(int64(divisor))
			}
			m.Push(int64(dividend%divisor), int64(dividend/divisor))
		}},
	}
}

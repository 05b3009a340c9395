package forth

import (
	"github.com/r8forth/r8forth/forth/internal/code"
	"github.com/r8forth/r8forth/forth/internal/engine"
	"github.com/r8forth/r8forth/forth/internal/ir"
)

// maxRuns bounds how deeply Go words and Forth words may call each other.
const maxRuns = 2000

// Execute runs a word.
func (m *Machine) Execute(d *Definition) {
	body := m.finishedBody(d)
	if body.IsNumber() {
		m.Push(body.Ops[0].N) // a variable or constant is not worth lowering
		return
	}
	if m.runs++; m.runs > maxRuns {
		m.runs--
		m.Throwf(ReturnStackOverflow, "words that run other words are nested more than %d deep", maxRuns)
	}
	defer func() { m.runs-- }()
	if body.Host != nil {
		body.Host()
		return
	}
	// A catch outside this run is reached by a panic, which unwinds the Go between.
	floor, handler := m.engine.Enter(), m.variable(m.vars.handler)
	m.setVariable(m.vars.handler, 0)
	defer func() {
		m.setVariable(m.vars.handler, handler)
		m.engine.Leave(floor)
	}()
	for !m.runUntilCaught(body) {
		body = nil
	}
}

func (m *Machine) runUntilCaught(body *code.Body) (finished bool) {
	defer func() {
		if finished || m.variable(m.vars.handler) == 0 {
			return
		}
		thrown := recover()
		if e, ok := thrown.(*Error); ok && m.unwind(e) {
			return
		}
		if thrown != nil {
			panic(thrown)
		}
	}()
	m.engine.Run(body)
	return true
}

// unwind does for an error raised in Go what (throw) does in Forth. It fails if
// the program has spoiled the frame that catch left.
func (m *Machine) unwind(e *Error) bool {
	const frameCells = 4
	stacks := &m.engine.Stacks
	returns, depth := &stacks[ir.Returns], m.variable(m.vars.handler)
	if depth <= frameCells || depth > int64(returns.Depth()) {
		return false
	}
	returns.Top = returns.Floor + int(depth) - frameCells
	frame := returns.Cells[returns.Top:]
	for i, k := range [...]ir.Reg{ir.Data, ir.Floats, ir.Locals} {
		if uint64(frame[i]) >= engine.StackCells {
			return false
		}
		stacks[k].Top = stacks[k].Floor + int(frame[i])
	}
	m.setVariable(m.vars.handler, frame[frameCells-1])
	m.Push(int64(e.Code))
	m.lastError = e
	return true
}

// raise throws a code that no catch of this run is waiting for. A code that is
// thrown on keeps the message and place that it had.
func raise(m *Machine) {
	thrown := Code(m.Pop())
	if m.lastError != nil && m.lastError.Code == thrown {
		panic(m.lastError)
	}
	m.Throw(thrown)
}

func (m *Machine) fault(f engine.Fault) {
	switch f.Kind {
	case engine.Underflow:
		m.Throw([...]Code{StackUnderflow, ReturnStackUnderflow, ReturnStackUnderflow, FloatStackUnderflow}[f.Stack])
	case engine.Overflow:
		m.Throw([...]Code{StackOverflow, ReturnStackOverflow, ReturnStackOverflow, FloatStackOverflow}[f.Stack])
	case engine.BadAddress:
		m.throwBadAddress(f.Culprit)
	case engine.BadDivisor:
		m.throwBadDivisor(f.Culprit)
	case engine.BadToken:
		if f.Culprit == 0 && f.In.Macro && !f.In.Builtin {
			m.Throwf(InvalidAddress, "the deferred word %s has not been set: use  ' NAME is %[1]s", f.In.Name)
		}
		m.throwBadToken(f.Culprit)
	case engine.BadArity:
		m.Throwf(Unsupported, "the built-in word %s does not keep to its Arity", f.In.Name)
	case engine.BadReturn:
		m.Throwf(ReturnImbalance, "the return stack does not hold a return address: each >r needs its r>, and exit in a do loop needs unloop")
	}
}

func (m *Machine) throwBadDivisor(divisor int64) {
	if divisor == 0 {
		m.Throw(DivisionByZero)
	}
	m.Throwf(ResultOutOfRange, "the quotient does not fit in a cell")
}

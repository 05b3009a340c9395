package forth

import (
	"math"

	"github.com/r8forth/r8forth/forth/internal/engine"
	"github.com/r8forth/r8forth/forth/internal/ir"
)

// StackCells is the most cells that each stack holds: 1,048,576.
const StackCells = engine.StackCells

// CellSize returns the bytes in a cell: 8, or 2 with a Target.
func (m *Machine) CellSize() int64 {
	if m.narrow {
		return 2
	}
	return 8
}

// wrap cuts x to the width of a cell.
func (m *Machine) wrap(x int64) int64 {
	if m.narrow {
		return int64(int16(x))
	}
	return x
}

// unsigned reads a cell as a number without a sign.
func (m *Machine) unsigned(x int64) uint64 {
	if m.narrow {
		return uint64(uint16(x))
	}
	return uint64(x)
}

// Push puts cells on the data stack, the last on top.
func (m *Machine) Push(cells ...int64) {
	s := m.data
	if s.Top+len(cells) > s.Limit {
		m.Throw(StackOverflow)
	}
	for _, x := range cells {
		s.Cells[s.Top] = m.wrap(x)
		s.Top++
	}
}

// PushFlag pushes -1 for true and 0 for false.
func (m *Machine) PushFlag(flag bool) {
	if flag {
		m.Push(-1)
	} else {
		m.Push(0)
	}
}

// Pop takes the top cell off the data stack. Outside a word, check Depth first.
func (m *Machine) Pop() int64 {
	s := m.data
	if s.Top <= s.Floor {
		m.Throw(StackUnderflow)
	}
	s.Top--
	return s.Cells[s.Top]
}

// Pop2 pops two cells, of which b was on top.
func (m *Machine) Pop2() (a, b int64) {
	s := m.data
	if s.Top-2 < s.Floor {
		m.Throw(StackUnderflow)
	}
	s.Top -= 2
	return s.Cells[s.Top], s.Cells[s.Top+1]
}

// PopUnsigned pops a cell as a number without a sign.
func (m *Machine) PopUnsigned() uint64 { return m.unsigned(m.Pop()) }

// Depth returns the number of cells on the data stack.
func (m *Machine) Depth() int { return m.data.Depth() }

// Stack returns the data stack itself, top last. It is valid until the machine runs again.
func (m *Machine) Stack() []int64 { return m.data.Cells[m.data.Floor:m.data.Top:m.data.Top] }

// PushFloat puts a number on the float stack.
func (m *Machine) PushFloat(f float64) {
	s := &m.engine.Stacks[ir.Floats]
	if s.Top >= s.Limit {
		m.Throw(FloatStackOverflow)
	}
	s.Cells[s.Top] = int64(math.Float64bits(f))
	s.Top++
}

// PopFloat takes the top number off the float stack.
func (m *Machine) PopFloat() float64 {
	s := &m.engine.Stacks[ir.Floats]
	if s.Top <= s.Floor {
		m.Throw(FloatStackUnderflow)
	}
	s.Top--
	return math.Float64frombits(uint64(s.Cells[s.Top]))
}

// Floats returns a copy of the float stack, top last.
func (m *Machine) Floats() []float64 {
	s := &m.engine.Stacks[ir.Floats]
	floats := make([]float64, s.Depth())
	for i := range floats {
		floats[i] = math.Float64frombits(uint64(s.Cells[s.Floor+i]))
	}
	return floats
}

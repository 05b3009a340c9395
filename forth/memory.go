package forth

import (
	"encoding/binary"
	"fmt"

	"github.com/r8forth/r8forth/forth/internal/ir"
)

func (m *Machine) throwBadAddress(address int64) {
	m.Throwf(InvalidAddress, "invalid address: %d", address)
}

// Bytes returns size bytes of memory for reading. They are not a copy, and must
// not be kept once the word returns.
func (m *Machine) Bytes(address, size int64) []byte {
	memory, lowest := m.engine.Memory, int64(ir.LowestAddress)
	if m.narrow {
		address, size, lowest = int64(uint16(address)), int64(uint16(size)), 0
	}
	if size == 0 {
		return nil
	}
	if !(Region{lowest, int64(len(memory))}).holds(address, size) {
		if address >= lowest && address < int64(len(memory)) {
			m.Throwf(InvalidAddress, "invalid length: %d bytes at %d", size, address)
		}
		m.throwBadAddress(address)
	}
	return memory[address : address+size : address+size]
}

// Writable is Bytes, for writing.
func (m *Machine) Writable(address, size int64) []byte {
	bytes := m.Bytes(address, size)
	if m.narrow && len(bytes) > 0 && !m.config.Target.Writing(uint16(address), len(bytes)) {
		return make([]byte, len(bytes))
	}
	return bytes
}

// PopBytes pops an address and a length, and returns those Bytes.
func (m *Machine) PopBytes() []byte { return m.Bytes(m.Pop2()) }

// PopString pops an address and a length, and returns a copy of that text, of at most 32 MiB.
func (m *Machine) PopString() string {
	text := m.PopBytes()
	if int64(len(text)) > m.maxFile() {
		m.Throwf(StringOverflow, "a string of %d bytes is too long", len(text))
	}
	return string(text)
}

// PushString pushes the address and length of a transient copy of text. It lasts
// until about 4 MiB of others have been made.
func (m *Machine) PushString(text string) {
	room, size := m.layout.Strings, int64(len(text))
	if size > room.size() {
		m.Throwf(StringOverflow, "a string of %d bytes is too long", size)
	}
	if !room.holds(m.transient, size) {
		m.transient = room.Start
	}
	copy(m.engine.Memory[m.transient:], text)
	m.Push(m.transient, size)
	m.transient += size
	m.transientEnd = max(m.transientEnd, m.transient)
}

// Fetch returns the cell at an address.
func (m *Machine) Fetch(address int64) int64 {
	if m.narrow {
		target := m.config.Target
		return m.wrap(int64(target.Load(uint16(address))) | int64(target.Load(uint16(address+1)))<<8)
	}
	return int64(binary.LittleEndian.Uint64(m.Bytes(address, 8)))
}

// Store sets the cell at an address.
func (m *Machine) Store(address, x int64) {
	if m.narrow {
		m.config.Target.Store(uint16(address), byte(x))
		m.config.Target.Store(uint16(address+1), byte(x>>8))
		return
	}
	binary.LittleEndian.PutUint64(m.Bytes(address, 8), uint64(x))
}

// variable reads one of the machine's own variables, whose address needs no check.
func (m *Machine) variable(address int64) int64 {
	if m.narrow {
		return int64(int16(binary.LittleEndian.Uint16(m.engine.Memory[address:])))
	}
	return int64(binary.LittleEndian.Uint64(m.engine.Memory[address:]))
}

func (m *Machine) setVariable(address, x int64) {
	if m.narrow {
		binary.LittleEndian.PutUint16(m.engine.Memory[address:], uint16(x))
	} else {
		binary.LittleEndian.PutUint64(m.engine.Memory[address:], uint64(x))
	}
}

// Here returns the next free address of data space.
func (m *Machine) Here() int64 {
	if m.narrow {
		return m.config.Target.Here()
	}
	moved := m.variable(m.vars.here)
	if !m.layout.dictionary.holds(moved, 0) {
		m.setHere(m.here)
		m.Throwf(InvalidAddress, "dp was set to %d, which is outside data space; it is put back", moved)
	}
	m.here = moved
	return moved
}

func (m *Machine) setHere(address int64) {
	m.here = address
	m.setVariable(m.vars.here, address)
}

// reserveWords are what the shortcuts that lay data down are made of: ( size -- address | 0 ).
// The first takes at most a cell.
func (m *Machine) reserveWords() []Word {
	fits := fmt.Sprintf(" %d - %d u< ", m.layout.dictionary.Start, m.layout.dictionary.size()-8)
	return []Word{
		{Name: "(reserve)", Forth: "(dp) @  dup" + fits + "if  swap over + (dp) !  else  drop drop 0  then"},
		{Name: "(reserve-any)", Forth: "dup (dp) @ +" + fits + "if  (reserve)  else  drop 0  then"},
	}
}

// roomyWord tells the shortcuts that 256 bytes from an address are all valid: ( address -- flag ).
func (m *Machine) roomyWord() Word {
	return Word{Name: "(roomy?)", Forth: fmt.Sprintf("%d - %d u<", ir.LowestAddress, len(m.engine.Memory)-ir.LowestAddress-256)}
}

// Unused returns the bytes of data space that are left.
func (m *Machine) Unused() int64 {
	if m.narrow {
		return m.config.Target.Unused()
	}
	return m.layout.dictionary.End - m.Here()
}

// Allot reserves data space, or gives it back, and returns where Here was.
func (m *Machine) Allot(size int64) int64 {
	address := m.Here()
	switch {
	case m.narrow:
		m.config.Target.Allot(size)
	case size > m.Unused():
		m.Throwf(DictionaryOverflow, "the dictionary is full: %d bytes wanted, %d left", size, m.Unused())
	case size < m.layout.dictionary.Start-address:
		m.Throwf(DictionaryOverflow, "cannot give back %d bytes: only %d are in use", uint64(-size), address-m.layout.dictionary.Start)
	default:
		m.setHere(address + size)
	}
	return address
}

// Append lays bytes down in data space, and returns their address.
func (m *Machine) Append(data []byte) int64 {
	if m.narrow {
		address := m.Here()
		m.config.Target.Append(data)
		return address
	}
	address := m.Allot(int64(len(data)))
	copy(m.Bytes(address, int64(len(data))), data)
	return address
}

// Comma lays a cell down in data space.
func (m *Machine) Comma(x int64) {
	var cell [8]byte
	binary.LittleEndian.PutUint64(cell[:], uint64(x))
	m.Append(cell[:m.CellSize()])
}

// Align makes Here a multiple of the cell size. It pads with spaces, as programs for Gforth may count on.
func (m *Machine) Align() {
	size := -m.Here() & (m.CellSize() - 1)
	if address := m.Allot(size); !m.narrow {
		copy(m.Bytes(address, size), "       ")
	}
}

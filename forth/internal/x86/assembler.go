package x86

import "encoding/binary"

// An Assembler collects machine code that will run at Origin.
type Assembler struct {
	Origin uintptr
	code   []byte
	labels []uintptr
	fixups []fixup
}

// A Label is a place in code, which may be used before it is placed.
type Label int

type fixup struct {
	end    int // of the 32-bit distance
	target Label
}

// Here returns the address of the next instruction.
func (a *Assembler) Here() uintptr { return a.Origin + uintptr(len(a.code)) }

// LabelAt returns a label for an address. At 0, it is yet to be placed.
func (a *Assembler) LabelAt(address uintptr) Label {
	a.labels = append(a.labels, address)
	return Label(len(a.labels) - 1)
}

// NewLabel returns a label that is yet to be placed.
func (a *Assembler) NewLabel() Label { return a.LabelAt(0) }

// Place puts a label at the next instruction.
func (a *Assembler) Place(l Label) { a.labels[l] = a.Here() }

// Address returns where a label has been placed.
func (a *Assembler) Address(l Label) uintptr { return a.labels[l] }

// Finish returns the code, once all labels are placed.
func (a *Assembler) Finish() []byte {
	for _, f := range a.fixups {
		binary.LittleEndian.PutUint32(a.code[f.end-4:], uint32(a.labels[f.target]-a.Origin-uintptr(f.end)))
	}
	return a.code
}

func (a *Assembler) bytes(b ...byte) { a.code = append(a.code, b...) }
func (a *Assembler) int32(n int32)   { a.code = binary.LittleEndian.AppendUint32(a.code, uint32(n)) }

// Op emits an instruction on a register and another operand.
func (a *Assembler) Op(op Op, reg, other Operand) {
	if prefix := byte(op >> 24); prefix != 0 {
		a.bytes(prefix)
	}
	rex := reg.reg>>3<<2 | other.index>>3<<1 | other.reg>>3
	if op&wide != 0 {
		rex |= 8
	}
	if rex != 0 || op&byteWide != 0 {
		a.bytes(0x40 | rex)
	}
	if escape := byte(op >> 8); escape != 0 {
		a.bytes(escape)
	}
	a.bytes(byte(op))
	a.operands(reg.reg&7<<3, other)
}

func (a *Assembler) operands(reg byte, o Operand) {
	const useIndex, noIndex, noBase = 4, 4, 5
	base, index := o.reg&7, o.shift<<6|o.index&7<<3
	mode := byte(0x80) // a 32-bit offset follows
	switch {
	case !o.IsMemory():
		a.bytes(0xC0 | reg | base)
		return
	case o.kind == scaled:
		a.bytes(reg|useIndex, index|noBase)
		a.int32(o.offset)
		return
	case o.offset == 0 && base != noBase:
		mode = 0
	case o.offset == int32(int8(o.offset)):
		mode = 0x40
	}
	switch {
	case o.kind == indexed:
		a.bytes(mode|reg|useIndex, index|base)
	case base == useIndex:
		a.bytes(mode|reg|useIndex, noIndex<<3|base)
	default:
		a.bytes(mode | reg | base)
	}
	switch mode {
	case 0x40:
		a.bytes(byte(o.offset))
	case 0x80:
		a.int32(o.offset)
	}
}

// Unary emits an instruction on one operand.
func (a *Assembler) Unary(op Unary, o Operand) { a.Op(Op(op), op.digit(), o) }

// Shift emits Shl, Shr or Sar by a number of bits.
func (a *Assembler) Shift(op Unary, o Operand, bits uint8) {
	a.Op(wide|0xC1, op.digit(), o)
	a.bytes(bits)
}

// Imm emits Add, Or, And, Sub, Xor, Cmp, Test or Load, with a number as the source.
func (a *Assembler) Imm(op Op, o Operand, n int32) {
	digit := R(int(op >> 3 & 7))
	switch {
	case op == Test:
		a.Op(wide|0xF7, R(0), o)
	case op == Load:
		a.Op(wide|0xC7, R(0), o)
	case n == int32(int8(n)):
		a.Op(wide|0x83, digit, o)
		a.bytes(byte(n))
		return
	default:
		a.Op(wide|0x81, digit, o)
	}
	a.int32(n)
}

// StoreByte emits setting a byte of memory.
func (a *Assembler) StoreByte(o Operand, n byte) {
	a.Op(0xC6, R(0), o)
	a.bytes(n)
}

// MulImm emits reg = o * n.
func (a *Assembler) MulImm(reg, o Operand, n int32) {
	a.Op(wide|0x69, reg, o)
	a.int32(n)
}

// Const emits loading any number into a general register. It keeps the flags.
func (a *Assembler) Const(reg Operand, n int64) {
	switch {
	case n == int64(uint32(n)):
		if reg.reg >= 8 {
			a.bytes(0x41)
		}
		a.bytes(0xB8 | reg.reg&7)
		a.int32(int32(n))
	case Fits32(n):
		a.Imm(Load, reg, int32(n))
	default:
		a.bytes(0x48|reg.reg>>3, 0xB8|reg.reg&7)
		a.code = binary.LittleEndian.AppendUint64(a.code, uint64(n))
	}
}

// FlipTopBit emits inverting bit 63.
func (a *Assembler) FlipTopBit(o Operand) {
	a.Op(wide|0x0FBA, R(7), o)
	a.bytes(63)
}

// MaskEqual emits setting all bits of a float register if it equals o, and otherwise none.
func (a *Assembler) MaskEqual(reg, o Operand) {
	a.Op(0xF2<<24|0x0FC2, reg, o)
	a.bytes(0)
}

// SetIf emits setting the low byte of a register to 1 if c holds, and otherwise to 0.
func (a *Assembler) SetIf(c Cond, reg Operand) { a.Op(byteWide|0x0F90|Op(c), R(0), reg) }

// SignExtend emits filling rdx with the sign of rax.
func (a *Assembler) SignExtend() { a.bytes(0x48, 0x99) }

// Return emits a return.
func (a *Assembler) Return() { a.bytes(0xC3) }

func (a *Assembler) branch(target Label, opcode ...byte) {
	a.bytes(opcode...)
	a.int32(0)
	a.fixups = append(a.fixups, fixup{len(a.code), target})
}

// Call emits a call.
func (a *Assembler) Call(target Label) { a.branch(target, 0xE8) }

// Jump emits a jump.
func (a *Assembler) Jump(target Label) { a.branch(target, 0xE9) }

// JumpIf emits a jump that is taken if c holds.
func (a *Assembler) JumpIf(c Cond, target Label) { a.branch(target, 0x0F, 0x80|byte(c)) }

// Align pads with instructions that do nothing, up to a multiple of a power of two.
func (a *Assembler) Align(size uintptr) {
	nops := [...]string{
		"", "\x90", "\x66\x90", "\x0F\x1F\x00", "\x0F\x1F\x40\x00", "\x0F\x1F\x44\x00\x00", "\x66\x0F\x1F\x44\x00\x00",
		"\x0F\x1F\x80\x00\x00\x00\x00", "\x0F\x1F\x84\x00\x00\x00\x00\x00",
	}
	for a.Here()%size != 0 {
		a.code = append(a.code, nops[min(-a.Here()%size, 8)]...)
	}
}

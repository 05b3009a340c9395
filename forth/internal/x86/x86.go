// Package x86 encodes the few amd64 instructions that the native engine uses.
package x86

// An Operand is a register or a place in memory.
type Operand struct {
	kind   kind
	reg    uint8 // the register, or the base of an address
	index  uint8
	shift  uint8
	offset int32
}

type kind uint8

const (
	general kind = iota
	vector
	based   // [reg + offset]
	indexed // [reg + index<<shift + offset]
	scaled  // [index<<shift + offset]
)

// R returns general register n: rax, rcx, rdx, rbx, rsp, rbp, rsi, rdi, then r8 to r15.
func R(n int) Operand { return Operand{kind: general, reg: uint8(n)} }

// XMM returns float register n.
func XMM(n int) Operand { return Operand{kind: vector, reg: uint8(n)} }

// At returns the memory at an offset from the address in a register.
func (o Operand) At(offset int32) Operand { return Operand{kind: based, reg: o.reg, offset: offset} }

// Indexed returns the memory at o + index<<shift + offset. The shift is at most 3.
func (o Operand) Indexed(index Operand, shift uint8, offset int32) Operand {
	return Operand{indexed, o.reg, index.reg, shift, offset}
}

// Scaled returns the memory at o<<shift + offset. The shift is at most 3.
func (o Operand) Scaled(shift uint8, offset int32) Operand {
	switch shift {
	case 0:
		return o.At(offset)
	case 1:
		return o.Indexed(o, 0, offset)
	}
	return Operand{kind: scaled, index: o.reg, shift: shift, offset: offset}
}

// IsGeneral reports whether o is a general register.
func (o Operand) IsGeneral() bool { return o.kind == general }

// IsXMM reports whether o is a float register.
func (o Operand) IsXMM() bool { return o.kind == vector }

// IsMemory reports whether o is a place in memory.
func (o Operand) IsMemory() bool { return o.kind >= based }

// An Op is an instruction on a register and another operand. Unless its name
// says Store, the register is the destination. From the top byte down it holds
// a prefix, flags, 0F or nothing, and the opcode.
type Op uint32

const (
	wide     = 1 << 16 // a 64-bit operation
	byteWide = 1 << 17 // on the low byte of a register
)

// Integer instructions.
const (
	Add       Op = wide | 0x03
	Or        Op = wide | 0x0B
	And       Op = wide | 0x23
	Sub       Op = wide | 0x2B
	SubBorrow Op = wide | 0x1B
	Xor       Op = wide | 0x33
	Xor32     Op = 0x33
	Cmp       Op = wide | 0x3B
	Test      Op = wide | 0x85
	Imul      Op = wide | 0x0FAF
	Lea       Op = wide | 0x8D
	Lea32     Op = 0x8D
	Load      Op = wide | 0x8B
	Load32    Op = 0x8B
	Load16    Op = 0x0FB7
	Load8     Op = 0x0FB6
	Store     Op = wide | 0x89
	Store32   Op = 0x89
	Store16   Op = 0x66<<24 | 0x89
	Store8    Op = byteWide | 0x88
)

// Float instructions. The register is an XMM, except for Truncate.
const (
	CopyFloat Op = 0x0F28
	LoadBits  Op = 0x66<<24 | wide | 0x0F6E // from a general register
	StoreBits Op = 0x66<<24 | wide | 0x0F7E // to one
	AddFloat  Op = 0xF2<<24 | 0x0F58
	MulFloat  Op = 0xF2<<24 | 0x0F59
	SubFloat  Op = 0xF2<<24 | 0x0F5C
	DivFloat  Op = 0xF2<<24 | 0x0F5E
	SqrtFloat Op = 0xF2<<24 | 0x0F51
	AndFloat  Op = 0x0F54
	XorFloat  Op = 0x0F57
	CmpFloat  Op = 0x66<<24 | 0x0F2E
	Convert   Op = 0xF2<<24 | wide | 0x0F2A
	Truncate  Op = 0xF2<<24 | wide | 0x0F2C
)

// A Unary is an instruction on one operand: an Op, with the digit that selects it in bits 20 to 22.
type Unary uint32

// Instructions on one operand. The shifts go by CL, or with Shift by a number.
const (
	Neg      Unary = 3<<20 | wide | 0xF7
	MulWide  Unary = 4<<20 | wide | 0xF7
	ImulWide Unary = 5<<20 | wide | 0xF7
	Div      Unary = 6<<20 | wide | 0xF7
	Idiv     Unary = 7<<20 | wide | 0xF7
	Shl      Unary = 4<<20 | wide | 0xD3
	Shr      Unary = 5<<20 | wide | 0xD3
	Sar      Unary = 7<<20 | wide | 0xD3
	CallTo   Unary = 2<<20 | 0xFF
	JumpTo   Unary = 4<<20 | 0xFF
	Push     Unary = 6<<20 | 0xFF
	Pop      Unary = 0x8F
)

func (u Unary) digit() Operand { return R(int(u >> 20 & 7)) }

// A Cond is a state of the flags.
type Cond uint8

// The conditions. Below and Above compare without signs.
const (
	Overflow Cond = 0x0
	Below    Cond = 0x2
	Equal    Cond = 0x4
	Above    Cond = 0x7
	Negative Cond = 0x8
	Less     Cond = 0xC
	Greater  Cond = 0xF
)

// Not returns the opposite condition.
func (c Cond) Not() Cond { return c ^ 1 }

// MoveIf returns the Op that loads its register only if c holds.
func MoveIf(c Cond) Op { return wide | 0x0F40 | Op(c) }

// Fits32 reports whether n can be an instruction's immediate or offset.
func Fits32(n int64) bool { return n == int64(int32(n)) }

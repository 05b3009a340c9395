// Package ir is the register code that both engines run, and the machine state
// that it works on.
package ir

// A Reg names one of the 256 cells in a window that slides with the top of the
// data stack:
//
//	0 ............ Top-1 | Top ......... | FirstTemp ... | FirstFloat ... 255
//	cells on the stack   | room to push  | temporaries   | float temporaries
//
// So an operand can be a stack cell in place, or a value that never reaches the
// stack. Temporaries hold nothing across an instruction that moves the window.
type Reg uint8

// The parts of the window.
const (
	Top        = 96
	FirstTemp  = 160
	FirstFloat = 224
	Window     = 256
)

// IsTemp reports whether r is a temporary of either class.
func (r Reg) IsTemp() bool { return r >= FirstTemp }

// IsFloat reports whether r is a float temporary.
func (r Reg) IsFloat() bool { return r >= FirstFloat }

// An Instr is one instruction. Each Op says which fields it uses.
type Instr struct {
	Op      Op
	D, A, B Reg
	Aux     int32
	Imm     int64
}

// Slide returns the cells by which a call, return or in-place loop first moves
// the top of the data stack. It is kept in B.
func (in *Instr) Slide() int { return int(int8(in.B)) }

// An Op is an instruction's operation.
type Op uint8

// Operations that only compute D. Those marked ! can fault.
const (
	Const     Op = iota // Imm
	Move                // A, bit for bit
	AddImm              // A + Imm
	Scale               // A<<B + Imm, where B is a number
	Add                 // A + B
	AddScaled           // A + B<<Imm
	Sub                 // A - B
	SubFrom             // Imm - A
	Mul
	MulImm
	And
	AndImm
	Or
	OrImm
	Xor
	XorImm
	Shl // by B; 0 from 64 on
	Shr
	ShrImm
	Sar // by B, at most 63
	SarImm
	Min
	Max
	MulHigh  // upper half of the signed product
	UMulHigh // upper half of the unsigned product
	Div      // ! floored
	Mod      // ! floored
	DivImm   // floored, by Imm > 2
	ModImm
	UDivWide // ! the double A B, by register Aux; first, register Imm gets the remainder
	Wrap16   // A, sign-extended from 16 bits (which only the portable engine runs)
	Set      // -1 if condition Aux holds of A and B, else 0
	SetImm   // the same, of A and Imm
	FAdd
	FSub
	FMul
	FDiv
	FSqrt
	FNeg
	FAbs
	IntToFloat
	FloatToInt // truncating; if out of range Imm, which is the smallest integer
	Load8      // ! from address A<<B + Imm, where B is a number
	Load16     // !
	Load32     // !
	Load64     // !
	Load8Sum   // ! from address A + B<<Aux + Imm
	Load64Sum  // !
	LoadAt     // the cell at address Imm, which is known to be valid
	Peek       // the cell Imm above the top of stack B
	Depth      // the depth of stack B
)

// Operations with an effect.
const (
	Store8 Op = iota + Depth + 1 // ! D, to the address of a Load
	Store16
	Store32
	Store64
	StoreAt // D, to the address of a LoadAt
	Poke    // D, to the place of a Peek
	// Likewise, of the number in Aux.
	Store8Imm
	Store64Imm
	StoreAtImm
	PokeImm
	AddAt // add Aux to the cell of a LoadAt

	Need     // ! stack B must hold Imm cells
	Adjust   // ! move the top of stack B by Imm
	SetDepth // ! pop the depth that stack B is to have
	Pick     // ! pop n, and push the cell that has n above it on stack B
	Roll     // ! pop n, and move such a cell of the data stack to the top; it burns n of fuel
	Fault    // ! never reached, except through a forged return address

	// Control leaves the unit after Slide. Aux is the site to come back to, or
	// Tail. All stacks are in memory.
	Call    // the word whose entry is site Imm
	Execute // ! the word whose token is A
	Host    // a Go function
	Return

	// Control comes back with the temporaries as they were, and nothing else assumed to be in memory.
	Tick   // burn fuel: at a loop's head, and now and then in long code
	Assist // the Go function of site Aux, with the tops of data and floats raised by B and A meanwhile

	// Jumps go to the instruction Aux after this one. Loops jump to a Tick.
	Jump
	Loop            // D++, and jump unless D = A
	LoopImm         // D++, and jump unless D = Imm
	PlusLoop        // D += A, and jump unless that crossed the limit B
	PlusLoopImm     // likewise by Imm
	LoopInPlace     // ! Slide, then Loop with index and limit on the return stack
	PlusLoopInPlace // ! likewise by A, with cells narrower by Imm bits
	JumpIf          // JumpIf+c jumps if condition c holds of A and B
	JumpIfImm       = JumpIf + Op(conditions)
)

// Keeps reports whether a temporary may be used after an Assist. Its Imm has a
// bit for each of the first 32 of either class.
func (in *Instr) Keeps(r Reg) bool { return KeepBit(r)&^in.Imm == 0 }

// KeepBit returns the bit of a temporary for Keeps, or 0 if it is always kept.
func KeepBit(r Reg) int64 {
	if r.IsFloat() {
		return 1 << (32 + r - FirstFloat)
	}
	return int64(uint32(1) << (r - FirstTemp))
}

// Tail is the Aux of a Call or Execute that leaves no return address.
const Tail = -1

// Computes reports whether the operation's only result is D.
func (op Op) Computes() bool { return op <= Depth }

// Jumps reports whether Aux is the distance to another instruction.
func (op Op) Jumps() bool { return op >= Jump }

// FallsThrough reports whether the next instruction may run after this one.
func (in *Instr) FallsThrough() bool {
	switch in.Op {
	case Call, Execute:
		return in.Aux != Tail
	case Return, Fault, Jump:
		return false
	}
	return true
}

// Branch splits a conditional jump into JumpIf or JumpIfImm, and its condition.
// Other operations are returned as they are.
func (op Op) Branch() (Op, Cond) {
	switch {
	case op >= JumpIfImm:
		return JumpIfImm, Cond(op - JumpIfImm)
	case op >= JumpIf:
		return JumpIf, Cond(op - JumpIf)
	}
	return op, 0
}

// A Cond compares two values.
type Cond uint8

// Each condition is followed by its opposite.
const (
	Equal Cond = iota
	NotEqual
	Less
	NotLess
	Below // unsigned
	NotBelow
	Disjoint // no bit in common
	NotDisjoint
	FEqual
	NotFEqual
	FLess
	NotFLess
	FAtMost
	NotFAtMost
	conditions
)

// Not returns the opposite condition.
func (c Cond) Not() Cond { return c ^ 1 }

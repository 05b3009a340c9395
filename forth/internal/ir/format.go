package ir

import (
	"fmt"
	"strings"
)

// forms gives each operation's listing. A capital letter stands for a field:
// registers D, A, B, C (in Aux) and E (in Imm), the Immediate, the number X in Aux, the shift N,
// the Stack, the Label, the Word called, the condition Q and the slide P.
var forms = [...]string{
	Const: "D = I", Move: "D = A", AddImm: "D = A + I", Scale: "D = A<<N + I",
	Add: "D = A + B", AddScaled: "D = A + B<<I", Sub: "D = A - B", SubFrom: "D = I - A",
	Mul: "D = A * B", MulImm: "D = A * I", And: "D = A and B", AndImm: "D = A and I",
	Or: "D = A or B", OrImm: "D = A or I", Xor: "D = A xor B", XorImm: "D = A xor I",
	Shl: "D = A lshift B", Shr: "D = A rshift B", ShrImm: "D = A rshift I",
	Sar: "D = A arshift B", SarImm: "D = A arshift I", Min: "D = A min B", Max: "D = A max B",
	MulHigh: "D = high A * B", UMulHigh: "D = high A u* B",
	Div: "D = A / B", Mod: "D = A mod B", DivImm: "D = A / I", ModImm: "D = A mod I", UDivWide: "E, D = B:A u/mod C",
	Wrap16: "D = 16 bits of A", Set: "D = A Q B", SetImm: "D = A Q I",
	FAdd: "D = A f+ B", FSub: "D = A f- B", FMul: "D = A f* B", FDiv: "D = A f/ B",
	FSqrt: "D = fsqrt A", FNeg: "D = fnegate A", FAbs: "D = fabs A",
	IntToFloat: "D = s>f A", FloatToInt: "D = f>s A",
	Load8: "D = byte[A<<N + I]", Load16: "D = word[A<<N + I]", Load32: "D = long[A<<N + I]",
	Load64: "D = cell[A<<N + I]", LoadAt: "D = cell[I]", Peek: "D = S[I]", Depth: "D = depth of S",
	Load8Sum: "D = byte[A + B<<X + I]", Load64Sum: "D = cell[A + B<<X + I]", AddAt: "cell[I] += X",
	Store8: "byte[A<<N + I] = D", Store16: "word[A<<N + I] = D", Store32: "long[A<<N + I] = D",
	Store64: "cell[A<<N + I] = D", StoreAt: "cell[I] = D", Poke: "S[I] = D",
	Store8Imm: "byte[A<<N + I] = X", Store64Imm: "cell[A<<N + I] = X", StoreAtImm: "cell[I] = X", PokeImm: "S[I] = X",
	Need: "need I on S", Adjust: "move S by I", SetDepth: "pop depth of S", Pick: "pick from S", Roll: "roll", Fault: "fault",
	Call: "Pcall W", Execute: "Pexecute A", Host: "Pgo W", Return: "Preturn", Tick: "tick", Assist: "ask W",
	Jump: "goto L", Loop: "D++, goto L unless A", LoopImm: "D++, goto L unless I",
	PlusLoop: "D += A, goto L unless past B", PlusLoopImm: "D += I, goto L unless past B",
	LoopInPlace: "Ploop to L", PlusLoopInPlace: "Ploop by A to L",
	JumpIf: "if A Q B goto L", JumpIfImm: "if A Q I goto L",
}

var (
	stackNames     = [...]string{"data", "returns", "locals", "floats"}
	conditionNames = [...]string{"=", "<>", "<", ">=", "u<", "u>=", "misses", "meets", "f=", "f<>", "f<", "not f<", "f<=", "not f<="}
)

func (r Reg) String() string {
	switch {
	case r.IsFloat():
		return fmt.Sprintf("f%d", r-FirstFloat)
	case r.IsTemp():
		return fmt.Sprintf("t%d", r-FirstTemp)
	}
	return fmt.Sprintf("data[%d]", int(r)-Top)
}

// Regs calls visit for each register that the instruction names.
func (in *Instr) Regs(visit func(Reg)) {
	op, _ := in.Op.Branch()
	for _, field := range []byte(forms[op]) {
		if field >= 'A' && field <= 'E' {
			visit(in.reg(field))
		}
	}
}

func (in *Instr) reg(field byte) Reg {
	return [...]Reg{in.A, in.B, Reg(in.Aux), in.D, Reg(in.Imm)}[field-'A']
}

// String lists the unit, an instruction a line.
func (u *Unit) String() string {
	var text strings.Builder
	for pc := range u.Code {
		op, _ := u.Code[pc].Op.Branch()
		fmt.Fprintf(&text, "%4d  ", pc)
		for _, field := range []byte(forms[op]) {
			text.WriteString(u.field(pc, field))
		}
		text.WriteByte('\n')
	}
	return strings.NewReplacer("<<0 ", " ", " + 0]", "]", "+ -", "- ").Replace(text.String())
}

func (u *Unit) field(pc int, field byte) string {
	in := &u.Code[pc]
	switch field {
	case 'A', 'B', 'C', 'D', 'E':
		return in.reg(field).String()
	case 'I':
		return fmt.Sprint(in.Imm)
	case 'X':
		return fmt.Sprint(in.Aux)
	case 'N':
		return fmt.Sprint(int(in.B))
	case 'S':
		return stackNames[in.B]
	case 'L':
		return fmt.Sprint(pc + int(in.Aux))
	case 'W':
		return u.Callee(pc).Name
	case 'Q':
		if _, cond := in.Op.Branch(); in.Op.Jumps() {
			return conditionNames[cond]
		}
		return conditionNames[in.Aux]
	case 'P':
		if in.Slide() == 0 {
			return ""
		}
		return fmt.Sprintf("move data by %d, ", in.Slide())
	}
	return string(field)
}

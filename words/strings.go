package words

import (
	"bytes"
	"slices"

	"github.com/r8forth/r8forth/forth"
)

// String returns the words that trim, copy, compare and search strings.
func String() forth.WordSet {
	return forth.WordSet{Name: "String", Words: slices.Concat(stringWords, substitutionWords)}
}

var stringWords = []forth.Word{
	{Name: "/string", Effect: "( addr u n -- addr+n u-n )", Help: "Drop the first n bytes of a string.",
		Example: `s" hello" 2 /string type`, Prints: "llo", Forth: "tuck - >r + r>"},
	{Name: "-trailing", Effect: "( addr u -- addr u' )", Help: "Drop the spaces at the end of a string.",
		Example: `s" hi  " -trailing nip .`, Prints: "2 ", Shortcut: trimShortcut,
		Arity: forth.Arity{In: 2, Out: 2}, Run: func(m *forth.Machine) {
			address, length := m.Pop2()
			m.Push(address, int64(len(bytes.TrimRight(m.Bytes(address, length), " "))))
		}},
	{Name: "blank", Effect: "( addr u -- )", Help: "Set u bytes to spaces.",
		Example: "pad 2 blank pad c@ .", Prints: "32 ", Forth: "32 fill"},
	{Name: "cmove", Effect: "( from to u -- )", Help: "Copy u bytes one by one, lowest first. Where the areas overlap, this repeats a pattern.",
		Example: `s" ab" pad swap move pad pad 2 + 4 cmove pad 6 type`, Prints: "ababab",
		Arity: forth.Arity{In: 3}, Run: copyUpward, Shortcut: cmoveShortcut},
	{Name: "cmove>", Effect: "( from to u -- )", Help: "Copy u bytes one by one, highest first.",
		Example: `s" abc" pad swap move pad pad 1+ 3 cmove> pad 4 type`, Prints: "aabc",
		Arity: forth.Arity{In: 3}, Run: copyDownward, Shortcut: cmoveDownShortcut},
	{Name: "compare", Effect: "( addr1 u1 addr2 u2 -- n )", Help: "Give -1, 0 or 1 as the first string sorts before, with or after the second, byte by byte.",
		Example: `s" apple" s" pear" compare .`, Prints: "-1 ", Shortcut: compareShortcut,
		Arity: forth.Arity{In: 4, Out: 1}, Run: func(m *forth.Machine) { m.Push(int64(bytes.Compare(popStrings(m)))) }},
	{Name: "search", Effect: "( addr u addr2 u2 -- addr' u' flag )", Help: "Look for the second string in the first. Give the rest from where it is found, or else the whole and false.",
		Example: `s" key=value" s" =" search . type`, Prints: "-1 =value",
		Arity: forth.Arity{In: 4, Out: 3}, Run: search},
	{Name: "sliteral", Effect: "( addr u -- )", Help: "Compile a copy of a string from the stack.",
		Example: `: t [ s" hi" ] sliteral ; t type`, Prints: "hi", Immediate: true, CompileOnly: true,
		Run: compileStringFromStack},
}

func compileStringFromStack(m *forth.Machine) {
	const shown = 1000 // by see
	text := m.PopString()
	if len(text) > shown {
		compileString(m, text, quoted(text[:shown]+"..."))
	} else {
		compileString(m, text, quoted(text))
	}
}

func search(m *forth.Machine) {
	wanted := m.PopBytes()
	address, length := m.Pop2()
	found := int64(bytes.Index(m.Bytes(address, length), wanted))
	m.Push(address+max(found, 0), length-max(found, 0))
	m.PushFlag(found >= 0)
}

// popStrings pops two strings, of which second was on top.
func popStrings(m *forth.Machine) (first, second []byte) {
	second = m.PopBytes()
	return m.PopBytes(), second
}

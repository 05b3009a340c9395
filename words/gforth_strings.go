package words

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/r8forth/r8forth/forth"
)

var gforthStringWords = []forth.Word{
	{Name: `.\"`, Effect: `( "text<quote>" -- )`, Help: `Print a text that has the escapes of s\".`,
		Example: `.\" a\x42"`, Prints: "aB", Immediate: true,
		Run: printEscaped},
	{Name: `,"`, Effect: `( "text<quote>" -- )`, Help: "Lay a counted string down in data space, and align.",
		Example: `create name ," Ada" name count type`, Prints: "Ada", Forth: "34 parse string, align"},
	{Name: "string,", Effect: "( addr u -- )", Help: "Lay a counted string down in data space.",
		Example: `here s" Ada" string, count type`, Prints: "Ada",
		Run: func(m *forth.Machine) { m.Append(counted(m, m.PopBytes())) }},
	{Name: "s,", Effect: "( addr u -- )", Help: "The same as string, and then align.",
		Example: `here s" Ada" s, here swap - .`, Prints: "8 ", Forth: "string, align"},
	{Name: "mem,", Effect: "( addr u -- )", Help: "Lay bytes down in data space.",
		Example: `here s" Ada" mem, 3 type`, Prints: "Ada",
		Run: func(m *forth.Machine) { m.Append(m.PopBytes()) }},
	{Name: "place", Effect: "( addr u c-addr -- )", Help: "Store a string as a counted string.",
		Example: `s" Ada" pad place pad count type`, Prints: "Ada", Forth: "over >r dup >r 1+ swap move r> r> swap c!"},
	{Name: "+place", Effect: "( addr u c-addr -- )", Help: "Add a string to the end of a counted string.",
		Example: `s" A" pad place s" da" pad +place pad count type`, Prints: "Ada", Forth: "2dup 2>r count + swap move 2r> tuck c@ + swap c!"},
	{Name: "scan", Effect: "( addr u char -- addr' u' )", Help: "Drop what comes before the first char in a string.",
		Example: `s" key=value" '=' scan type`, Prints: "=value", Forth: ">r begin dup if over c@ r@ <> else 0 then while 1- swap 1+ swap repeat rdrop"},
	{Name: "skip", Effect: "( addr u char -- addr' u' )", Help: "Drop every char at the start of a string.",
		Example: `s" 007" '0' skip type`, Prints: "7", Forth: ">r begin dup if over c@ r@ = else 0 then while 1- swap 1+ swap repeat rdrop"},
	{Name: "scan-back", Effect: "( addr u char -- addr u' )", Help: "Drop what comes after the last char in a string.",
		Example: `s" a/b/c" '/' scan-back type`, Prints: "a/b/", Forth: ">r begin dup if 2dup + 1- c@ r@ <> else 0 then while 1- repeat rdrop"},
	{Name: "str=", Effect: "( addr1 u1 addr2 u2 -- flag )", Help: "Are the strings equal?",
		Example: `s" a" s" A" str= .`, Prints: "0 ", Shortcut: equalShortcut,
		Arity: forth.Arity{In: 4, Out: 1}, Run: func(m *forth.Machine) { m.PushFlag(bytes.Equal(m.PopBytes(), m.PopBytes())) }},
	{Name: "str<", Effect: "( addr1 u1 addr2 u2 -- flag )", Help: "Does the first string sort before the second?",
		Example: `s" a" s" b" str< .`, Prints: "-1 ",
		Arity: forth.Arity{In: 4, Out: 1}, Run: func(m *forth.Machine) { m.PushFlag(bytes.Compare(popStrings(m)) < 0) }},
	{Name: "string-prefix?", Effect: "( addr1 u1 addr2 u2 -- flag )", Help: "Does the first string start with the second?",
		Example: `s" forth" s" for" string-prefix? .`, Prints: "-1 ",
		Arity: forth.Arity{In: 4, Out: 1}, Run: func(m *forth.Machine) { m.PushFlag(bytes.HasPrefix(popStrings(m))) }},
	{Name: "string-suffix?", Effect: "( addr1 u1 addr2 u2 -- flag )", Help: "Does the first string end with the second?",
		Example: `s" forth" s" th" string-suffix? .`, Prints: "-1 ",
		Arity: forth.Arity{In: 4, Out: 1}, Run: func(m *forth.Machine) { m.PushFlag(bytes.HasSuffix(popStrings(m))) }},
	{Name: "capscompare", Effect: "( addr1 u1 addr2 u2 -- n )", Help: "Like compare, ignoring the case of ASCII letters.",
		Example: `s" a" s" A" capscompare .`, Prints: "0 ",
		Arity: forth.Arity{In: 4, Out: 1}, Run: compareCapitals},
	{Name: "toupper", Effect: "( char -- char' )", Help: "The capital of an ASCII letter.",
		Example: "'a' toupper emit", Prints: "A", Forth: "dup 97 - 26 u< 32 and -"},
	{Name: "cstring>sstring", Effect: "( addr -- addr u )", Help: "Measure a string that ends with a zero byte.",
		Example: `s\" abc\z" drop cstring>sstring type`, Prints: "abc", Forth: "dup begin dup c@ while 1+ repeat over -"},
	{Name: "parse-word", Effect: `( "name" -- addr u )`, Help: "The same as parse-name.",
		Example: "parse-word hello type", Prints: "hello", Forth: "parse-name"},
	{Name: "name", Effect: `( "name" -- addr u )`, Help: "The same as parse-name.",
		Example: "name hello type", Prints: "hello", Forth: "parse-name"},
	{Name: "tib", Effect: "( -- addr )", Help: "The address of the line being interpreted.",
		Example: "tib 3 type", Prints: "tib", Forth: "source drop"},
	{Name: "#tib", Effect: "( -- addr )", Help: "The address of a cell that holds the length of that line.",
		Example: "#tib ?", Prints: "6 ", Forth: "source nip (#tib) ! (#tib)"},
	{Name: "(#tib)", Hidden: true, Buffer: 8},
	{Name: "sourceline#", Effect: "( -- u )", Help: "The number of the line being interpreted.",
		Example: "sourceline# .", Prints: "1 ",
		Run: func(m *forth.Machine) { m.Push(int64(m.Position().Line)) }},
	{Name: "sourcefilename", Effect: "( -- addr u )", Help: "The name of the file being interpreted.",
		Example: "sourcefilename nip .", Prints: "0 ",
		Run: func(m *forth.Machine) { m.PushString(m.Position().File) }},
	{Name: "newline", Effect: "( -- addr u )", Help: "The string that ends a line.",
		Example: "newline type", Prints: "\n", Forth: "(newline) 1"},
	{Name: "(newline)", Hidden: true, Data: "\n"},
	{Name: "bell", Effect: "( -- )", Help: "Ring the terminal's bell.",
		Example: "bell", Prints: "\a", Forth: "7 emit"},
	{Name: "backspaces", Effect: "( n -- )", Help: "Move the cursor n places to the left.",
		Example: "2 backspaces", Prints: "\b\b", Forth: "0 max 0 ?do 8 emit loop"},
	{Name: "#eof", Effect: "( -- char )", Help: "Ctrl-D, which key gives at the end of the input.",
		Example: "#eof .", Prints: "4 ", Forth: "4"},
	{Name: "#bell", Effect: "( -- char )", Help: "The bell character.",
		Example: "#bell .", Prints: "7 ", Forth: "7"},
	{Name: "#bs", Effect: "( -- char )", Help: "The backspace character.",
		Example: "#bs .", Prints: "8 ", Forth: "8"},
	{Name: "#tab", Effect: "( -- char )", Help: "The tab character.",
		Example: "#tab .", Prints: "9 ", Forth: "9"},
	{Name: "#lf", Effect: "( -- char )", Help: "The line feed character.",
		Example: "#lf .", Prints: "10 ", Forth: "10"},
	{Name: "#ff", Effect: "( -- char )", Help: "The form feed character.",
		Example: "#ff .", Prints: "12 ", Forth: "12"},
	{Name: "#cr", Effect: "( -- char )", Help: "The carriage return character.",
		Example: "#cr .", Prints: "13 ", Forth: "13"},
	{Name: "#esc", Effect: "( -- char )", Help: "The escape character.",
		Example: "#esc .", Prints: "27 ", Forth: "27"},
	{Name: "#del", Effect: "( -- char )", Help: "The delete character.",
		Example: "#del .", Prints: "127 ", Forth: "127"},
	{Name: "esc[", Effect: "( -- )", Help: "Print the start of a terminal's escape sequence.",
		Example: "esc[", Prints: "\x1b[", Forth: "27 emit 91 emit"},
	{Name: "xc@", Effect: "( addr -- xchar )", Help: "Fetch a UTF-8 character.",
		Example: `s" é" drop xc@ .`, Prints: "233 ", Forth: "xc@+ nip"},
	{Name: "pn", Effect: "( n -- )", Help: "Print a number of an escape sequence: in base ten, with no space.",
		Example: "7 pn", Prints: "7", Forth: "0 dec.r"},
	{Name: ";pn", Effect: "( n -- )", Help: "Print a semicolon, and then do pn.",
		Example: "1 pn 31 ;pn", Prints: "1;31", Forth: "59 emit pn"},
	{Name: "expect", Effect: "( addr size -- )", Help: "Like accept, but leave the length in span.",
		Example: "pad 9 expect span ?", Prints: "0 ", Forth: "accept span !"},
	{Name: "span", Effect: "( -- addr )", Help: "The variable that holds the length of what expect read.",
		Example: "span ?", Prints: "0 ", Data: cellData(0)},
}

func printEscaped(m *forth.Machine) {
	text, spelling := parseEscaped(m)
	printLiteral(m, text, `.\" `+spelling+`"`)
}

func compareCapitals(m *forth.Machine) {
	capital := func(c byte) byte {
		if c-'a' < 26 {
			return c - 'a' + 'A'
		}
		return c
	}
	a, b := popStrings(m)
	m.Push(int64(slices.CompareFunc(a, b, func(x, y byte) int { return cmp.Compare(capital(x), capital(y)) })))
}

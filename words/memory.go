package words

import (
	"encoding/binary"

	"github.com/r8forth/r8forth/forth"
)

var memoryWords = []forth.Word{
	{Name: "@", Effect: "( addr -- x )", Help: "Fetch the cell at an address.",
		Example: "variable v 7 v ! v @ .", Prints: "7 "},
	{Name: "!", Effect: "( x addr -- )", Help: "Store a cell at an address.",
		Example: "variable v 7 v ! v @ .", Prints: "7 "},
	{Name: "+!", Effect: "( n addr -- )", Help: "Add to the cell at an address.",
		Example: "variable v 7 v ! 2 v +! v @ .", Prints: "9 ", Forth: "tuck @ + swap !"},
	{Name: "c@", Effect: "( addr -- char )", Help: "Fetch the byte at an address.",
		Example: `s" A" drop c@ .`, Prints: "65 "},
	{Name: "c!", Effect: "( char addr -- )", Help: "Store a byte at an address.",
		Example: "300 pad c! pad c@ .", Prints: "44 "},
	{Name: "2@", Effect: "( addr -- a b )", Help: "Fetch a pair: b from the address, a from the next cell.",
		Example: "create p 1 , 2 , p 2@ .s", Prints: "<2> 2 1 ", Forth: "dup cell+ @ swap @"},
	{Name: "2!", Effect: "( a b addr -- )", Help: "Store a pair: b at the address, a in the next cell.",
		Example: "1 2 pad 2! pad @ .", Prints: "2 ", Forth: "tuck ! cell+ !"},
	{Name: "cells", Effect: "( n -- bytes )", Help: "The size of n cells.",
		Example: "3 cells .", Prints: "24 ", Forth: "cell *"},
	{Name: "cell+", Effect: "( addr -- addr' )", Help: "The address of the next cell.",
		Example: "0 cell+ .", Prints: "8 ", Forth: "cell +"},
	{Name: "chars", Effect: "( n -- bytes )", Help: "The size of n characters, which is n.",
		Example: "3 chars .", Prints: "3 ", Forth: "0 +"},
	{Name: "char+", Effect: "( addr -- addr' )", Help: "The address of the next character.",
		Example: "0 char+ .", Prints: "1 ", Forth: "1 +"},
	{Name: "aligned", Effect: "( addr -- addr' )", Help: "Round an address up to a whole cell.",
		Example: "9 aligned .", Prints: "16 ", Forth: "cell 1- + cell negate and"},
	{Name: "count", Effect: "( c-addr -- addr u )", Help: "The text of a string whose first byte is its length.",
		Example: `: t c" hi" ; t count type`, Prints: "hi", Forth: "dup 1+ swap c@"},
	{Name: "here", Effect: "( -- addr )", Help: "The next free address of data space.",
		Example: "here 3 allot here swap - .", Prints: "3 ",
		Arity: forth.Arity{Out: 1}, Run: func(m *forth.Machine) { m.Push(m.Here()) }, Shortcut: hereShortcut},
	{Name: "unused", Effect: "( -- u )", Help: "The bytes of data space that are left.",
		Example: "unused 5 allot unused - .", Prints: "5 ",
		Run: func(m *forth.Machine) { m.Push(m.Unused()) }},
	{Name: "allot", Effect: "( n -- )", Help: "Reserve n bytes of data space, or give them back if n is negative.",
		Example: "create buffer 80 allot here buffer - .", Prints: "80 ",
		Arity: forth.Arity{In: 1}, Run: func(m *forth.Machine) { m.Allot(m.Pop()) }, Shortcut: allotShortcut},
	{Name: "align", Effect: "( -- )", Help: "Reserve bytes until here is at a whole cell.",
		Example: "1 allot align here 7 and .", Prints: "0 ",
		Run: (*forth.Machine).Align},
	{Name: ",", Effect: "( x -- )", Help: "Reserve a cell and store x in it.",
		Example: "create primes 2 , 3 , primes cell+ @ .", Prints: "3 ",
		Arity: forth.Arity{In: 1}, Run: func(m *forth.Machine) { m.Comma(m.Pop()) }, Shortcut: commaShortcut},
	{Name: "c,", Effect: "( char -- )", Help: "Reserve a byte and store char in it.",
		Example: "create hi 72 c, 105 c, hi 2 type", Prints: "Hi",
		Arity: forth.Arity{In: 1}, Run: func(m *forth.Machine) { m.Append([]byte{byte(m.Pop())}) }, Shortcut: byteCommaShortcut},
	{Name: "pad", Effect: "( -- addr )", Help: "A scratch area of 64 KiB.",
		Example: `s" hi" pad swap move pad 2 type`, Prints: "hi", Buffer: 64 << 10},
	{Name: "move", Effect: "( from to u -- )", Help: "Copy u bytes. The two areas may overlap.",
		Example: `s" abc" pad swap move pad pad 1+ 3 move pad 4 type`, Prints: "aabc",
		Arity: forth.Arity{In: 3}, Run: move, Shortcut: moveShortcut},
	{Name: "fill", Effect: "( addr u char -- )", Help: "Set u bytes to char.",
		Example: "pad 3 '*' fill pad 3 type", Prints: "***",
		Arity: forth.Arity{In: 3}, Run: fill, Shortcut: fillShortcut},
	{Name: "erase", Effect: "( addr u -- )", Help: "Set u bytes to zero.",
		Example: "7 pad ! pad 8 erase pad @ .", Prints: "0 ", Forth: "0 fill"},
}

// cellData is the Data of a variable that starts as x.
func cellData(x int64) string { return string(binary.LittleEndian.AppendUint64(nil, uint64(x))) }

package words

import (
	"math"
	"strconv"
	"strings"

	"github.com/r8forth/r8forth/forth"
)

var gforthFloatWords = []forth.Word{
	{Name: "f=", Effect: "( -- flag ) ( F: a b -- )", Help: "Are the floats equal?",
		Example: "0e -0e f= .", Prints: "-1 "},
	{Name: "f<>", Effect: "( -- flag ) ( F: a b -- )", Help: "Do the floats differ?",
		Example: "1e 2e f<> .", Prints: "-1 ", Forth: "f= invert"},
	{Name: "f>", Effect: "( -- flag ) ( F: a b -- )", Help: "Is a greater than b?",
		Example: "2e 1e f> .", Prints: "-1 ", Forth: "fswap f<"},
	{Name: "f<=", Effect: "( -- flag ) ( F: a b -- )", Help: "Is a at most b?",
		Example: "1e 1e f<= .", Prints: "-1 "},
	{Name: "f>=", Effect: "( -- flag ) ( F: a b -- )", Help: "Is a at least b?",
		Example: "1e 2e f>= .", Prints: "0 ", Forth: "fswap f<="},
	{Name: "f0<>", Effect: "( -- flag ) ( F: r -- )", Help: "Is the float other than zero?",
		Example: "1e f0<> .", Prints: "-1 ", Forth: "f0= invert"},
	{Name: "f0>", Effect: "( -- flag ) ( F: r -- )", Help: "Is the float positive?",
		Example: "0e f0> .", Prints: "0 ", Forth: "0 s>f f>"},
	{Name: "f0<=", Effect: "( -- flag ) ( F: r -- )", Help: "Is the float zero or negative?",
		Example: "0e f0<= .", Prints: "-1 ", Forth: "0 s>f f<="},
	{Name: "f0>=", Effect: "( -- flag ) ( F: r -- )", Help: "Is the float zero or positive?",
		Example: "-1e f0>= .", Prints: "0 ", Forth: "0 s>f f>="},
	{Name: "f~abs", Effect: "( -- flag ) ( F: a b margin -- )", Help: "Do a and b differ by less than the margin?",
		Example: "1e 1.05e 0.1e f~abs .", Prints: "-1 ", Forth: "frot frot f- fabs f>"},
	{Name: "f~rel", Effect: "( -- flag ) ( F: a b share -- )", Help: "Do a and b differ by less than that share of their summed sizes?",
		Example: "100e 101e 0.01e f~rel .", Prints: "-1 ", Forth: "frot frot fover fabs fover fabs f+ frot frot f- fabs frot frot f* f<"},
	{Name: "fnip", Effect: "( F: a b -- b )", Help: "Discard the second float.",
		Example: "1e 2e fnip f. fdepth .", Prints: "2. 0 ", Forth: "fswap fdrop"},
	{Name: "ftuck", Effect: "( F: a b -- b a b )", Help: "Copy the top float under the second.",
		Example: "1e 2e ftuck f. f. f.", Prints: "2. 1. 2. ", Forth: "fswap fover"},
	{Name: "fpick", Effect: "( u -- ) ( F: ru ... r0 -- ru ... r0 ru )", Help: "Copy a float to the top: 0 fpick is fdup.",
		Example: "7e 8e 9e 2 fpick f.", Prints: "7. "},
	{Name: "f>r", Effect: "( F: r -- ) ( R: -- x )", Help: "Move a float to the return stack.",
		Example: ": t 1e f>r 2e fr> f. f. ; t", Prints: "1. 2. ", CompileOnly: true, Forth: "(f>bits) >r"},
	{Name: "fr>", Effect: "( F: -- r ) ( R: x -- )", Help: "Move a float back from the return stack.",
		Example: ": t 3e f>r fr> f. ; t", Prints: "3. ", CompileOnly: true, Forth: "r> (bits>f)"},
	{Name: "fr@", Effect: "( F: -- r ) ( R: x -- x )", Help: "Copy a float from the return stack.",
		Example: ": t 3e f>r fr@ fr> f* f. ; t", Prints: "9. ", CompileOnly: true, Forth: "r@ (bits>f)"},
	{Name: "pi", Effect: "( F: -- r )", Help: "The ratio of a circle's circumference to its diameter.",
		Example: "pi f.", Prints: "3.14159265358979 ", Forth: "0x400921fb54442d18 (bits>f)"},
	{Name: "1/f", Effect: "( F: r -- 1/r )", Help: "The reciprocal.",
		Example: "4e 1/f f.", Prints: "0.25 ", Forth: "1 s>f fswap f/"},
	{Name: "f2*", Effect: "( F: r -- r' )", Help: "Double a float.",
		Example: "1.5e f2* f.", Prints: "3. ", Forth: "fdup f+"},
	{Name: "f2/", Effect: "( F: r -- r' )", Help: "Halve a float.",
		Example: "3e f2/ f.", Prints: "1.5 ", Forth: "2 s>f f/"},
	{Name: "f**2", Effect: "( F: r -- r' )", Help: "Square a float.",
		Example: "3e f**2 f.", Prints: "9. ", Forth: "fdup f*"},
	{Name: "fm*", Effect: "( n -- ) ( F: r -- r' )", Help: "Multiply a float by a cell.",
		Example: "1.5e 4 fm* f.", Prints: "6. ", Forth: "s>f f*"},
	{Name: "fm/", Effect: "( n -- ) ( F: r -- r' )", Help: "Divide a float by a cell.",
		Example: "6e 4 fm/ f.", Prints: "1.5 ", Forth: "s>f f/"},
	{Name: "fm*/", Effect: "( a b -- ) ( F: r -- r' )", Help: "Scale a float by the fraction a/b.",
		Example: "6e 3 4 fm*/ f.", Prints: "4.5 ", Forth: "swap fm* fm/"},
	{Name: "fmod", Effect: "( F: a b -- remainder )", Help: "The remainder of a divided by b, which has the sign of a.",
		Example: "7.5e 2e fmod f.", Prints: "1.5 ", Forth: "fover fover f/ ftrunc f* f-"},
	{Name: "float", Effect: "( -- u )", Help: "The bytes in a float.",
		Example: "float .", Prints: "8 ", Forth: "8"},
	{Name: "f,", Effect: "( F: r -- )", Help: "Reserve room for a float and store r in it.",
		Example: "create x 1.5e f, x f@ f.", Prints: "1.5 ", Forth: "(f>bits) ,"},
	{Name: "v*", Effect: "( addr1 step1 addr2 step2 u -- ) ( F: -- r )", Help: "The dot product of two rows of u floats, with their steps in bytes.",
		Example: "create x 1e f, 2e f, x 8 x 8 2 v* f.", Prints: "5. ", Forth: "0 s>f 0 ?do 3 pick f@ over f@ f* f+ 2swap tuck + swap 2swap tuck + swap loop 2drop 2drop"},
	{Name: "faxpy", Effect: "( from step1 to step2 u -- ) ( F: a -- )", Help: "Add a times one row of u floats to another.",
		Example: "create x 1e f, 2e f, 3e x 8 x 8 2 faxpy x float+ f@ f.", Prints: "8. ", Forth: "0 ?do fdup 3 pick f@ f* over f@ f+ over f! 2swap tuck + swap 2swap tuck + swap loop 2drop 2drop fdrop"},
	{Name: "f.s", Effect: "( -- )", Help: "Show the depth of the float stack and its top nine floats.",
		Example: "1.5e f.s", Prints: "<1> 1.500000000000E0 ",
		Run: showFloats},
	{Name: "f>str-rdp", Effect: "( width decimals digits -- addr u ) ( F: r -- )", Help: "A float as text of a fixed width. It has an exponent if it would not fit, or would show fewer significant digits.",
		Example: "pi 6 2 1 f>str-rdp type", Prints: "  3.14",
		Run: func(m *forth.Machine) { m.PushString(popFixedWidth(m)) }},
	{Name: "f>buf-rdp", Effect: "( addr width decimals digits -- ) ( F: r -- )", Help: "Like f>str-rdp, into a buffer.",
		Example: "pi pad 4 2 1 f>buf-rdp pad 4 type", Prints: "3.14", Forth: "f>str-rdp rot swap move"},
	{Name: "f.rdp", Effect: "( width decimals digits -- ) ( F: r -- )", Help: "Print a float as f>str-rdp lays it out.",
		Example: "1e10 8 2 1 f.rdp", Prints: "1.000E10",
		Run: func(m *forth.Machine) { m.Print(popFixedWidth(m)) }},
}

func showFloats(m *forth.Machine) {
	floats := m.Floats()
	m.Print("<" + signed(m, widen(int64(len(floats)))) + "> ")
	for _, f := range shownOf(floats) {
		m.Print(fixedWidth(f, 16, 5, 11) + " ")
	}
}

func popFixedWidth(m *forth.Machine) string {
	const widest = 4096
	decimals, least := m.Pop2()
	width := m.Pop()
	if uint64(width) > widest || uint64(decimals) > widest {
		m.Throwf(forth.InvalidArgument, "the width and the decimals must be from 0 to %d", widest)
	}
	return fixedWidth(m.PopFloat(), int(width), int(decimals), int(min(least, widest)))
}

// fixedWidth prefers a fixed point to an exponent, and that to a row of stars.
func fixedWidth(f float64, width, decimals, least int) string {
	if name := nonFinite(f); name != "" {
		return (name + strings.Repeat(" ", width))[:width]
	}
	sign := ""
	if math.Signbit(f) {
		sign = "-"
	}
	text := strconv.FormatFloat(math.Abs(f), 'f', decimals, 64)
	if decimals == 0 {
		text += "."
	}
	_, point := significantDigits(f, exactDigits)
	if len(sign+text) > width && point <= 0 {
		text = strings.TrimPrefix(text, "0")
	}
	if len(sign+text) > width || point+decimals < least {
		text = exponentForm(f, width-len(sign))
	}
	if text == "" {
		return strings.Repeat("*", width)
	}
	return strings.Repeat(" ", width-len(sign+text)) + sign + text
}

// exponentForm gives the size of f with as many digits as fit, or "".
func exponentForm(f float64, width int) string {
	for count := width - len("E0"); count > 0; count-- {
		digits, point := significantDigits(f, count)
		text := withExponent(digits, point, 1)
		if count == 1 && len(text) > width {
			text = strings.Replace(text, ".", "", 1)
		}
		if len(text) <= width {
			return text
		}
	}
	return ""
}

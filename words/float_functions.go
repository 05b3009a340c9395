package words

import (
	"math"

	"github.com/r8forth/r8forth/forth"
)

var floatToFloat = forth.Arity{FloatsIn: 1, FloatsOut: 1}

var floatFunctionWords = []forth.Word{
	{Name: "fsin", Effect: "( F: angle -- r )", Help: "The sine of an angle in radians.",
		Example: "0.5e fsin f.", Prints: "0.479425538604203 ",
		Arity: floatToFloat, Run: func(m *forth.Machine) { m.PushFloat(sine(m.PopFloat())) }, Shortcut: sineShortcut(0)},
	{Name: "fcos", Effect: "( F: angle -- r )", Help: "The cosine of an angle in radians.",
		Example: "0.5e fcos f.", Prints: "0.877582561890373 ",
		Arity: floatToFloat, Run: func(m *forth.Machine) { m.PushFloat(cosine(m.PopFloat())) }, Shortcut: sineShortcut(1)},
	{Name: "ftan", Effect: "( F: angle -- r )", Help: "The tangent of an angle in radians.",
		Example: "0.5e ftan f.", Prints: "0.54630248984379 ",
		Arity: floatToFloat, Run: func(m *forth.Machine) { m.PushFloat(math.Tan(m.PopFloat())) }},
	{Name: "fasin", Effect: "( F: r -- angle )", Help: "The angle that has this sine.",
		Example: "0.5e fasin f.", Prints: "0.523598775598299 ",
		Arity: floatToFloat, Run: func(m *forth.Machine) { m.PushFloat(arcSine(m.PopFloat())) }},
	{Name: "facos", Effect: "( F: r -- angle )", Help: "The angle that has this cosine.",
		Example: "0.5e facos f.", Prints: "1.0471975511966 ",
		Arity: floatToFloat, Run: func(m *forth.Machine) { m.PushFloat(arcCosine(m.PopFloat())) }},
	{Name: "fatan", Effect: "( F: r -- angle )", Help: "The angle that has this tangent.",
		Example: "1e fatan f.", Prints: "0.785398163397448 ",
		Arity: floatToFloat, Run: func(m *forth.Machine) { m.PushFloat(math.Atan(m.PopFloat())) }},
	{Name: "fsinh", Effect: "( F: r -- r' )", Help: "The hyperbolic sine.",
		Example: "1e fsinh f.", Prints: "1.1752011936438 ",
		Arity: floatToFloat, Run: func(m *forth.Machine) { m.PushFloat(math.Sinh(m.PopFloat())) }},
	{Name: "fcosh", Effect: "( F: r -- r' )", Help: "The hyperbolic cosine.",
		Example: "1e fcosh f.", Prints: "1.54308063481524 ",
		Arity: floatToFloat, Run: func(m *forth.Machine) { m.PushFloat(math.Cosh(m.PopFloat())) }},
	{Name: "ftanh", Effect: "( F: r -- r' )", Help: "The hyperbolic tangent.",
		Example: "1e ftanh f.", Prints: "0.761594155955765 ",
		Arity: floatToFloat, Run: func(m *forth.Machine) { m.PushFloat(math.Tanh(m.PopFloat())) }},
	{Name: "fasinh", Effect: "( F: r -- r' )", Help: "The inverse of fsinh.",
		Example: "1e fasinh f.", Prints: "0.881373587019543 ",
		Arity: floatToFloat, Run: func(m *forth.Machine) { m.PushFloat(math.Asinh(m.PopFloat())) }},
	{Name: "facosh", Effect: "( F: r -- r' )", Help: "The inverse of fcosh.",
		Example: "2e facosh f.", Prints: "1.31695789692482 ",
		Arity: floatToFloat, Run: func(m *forth.Machine) { m.PushFloat(math.Acosh(m.PopFloat())) }},
	{Name: "fatanh", Effect: "( F: r -- r' )", Help: "The inverse of ftanh.",
		Example: "0.5e fatanh f.", Prints: "0.549306144334055 ",
		Arity: floatToFloat, Run: func(m *forth.Machine) { m.PushFloat(math.Atanh(m.PopFloat())) }},
	{Name: "fexp", Effect: "( F: r -- r' )", Help: "e to the power r.",
		Example: "1e fexp f.", Prints: "2.71828182845905 ",
		Arity: floatToFloat, Run: func(m *forth.Machine) { m.PushFloat(exponential(m.PopFloat())) }, Shortcut: exponentialShortcut},
	{Name: "fexpm1", Effect: "( F: r -- r' )", Help: "e to the power r, less one. It is accurate even near zero.",
		Example: "1e-3 fexpm1 f.", Prints: "0.00100050016670834 ",
		Arity: floatToFloat, Run: func(m *forth.Machine) { m.PushFloat(math.Expm1(m.PopFloat())) }},
	{Name: "fln", Effect: "( F: r -- r' )", Help: "The natural logarithm.",
		Example: "2e fln f.", Prints: "0.693147180559945 ",
		Arity: floatToFloat, Run: func(m *forth.Machine) { m.PushFloat(logarithm(m.PopFloat())) }, Shortcut: logarithmShortcut},
	{Name: "flnp1", Effect: "( F: r -- r' )", Help: "The natural logarithm of r plus one. It is accurate even near zero.",
		Example: "1e-3 flnp1 f.", Prints: "0.000999500333083533 ",
		Arity: floatToFloat, Run: func(m *forth.Machine) { m.PushFloat(math.Log1p(m.PopFloat())) }},
	{Name: "flog", Effect: "( F: r -- r' )", Help: "The logarithm to base ten.",
		Example: "1000e flog f.", Prints: "3. ",
		Arity: floatToFloat, Run: func(m *forth.Machine) { m.PushFloat(logTen(m.PopFloat())) }},
	{Name: "falog", Effect: "( F: r -- r' )", Help: "Ten to the power r.",
		Example: "3e falog f.", Prints: "1000. ",
		Arity: floatToFloat, Run: func(m *forth.Machine) { m.PushFloat(power(10, m.PopFloat())) }},
	{Name: "f**", Effect: "( F: a b -- r )", Help: "a to the power b.",
		Example: "2e 10e f** f.", Prints: "1024. ",
		Arity: forth.Arity{FloatsIn: 2, FloatsOut: 1}, Run: func(m *forth.Machine) {
			exponent := m.PopFloat()
			m.PushFloat(power(m.PopFloat(), exponent))
		}},
	{Name: "fatan2", Effect: "( F: y x -- angle )", Help: "The angle of the point x, y, from -pi to pi.",
		Example: "0e -1e fatan2 f.", Prints: "3.14159265358979 ",
		Arity: forth.Arity{FloatsIn: 2, FloatsOut: 1}, Run: func(m *forth.Machine) {
			x := m.PopFloat()
			m.PushFloat(angleOf(m.PopFloat(), x))
		}},
	{Name: "fsincos", Effect: "( F: angle -- sine cosine )", Help: "Both the sine and the cosine.",
		Example: "0e fsincos f. f.", Prints: "1. 0. ",
		Forth: "fdup fsin fswap fcos"},
}

// angleOf passes a nan on unchanged, as arithmetic does.
func angleOf(y, x float64) float64 {
	if math.IsNaN(x) || math.IsNaN(y) {
		return y + x
	}
	return math.Atan2(y, x)
}

// The functions below replace those of package math that lose digits which f. shows.

func arcSine(x float64) float64   { return math.Atan2(x, math.Sqrt((1-x)*(1+x))) }
func arcCosine(x float64) float64 { return math.Atan2(math.Sqrt((1-x)*(1+x)), x) }

// logTen is exact for the powers of ten, so that counting digits with it works.
func logTen(x float64) float64 {
	log := math.Log(x) * math.Log10E
	if whole := math.Round(log); math.Abs(whole) <= 308 && math.Pow10(int(whole)) == x {
		return whole
	}
	return log
}

// A wideFloat is the sum of two floats, and has twice their precision.
type wideFloat struct{ high, low float64 }

func (a wideFloat) times(b wideFloat) wideFloat {
	high := float64(a.high * b.high) // the conversion forbids fusing, which would hide the error
	low := math.FMA(a.high, b.high, -high) + (a.high*b.low + a.low*b.high)
	return wideSum(high, low)
}

// wideSum adds a float to a larger one.
func wideSum(large, small float64) wideFloat {
	sum := large + small
	return wideFloat{sum, small - (sum - large)}
}

// root is math.Pow for an exponent between -1 and 1, without the error that grows with the size of x.
func root(x, y float64) float64 {
	if y == 0 || math.Abs(y) == 0.5 || !(x > 1e-300 && x < 1e300) {
		return math.Pow(x, y)
	}
	return wideExponential(wideLogarithm(x).times(wideFloat{y, 0}))
}

// power is math.Pow, without the error that grows with the exponent.
func power(x, y float64) float64 {
	whole, fraction := math.Modf(y)
	if whole == 0 {
		return root(x, y)
	}
	if math.IsNaN(y) || math.Abs(y) >= 0x1p62 {
		return math.Pow(x, y)
	}
	base, result := wideFloat{x, 0}, wideFloat{root(x, fraction), 0}
	if whole < 0 {
		base = wideFloat{1 / x, math.FMA(-1/x, x, 1) / x}
	}
	for n := uint64(math.Abs(whole)); n > 0; n, base = n/2, base.times(base) {
		if n%2 == 1 {
			result = result.times(base)
		}
	}
	if size := math.Abs(result.high); size > 1e-290 && size < 1e290 {
		return result.high
	}
	return math.Pow(x, y) // it knows about zeros, infinities and the ends of the range
}

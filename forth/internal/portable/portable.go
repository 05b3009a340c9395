// Package portable runs register code in a Go loop. It works everywhere, and is
// the reference for what each instruction means.
package portable

import (
	"unsafe"

	"github.com/r8forth/r8forth/forth/internal/ir"
)

// Code and the data stack are walked by pointer, which leaves Go enough
// registers for the loop. That is safe because a unit's jumps stay inside it, and
// the window moves only as far as Need, Adjust and the fuel allow.
type window [ir.Window]int64

//go:nocheckptr
func (w *window) slide(cells int) *window { return (*window)(unsafe.Add(unsafe.Pointer(w), 8*cells)) }

func (w *window) address() uintptr { return uintptr(unsafe.Pointer(w)) }

func (w *window) float(r ir.Reg) *float64 { return (*float64)(unsafe.Pointer(&w[r])) }

//go:nocheckptr
func skip(in *ir.Instr, n int32) *ir.Instr {
	return (*ir.Instr)(unsafe.Add(unsafe.Pointer(in), int(n)*int(unsafe.Sizeof(*in))))
}

// A Runner is a machine's state, which it holds itself to spare the loop a register.
type Runner struct {
	ir.State
	floor  *window // the window of an empty data stack
	site   int32   // the last site entered, which tells the unit
	reason ir.Reason
}

// Interpret starts at an instruction in the unit of a site. When it stops within the
// unit it also returns that instruction, and leaves Stop.PC to the caller.
func (r *Runner) Interpret(site int32, in *ir.Instr) (ir.Stop, *ir.Instr) {
	data := &r.Stacks[ir.Data]
	r.floor = (*window)(data.Cells[data.Floor-ir.Top:])
	in, w := r.loop(skip(in, -1), r.floor.slide(data.Depth()), site)
	data.Top = data.Floor + r.depth(w)
	return ir.Stop{Reason: r.reason, Site: r.site}, in
}

func (r *Runner) depth(w *window) int { return int(w.address()-r.floor.address()) >> 3 }

// cell returns a place near the top of a stack, which its margins allow.
//
//go:nocheckptr
func cell(stack *ir.Stack, offset int64) *int64 {
	return (*int64)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(stack.Cells)), 8*(int64(stack.Top)+offset)))
}

// below returns the cell n under another, on a stack that is deep enough.
//
//go:nocheckptr
func below(top *int64, n int64) *int64 { return (*int64)(unsafe.Add(unsafe.Pointer(top), -8*n)) }

// isValid notes the culprit either way, as that is quicker than a jump.
func isValid(s *ir.State, address int64, size int) bool {
	s.Culprit = address
	return uint64(address-ir.LowestAddress) <= uint64(len(s.Memory)-ir.LowestAddress-size)
}

// bytesAt returns memory at a valid address. Only as many bytes as were checked may be used.
//
//go:nocheckptr
func bytesAt(s *ir.State, address int64) []byte {
	return (*[8]byte)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(s.Memory)), address))[:]
}

func flag(holds bool) int64 {
	if holds {
		return -1
	}
	return 0
}

// crosses reports whether a step takes a loop's index over the boundary just
// below its limit, given index minus limit.
func crosses(offset, step int64) bool { return (offset^(offset+step))&(offset^step) < 0 }

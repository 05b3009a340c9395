package native

import "github.com/r8forth/r8forth/forth/internal/ir"

// A Host runs Go functions while machine code waits.
type Host interface {
	CallHost(site int32) ir.Reason
	Assist(site int32)
}

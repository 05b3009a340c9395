//go:build !(linux && amd64)

package native

import (
	"errors"

	"github.com/r8forth/r8forth/forth/internal/ir"
)

// A Compiler cannot be made on this platform.
type Compiler struct{}

// A Space holds nothing.
type Space struct{}

// Available reports whether machine code can run here.
func Available() bool { return false }

// New returns nil.
func New(*ir.State, *Space, Host) *Compiler { return nil }

// Has reports that no site has machine code.
func (*Compiler) Has(int32) bool { return false }

// Compile fails.
func (*Compiler) Compile([]*ir.Unit) error { return errors.ErrUnsupported }

// Run hands the work back.
func (*Compiler) Run(from ir.Stop) ir.Stop { return from }

// Reset does nothing.
func (*Compiler) Reset() {}

// Used returns 0.
func (*Space) Used() int { return 0 }

// Release does nothing.
func (*Space) Release() error { return nil }

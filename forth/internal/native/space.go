//go:build linux && amd64

package native

import (
	"errors"
	"os"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/r8forth/r8forth/forth/internal/arena"
	"github.com/r8forth/r8forth/forth/internal/ir"
)

const (
	// Each call burns fuel, and refuelling empties the processor's stack, so it never gets deeper than this.
	stackSize = 16 * ir.Quantum
	codeSize  = 32 << 20
)

var errFull = errors.New("there is no room for more machine code")

// A Space is the memory for machine code and its stack. Each page is writable or
// executable, never both. The zero Space is empty, and reserves nothing until it is used.
type Space struct {
	region []byte
	used   int
}

// Available reports whether the system lets machine code run.
func Available() bool {
	page, err := arena.Reserve(os.Getpagesize())
	return err == nil && errors.Join(unix.Mprotect(page, unix.PROT_READ|unix.PROT_EXEC), arena.Release(page)) == nil
}

func (s *Space) reserve() (err error) {
	s.region, err = arena.Reserve(stackSize + codeSize)
	return err
}

// Used returns the bytes of code that the space holds.
func (s *Space) Used() int { return s.used }

func (s *Space) code() []byte { return s.region[stackSize:] }

// start is both the first address of code and the top of the stack.
func (s *Space) start() uintptr { return uintptr(unsafe.Pointer(&s.code()[0])) }

func (s *Space) next() uintptr { return s.start() + uintptr(s.used) }

func (s *Space) add(code []byte) error {
	if s.used+len(code) > codeSize {
		return errFull
	}
	pages := s.code()[s.used&^(os.Getpagesize()-1) : s.used+len(code)]
	if err := unix.Mprotect(pages, unix.PROT_READ|unix.PROT_WRITE); err != nil {
		return err
	}
	s.used += copy(s.code()[s.used:], code)
	return unix.Mprotect(pages, unix.PROT_READ|unix.PROT_EXEC)
}

// clear drops all code, and gives its memory back.
func (s *Space) clear() {
	if s.used > 0 {
		arena.Zero(s.code())
		s.used = 0
	}
}

// Release frees the space.
func (s *Space) Release() error {
	if s.region == nil {
		return nil
	}
	return arena.Release(s.region)
}

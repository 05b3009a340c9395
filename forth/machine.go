package forth

import (
	"context"
	"errors"
	"io"
	"reflect"
	"runtime"
	"time"

	"github.com/r8forth/r8forth/forth/internal/engine"
	"github.com/r8forth/r8forth/forth/internal/ir"
	"github.com/r8forth/r8forth/forth/internal/lower"
)

// A Machine is a Forth system: stacks, memory, a dictionary and a text interpreter.
// The package comment says which of its methods to start with.
type Machine struct {
	config  Config
	engine  *engine.Engine
	data    *ir.Stack
	cleanup runtime.Cleanup
	closed  bool
	narrow  bool // cells have 16 bits
	layout  Layout
	scale   int64 // the bytes of data space, which the other limits follow

	system
	compiler  *Compiler // of the open definition
	spare     spareBuffers
	inputs    []*input
	serial    int64 // counts input sources
	output    io.Writer
	shortText [64]byte
	image     []byte // what reset goes back to
	private   map[reflect.Type]any

	ctx          context.Context // of the running Eval
	interruptAt  time.Time       // when that was first thrown as an interrupt
	runs         int             // how deeply Go and Forth are calling each other
	lastError    *Error          // the last one caught, in case it is thrown on
	explained    Error           // the last failure that a word gave as an ior
	unreadKeys   []byte          // the next is last
	transient    int64           // where the next transient string goes
	transientEnd int64           // the furthest that they have reached
	exitStatus   int
}

// New returns a machine with the built-in words of the configuration.
func New(config Config) (*Machine, error) {
	if config.Stdout == nil {
		config.Stdout = io.Discard
	}
	if config.Stderr == nil {
		config.Stderr = io.Discard
	}
	m := &Machine{config: config, output: config.Stdout, narrow: config.Target != nil}
	options := engine.Options{
		Options: lower.Options{Narrow: m.narrow, Unoptimised: config.tuning.unoptimised},
		Native:  config.Engine != Portable,
		Eager:   config.tuning.eager,
		Quantum: ir.Quantum,
		Poll:    m.outOfFuel,
		Fault:   m.fault,
	}
	if m.narrow || config.tuning.starved {
		options.Quantum = 0
	}
	if err := m.reserve(options); err != nil {
		return nil, err
	}
	m.data = &m.engine.Stacks[ir.Data]
	m.cleanup = runtime.AddCleanup(m, func(r engine.Regions) { _ = r.Release() }, m.engine.Regions())
	if err := m.Do(context.Background(), m.boot); err != nil {
		return nil, errors.Join(err, m.Close())
	}
	return m, nil
}

// Close closes the machine's files and frees its memory.
func (m *Machine) Close() error {
	if m.closed {
		return nil
	}
	if m.ctx != nil {
		return errors.New("the Forth machine cannot be closed while it runs")
	}
	err := m.dropPrivate()
	m.closed = true
	m.cleanup.Stop()
	regions := m.engine.Regions()
	m.engine.State = ir.State{}
	return errors.Join(err, regions.Release())
}

// Config returns the configuration that the machine was made with.
func (m *Machine) Config() Config { return m.config }

// Engine returns the engine in use.
func (m *Machine) Engine() Engine {
	if m.engine.IsNative() {
		return DefaultEngine()
	}
	return Portable
}

// ExitStatus returns the status that the program has asked its run to end with.
func (m *Machine) ExitStatus() int { return m.exitStatus }

// SetExitStatus sets the status for a run that ends without an error.
func (m *Machine) SetExitStatus(status int) { m.exitStatus = status }

// Private returns the machine's one T, in which a word set keeps its Go state.
// It is not saved: Empty, Reset, Restore and Close drop it, closing it if it is an io.Closer.
func Private[T any](m *Machine) *T {
	key := reflect.TypeFor[T]()
	state, ok := m.private[key].(*T)
	if !ok {
		if m.private == nil {
			m.private = map[reflect.Type]any{}
		}
		state = new(T)
		m.private[key] = state
	}
	return state
}

func (m *Machine) dropPrivate() (err error) {
	for _, state := range m.private {
		if closer, ok := state.(io.Closer); ok {
			err = errors.Join(err, closer.Close())
		}
	}
	m.private = nil
	return err
}

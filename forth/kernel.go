package forth

import (
	"slices"

	"github.com/r8forth/r8forth/forth/internal/arena"
	"github.com/r8forth/r8forth/forth/internal/heap"
)

// system is the part of a machine that empty replaces and an image restores.
type system struct {
	builtins    map[string]*Definition // hidden ones too
	nextBuiltin int64                  // the first address that no built-in word has
	vars        variables

	here         int64 // the last valid value of dp
	heap         *heap.Cache
	ops          int           // compiled into the definitions
	definitions  []*Definition // the user's, oldest first
	latest       *Definition
	wordlists    []*wordlist
	root, editor *wordlist   // built in, like the first of those
	order        []*wordlist // the first is searched last
	slots        []slot
	freeSlots    []int
	included     map[string]inclusion
	folders      []string // where include also looks

	exceptions     []string
	exceptionCount int
}

// variables are the addresses of the cells that the machine itself reads.
type variables struct{ base, state, in, blk, dpl, current, warnings, handler, here int64 }

const cellZero = "\x00\x00\x00\x00\x00\x00\x00\x00"

// kernelWords are the hidden words that every machine has.
func kernelWords() []Word {
	return []Word{
		{Name: "(base)", Data: "\x0a" + cellZero[1:]},
		{Name: "(current)", Data: cellZero},
		{Name: "(warnings)", Data: "\xff\xff\xff\xff\xff\xff\xff\xff"},
		{Name: "(state)", Buffer: 8},
		{Name: "(>in)", Buffer: 8},
		{Name: "(blk)", Buffer: 8},
		{Name: "(dpl)", Buffer: 8},
		{Name: "(dp)", Buffer: 8},

		// The handler is the depth of the return stack above the innermost catch's frame.
		{Name: "(handler)", Buffer: 8},
		{Name: "(catch)", subroutine: true, Forth: `depth 1 - >r  fdepth >r  (ldepth) >r  (handler) @ >r
			(rdepth) (handler) !  execute  r> (handler) !  rdrop rdrop rdrop  0`},
		{Name: "(throw)", subroutine: true, Forth: `(handler) @ 0 = if (raise) then
			(handler) @ (rdepth!)  r> (handler) !  r> (ldepth!)  r> (fdepth!)  r> swap >r (depth!) r>`},
		// (try) leaves such a frame in its caller and returns 0. A throw makes it return again.
		{Name: "(try)", subroutine: true, Forth: `r@  depth 1 - >r  fdepth >r  (ldepth) >r  (handler) @ >r
			(rdepth) (handler) !  >r  0`},
		{Name: "(raise)", Run: raise},

		{Name: "(um/)", Forth: "(um/mod) swap drop"}, // unused here, but a released name must stay
		{Name: "(does>)", Run: func(m *Machine) { m.setDoes(m.Latest(), m.PopWord()) }},
		{Name: "(marker)", Run: runMarker},
		{Name: "(compile,)", Run: func(m *Machine) { m.Compiler().Call(m.PopWord()) }},
	}
}

// boot makes the machine as new.
func (m *Machine) boot() {
	m.placeHeap(savedHeap{})
	m.install()
	m.start(nil)
}

// install replaces the system with one that has only the built-in words, of
// which none has a token or an address yet. Old words that are running go on.
func (m *Machine) install() {
	if m.builtins != nil {
		m.discard()
	}
	count := 0
	for _, set := range m.config.Words {
		count += len(set.Words)
	}
	forth := &wordlist{id: firstWordlist, name: "forth", names: make(map[string]*Definition, count)}
	root := newWordlist(RootWordlist, "root", 0)
	m.system = system{
		builtins:    make(map[string]*Definition, count+32),
		nextBuiltin: m.layout.Builtins.Start,
		here:        m.layout.dictionary.Start,
		heap:        m.newHeap(),
		wordlists:   []*wordlist{forth},
		root:        root,
		editor:      newWordlist(EditorWordlist, "editor", 0),
		order:       []*wordlist{root, forth, forth},
		included:    map[string]inclusion{},
		vars:        m.vars,
	}
	m.engine.Tokens, m.engine.TokenBase = nil, uint32(m.firstToken())
	m.addBuiltins(slices.Concat(kernelWords(), m.heapWords(), m.reserveWords(), []Word{m.roomyWord()}), nil)
	if m.narrow {
		m.addBuiltins(narrowPrimitives(), nil)
	}
	for _, set := range m.config.Words {
		m.addBuiltins(set.Words, forth)
	}
	root.share(forth, "words", "forth", "forth-wordlist", "set-order", "order")
}

func (m *Machine) discard() {
	m.compiler = nil
	m.forget(0)
	for _, d := range m.builtins {
		if d.body != nil {
			m.engine.Forget(d.body)
		}
	}
	m.engine.Collect(true)
	if err := m.dropPrivate(); err != nil {
		m.Warn(err.Error())
	}
	memory := m.engine.Memory
	if m.narrow {
		clear(memory[:m.layout.Lines.Start])
		clear(memory[m.layout.Lines.End:])
		return
	}
	arena.Zero(memory[m.layout.Builtins.Start:m.layout.Builtins.End])
	arena.Zero(memory[m.layout.dictionary.Start:])
}

// start finds the machine's own variables, wherever an image has put them.
func (m *Machine) start(targetState []byte) {
	m.vars = variables{
		base: m.Address("(base)"), state: m.Address("(state)"), in: m.Address("(>in)"), blk: m.Address("(blk)"),
		dpl: m.Address("(dpl)"), current: m.Address("(current)"), warnings: m.Address("(warnings)"), handler: m.Address("(handler)"),
	}
	if m.variable(m.vars.current) == 0 {
		m.setVariable(m.vars.current, firstWordlist)
	}
	if m.narrow {
		m.config.Target.Boot(m, Controls{m}, targetState)
	} else {
		m.vars.here = m.Address("(dp)")
		m.setHere(m.here)
	}
}

// restart replaces the system by calling f, without losing the place in the input.
func (m *Machine) restart(f func()) {
	in, blk, handler := m.variable(m.vars.in), m.variable(m.vars.blk), m.variable(m.vars.handler)
	f()
	m.setVariable(m.vars.in, in)
	m.setVariable(m.vars.blk, blk)
	m.setVariable(m.vars.handler, handler)
}

package words

import "github.com/r8forth/r8forth/forth"

// Memory returns the Memory-allocation words, which share out the heap.
func Memory() forth.WordSet { return forth.WordSet{Name: "Memory-allocation", Words: heapWords} }

var heapWords = []forth.Word{
	{Name: "allocate", Effect: "( u -- addr ior )", Help: "Reserve u bytes on the heap. They hold whatever was there before.",
		Example: "8 allocate throw 7 over ! @ .", Prints: "7 ", Shortcut: allocateShortcut,
		Arity: forth.Arity{In: 1, Out: 2}, Run: func(m *forth.Machine) {
			address, ok := m.Allocate(m.Pop())
			m.Push(address, unless(ok, forth.AllocateFailed))
		}},
	{Name: "free", Effect: "( addr -- ior )", Help: "Give a block back to the heap. Doing so twice is an error.",
		Example: "8 allocate throw dup free . free .", Prints: "0 -60 ", Shortcut: freeShortcut,
		Arity: forth.Arity{In: 1, Out: 1}, Run: func(m *forth.Machine) {
			address := m.Pop()
			m.Push(unless(address == 0 || m.Free(address), forth.FreeFailed))
		}},
	{Name: "resize", Effect: "( addr u -- addr' ior )", Help: "Change the size of a block, which may move it. With address 0, this is allocate.",
		Example: "8 allocate throw 7 over ! 800 resize throw @ .", Prints: "7 ",
		Arity: forth.Arity{In: 2, Out: 2}, Run: resize},
}

// unless returns the ior of an operation: 0, or the code if it failed.
func unless(ok bool, code forth.Code) int64 {
	if ok {
		return 0
	}
	return int64(code)
}

func resize(m *forth.Machine) {
	address, size := m.Pop2()
	var ok bool
	if address == 0 {
		address, ok = m.Allocate(size)
	} else {
		address, ok = m.Resize(address, size)
	}
	m.Push(address, unless(ok, forth.ResizeFailed))
}

func mustAllocate(m *forth.Machine, size int64) int64 {
	address, ok := m.Allocate(size)
	if !ok {
		m.Throwf(forth.AllocateFailed, "the heap has no room for %d bytes", uint64(size))
	}
	return address
}

// pushOnHeap pushes the address and length of a copy of data, for the program to free.
func pushOnHeap(m *forth.Machine, data []byte) {
	size := int64(len(data))
	address := mustAllocate(m, size)
	copy(m.Writable(address, size), data)
	m.Push(address, size)
}

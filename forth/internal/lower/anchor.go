package lower

import "github.com/r8forth/r8forth/forth/internal/ir"

// mayAnchor reports whether this path has moved the real stacks since the label's first path left it.
// It then reloads its values, so that paths with no call need not store theirs.
func (l *Lowerer) mayAnchor(t *label) bool {
	return !t.isLoop && t.reached && !t.plain && l.epoch > t.state.epoch
}

// anchor moves the real tops to where they are at the label, taking the depths to
// be the same there. Should they differ, the tops may now be below the floors.
func (l *Lowerer) anchor(t *label) {
	slides := [ir.Stacks]int{ir.Data: int(int8(l.spill()))}
	for k := range ir.Stacks {
		st, height := &l.stacks[k], t.state.stacks[k].height()
		if slides[k] != height {
			l.emit(ir.Instr{Op: ir.Adjust, B: k, Imm: int64(slides[k] - height)})
		}
		for position := height; position < 0 && k == ir.Returns; position++ {
			l.poke(k, position, constant(0)) // or a backtrace would find old return addresses there
		}
		st.bottom, st.checked = min(height, 0), -height
		for position := range height {
			l.push(k, untouched(k, position))
		}
	}
	l.epoch = t.state.epoch
}

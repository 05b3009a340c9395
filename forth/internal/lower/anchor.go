package lower

import "github.com/r8forth/r8forth/forth/internal/ir"

// mayAnchor reports whether this path has moved the real stacks since the label's first path left it.
// It then reloads its values, so that paths with no call need not store theirs.
func (l *Lowerer) mayAnchor(t *label) bool {
	return !t.isLoop && t.reached && !t.plain && l.epoch > t.state.epoch &&
		(t.state.stacks[ir.Returns].height() == 0 || !l.summary().Irregular)
}

// anchor moves the real tops to where they are at the label, taking the depths to be
// the same there. If this path has fewer cells, a top goes below those of callers, or
// even the floor. The cells above it are then in registers, and are put back by the
// next spill; ir.Note.Unwritten lets a fault find them meanwhile.
func (l *Lowerer) anchor(t *label) {
	slides := [ir.Stacks]int{ir.Data: int(int8(l.spill()))}
	for k := range ir.Stacks {
		st, height := &l.stacks[k], t.state.stacks[k].height()
		if slides[k] != height {
			l.emit(ir.Instr{Op: ir.Adjust, B: k, Imm: int64(slides[k] - height)})
		}
		st.bottom, st.checked = min(height, 0), -height
		for position := range height {
			l.push(k, untouched(k, position))
		}
	}
	l.epoch = t.state.epoch
}

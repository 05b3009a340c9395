// Package native turns register code into machine code, and runs it.
//
// The Forth return stack stays the truth about who called whom. The processor's
// own call and return instructions only predict it: after each call the code
// checks that the return address is the one that it pushed. So the processor's
// stack can be thrown away at any stop, and words that juggle return
// addresses need no special treatment.
//
// Only the files named for amd64 know the processor. Another one needs its own
// enter, emitStubs and emitUnits.
package native

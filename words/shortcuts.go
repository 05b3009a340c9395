package words

// These do the short, common cases of words whose body is Go. The native engine
// runs them in a few nanoseconds, which is less than a trip to Go takes.
// They leave all doubtful addresses to Go, so that errors are the same on both engines.
const (
	// A short copy is two pieces, from each end, that may overlap. Both are read before either is written.
	// A longer one goes upward by cells, and ends with a last cell that was read first.
	moveShortcut = `over (roomy?) 0= if (go) exit then  2 pick (roomy?) 0= if (go) exit then
		dup 16 u> if
			dup 32 u> if
				dup 256 u> if (go) exit then  over 3 pick - over u< if (go) exit then
				8 - >r  over r@ + @  over r@ +  2swap
				0 begin  2 pick over + @  2 pick 2 pick + !  8 + dup r@ u< 0= until
				drop 2drop rdrop ! exit then
			>r over 2@ 3 roll r@ + 16 - 2@ 4 pick r> + 16 - 2! rot 2! exit then
		dup 7 u> if >r over @ rot r@ + 8 - @ rot tuck r> + 8 - ! ! exit then
		dup 3 u> if >r over ul@ rot r@ + 4 - ul@ rot tuck r> + 4 - l! l! exit then
		dup 1 u> if >r over uw@ rot r@ + 2 - uw@ rot tuck r> + 2 - w! w! exit then
		if swap c@ swap c! else 2drop then`

	cmoveShortcut     = "over 3 pick - over u< if (go) else move then"
	cmoveDownShortcut = "2 pick 2 pick - over u< if (go) else move then"

	fillShortcut = `over 256 u> if (go) exit then  2 pick (roomy?) 0= if (go) exit then
		over 8 u< if rot rot over + swap ?do dup i c! loop drop exit then
		255 and 0x0101010101010101 * >r  over + 8 -  r@ over !
		swap begin 2dup u> while r@ over ! 8 + repeat 2drop rdrop`

	compareShortcut = `2 pick over or 256 u< 0= if (go) exit then
		over (roomy?) 0= if (go) exit then  3 pick (roomy?) 0= if (go) exit then
		rot 2dup - >r min
		begin dup 7 > while 2 pick @ 2 pick @ = while 8 - rot 8 + rot 8 + rot repeat then
		0 ?do over i + c@ over i + c@ - dup if nip nip 0< 1 or unloop rdrop exit then drop loop
		2drop r> dup 0< swap 0> swap -`

	trimShortcut = `dup 64 u> if (go) exit then  over (roomy?) 0= if (go) exit then
		begin dup while 2dup + 1- c@ 32 = while 1- repeat then`

	equalShortcut = "2 pick over = if compare 0= else 2drop 2drop 0 then"

	holdShortcut = "(held) @ 1024 u< if 1 (held) +! (picture-end) (held) @ - c! else (go) then"

	digitShortcut = `dup (base) @ 2 - 34 u> or if (go) exit then
		(base) @ um/mod swap dup 9 > 7 and + 48 + hold 0`

	digitsShortcut = "begin # 2dup or 0= until"

	hereShortcut      = "0 (reserve) dup 0= if drop (go) then"
	allotShortcut     = "dup (reserve-any) if drop else (go) then"
	commaShortcut     = "8 (reserve) dup if ! else drop (go) then"
	byteCommaShortcut = "1 (reserve) dup if c! else drop (go) then"

	// Where the double fits a cell, the product fits a double.
	scaleShortcut = `dup 0> 4 pick 0< 4 pick = and 0= if (go) exit then
		>r nip m* r@ /mod r> swap >r um/mod nip r>`

	allocateShortcut = "dup (take-block) dup if nip 0 else drop (go) then"
	freeShortcut     = "dup (give-block) if drop 0 else (go) then"
)

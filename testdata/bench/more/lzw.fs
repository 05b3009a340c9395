\ LZW compression to 12-bit codes and back again.
\ Stresses open hashing, bit packing, VALUEs and byte buffers.

30000 constant /plain
4096 constant #codes
5021 constant #slots
83 constant rounds
create plain  /plain 16 + chars allot
create packed  /plain 2* chars allot
create unpacked  /plain 16 + chars allot
: cell-array ( n "name" -- )  create cells allot  does> swap cells + ;
: byte-array ( n "name" -- )  create allot align  does> + ;
#slots cell-array slot-key   #slots cell-array slot-code
#codes cell-array prefix   #codes byte-array suffix

variable rng  20011 rng !
: choose ( n -- 0..n-1 )
   rng @ 1103515245 * 12345 + $7FFFFFFF and  dup rng !  8 rshift swap mod ;

: phrase ( -- c-addr u )
   s" it was the best of times it was the worst of ages and so on " drop 50 choose +  8 choose 2 + ;
: compose ( -- )
   0 begin  phrase >r over plain + r@ move r> +  dup /plain >= until drop ;

variable bit-store   variable #bits   0 value cursor   0 value next-code
: rewind ( -- )  0 bit-store !  0 #bits !  packed to cursor  256 to next-code ;
: put-byte ( c -- )  cursor c!  cursor char+ to cursor ;
: put-code ( code -- )
   #bits @ lshift bit-store +!  12 #bits +!
   begin  #bits @ 8 >= while  bit-store @ dup put-byte 8 rshift bit-store !  -8 #bits +!  repeat ;
: get-code ( -- code )
   begin  #bits @ 12 < while  cursor count swap to cursor  #bits @ lshift bit-store +!  8 #bits +!  repeat
   bit-store @ dup 12 rshift bit-store !  -12 #bits +!  4095 and ;
: room? ( -- flag )  next-code #codes < ;
: new-code ( -- code )  next-code dup 1+ to next-code ;

: probe ( key -- slot )
   dup 40503 * #slots mod
   begin  2dup slot-key @ dup 0< -rot = or 0= while  1+ dup #slots = if drop 0 then  repeat nip ;
: absorb ( code c -- code' )
   over 8 lshift over or  dup probe
   dup slot-key @ 0< 0= if  nip nip nip slot-code @ exit  then
   room? if  tuck slot-key !  new-code swap slot-code !  else 2drop then
   swap put-code ;
: compress ( -- u )
   rewind  0 slot-key #slots cells 255 fill
   plain c@  plain /plain + plain 1+ do  i c@ absorb  loop
   put-code 0 put-code  cursor packed - ;

variable out
: deliver ( c -- )  out @ c!  1 out +! ;
: spell ( code -- )  dup 255 > if  dup prefix @ recurse  suffix c@  then  deliver ;
: learn ( code c -- )  room? if  new-code tuck suffix c! prefix !  else 2drop then ;
: decode ( old code -- code )
   out @ >r
   dup next-code < if  dup spell  else  over spell r@ c@ deliver  then
   swap r> c@ learn ;
: expand ( -- )
   rewind  unpacked out !  get-code dup spell
   begin  out @ unpacked - /plain < while  get-code decode  repeat drop ;

: main ( -- )
   0  rounds 0 do
      compose  compress +  expand  plain /plain unpacked /plain compare abort" damaged"
   loop
   ." lzw " 0 .r cr ;

main bye

\ SHA-256 used to stretch a key and to hash a long buffer.
\ Stresses {: :} locals in numbers, rotates, and small arithmetic words.

[undefined] {: [if]  \ Gforth 0.7.3 has only the older spelling.
   : {:  postpone { ; immediate
   get-current also locals-types definitions  ' } alias :}  previous set-current
[then]

54 constant rounds
create constants  64 cells allot
create initial  8 cells allot
create hash-state  8 cells allot
create schedule  64 cells allot
create last-block  64 chars allot
create data  8192 chars allot

: th ( addr i -- addr' )  cells + ;
: low32 ( x -- x' )  $FFFFFFFF and ;
: prime? ( n -- flag )  true over 2 ?do  over i mod 0= if  0= leave  then  loop nip ;
: next-prime ( n -- p )  begin  1+ dup prime? until ;
: fraction ( -- x ) ( F: r -- )  fdup floor f- 4294967296e f* f>d drop ;
: make-constants ( -- )
   1  64 0 do
      next-prime  dup 0 d>f 1e 3e f/ f** fraction constants i th !
      i 8 < if  dup 0 d>f fsqrt fraction initial i th !  then
   loop drop ;

: ror ( x n -- x' )  2dup rshift -rot 32 swap - lshift or low32 ;
: big0 {: x -- y :}  x 2 ror x 13 ror xor x 22 ror xor ;
: big1 {: x -- y :}  x 6 ror x 11 ror xor x 25 ror xor ;
: small0 ( x -- y )  dup 7 ror over 18 ror xor swap 3 rshift xor ;
: small1 ( x -- y )  dup 17 ror over 19 ror xor swap 10 rshift xor ;
: choice {: x y z -- r :}  x y and x invert z and xor ;
: majority {: x y z -- r :}  x y and x z and xor y z and xor ;
: be@ ( c-addr -- x )  0 swap 4 over + swap do  8 lshift i c@ or  loop ;
: be! ( x c-addr -- )  dup 3 + do  dup i c! 8 rshift  -1 +loop drop ;
: w ( i -- x )  cells schedule + @ ;
: expand {: source -- :}
   16 0 do  source i 4 * + be@ schedule i th !  loop
   64 16 do  i 2 - w small1 i 7 - w + i 15 - w small0 + i 16 - w + low32 schedule i th !  loop ;
: crunch ( c-addr -- )
   expand  8 0 do  hash-state i th @  loop  0 {: a b c d e f g h t :}
   64 0 do
      h e big1 + e f g choice + constants i th @ + i w + to t
      g to h  f to g  e to f  d t + low32 to e
      a big0 a b c majority + t + low32  c to d  b to c  a to b  to a
   loop
   h g f e d c b a  8 0 do  hash-state i th tuck @ + low32 swap !  loop ;
: sha256 {: addr len -- :}
   initial hash-state 8 cells move  len 63 and {: tail :}
   len tail - 0 ?do  addr i + crunch  64 +loop
   last-block 64 erase  addr len + tail - last-block tail move  128 last-block tail + c!
   tail 56 >= if  last-block crunch  last-block 64 erase  then
   len 8 * last-block 60 + be!  last-block crunch ;
: digest! ( c-addr -- )  8 0 do  hash-state i th @ over i 4 * + be!  loop drop ;

: main ( -- )
   make-constants  s" abc" sha256  hash-state @ $BA7816BF <> abort" wrong digest"
   data 8192 erase
   rounds 0 do  data 8192 sha256  128 0 do  data i 64 * + dup digest! 32 sha256  loop  loop
   ." sha256 " hash-state @ 0 .r cr ;

main bye

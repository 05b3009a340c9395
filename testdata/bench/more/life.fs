\ Conway's Life on a torus, with two boards that change places.
\ Stresses tiny words, byte arrays, MOD and nested loops.

70 constant columns#
50 constant rows#
columns# rows# * constant /board
270 constant rounds
create board-a  /board chars allot
create board-b  /board chars allot
board-a value now   board-b value later

variable rng  20011 rng !
: choose ( n -- 0..n-1 )
   rng @ 1103515245 * 12345 + $7FFFFFFF and  dup rng !  8 rshift swap mod ;

: wrap-x ( x -- x' )  columns# + columns# mod ;
: wrap-y ( y -- y' )  dup 0< if  rows# +  else dup rows# = if  drop 0  then then ;
: offset-of ( x y -- n )  wrap-y columns# * swap wrap-x + ;
: alive ( x y -- 0|1 )  offset-of now + c@ ;
: neighbours ( x y -- n )
   2dup alive negate
   2 -1 do  2 -1 do  2 pick i + 2 pick j + alive +  loop loop  nip nip ;
: fate ( x y -- 0|1 )
   2dup neighbours case
      2 of  alive  endof
      3 of  2drop 1  endof
      nip nip 0 swap
   endcase ;
: turn ( -- )  now later to now to later ;
: generation ( -- )
   rows# 0 do  columns# 0 do  i j fate  i j offset-of later + c!  loop loop  turn ;
: population ( -- n )  0  now /board over + swap do  i c@ +  loop ;
: scatter ( -- )  now /board 0 fill  /board 2/ 0 do  1 now /board choose + c!  loop ;

: main ( -- )
   0  rounds 0 do
      i 100 mod 0= if scatter then  generation  31 * population + $FFFFFFF and
   loop
   ." life " 0 .r cr ;

main bye

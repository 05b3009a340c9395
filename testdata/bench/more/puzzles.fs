\ Ackermann's function, the towers of Hanoi, anagrams on the stack and a maze.
\ Stresses recursion, ROLL, PICK, 2>R and LEAVE.

60 constant rounds

variable rng  20011 rng !
: choose ( n -- 0..n-1 )
   rng @ 1103515245 * 12345 + $7FFFFFFF and  dup rng !  8 rshift swap mod ;

: ackermann ( m n -- a )
   over 0= if  nip 1+ exit  then
   ?dup if  over swap 1- recurse  else 1 then  swap 1- swap recurse ;

create pegs  3 cells allot   variable moves
: peg ( n -- addr )  cells pegs + ;
: lift ( n -- disc )  peg dup @ dup negate and  dup negate rot +! ;
: move-disc ( from to -- )  swap lift swap peg +!  1 moves +! ;
: spare ( from to -- via )  + 3 swap - ;
: hanoi ( n from to -- )
   2 pick 0= if  2drop drop exit  then
   2>r 1-  dup 2r@ over swap spare recurse  2r@ move-disc  2r> tuck spare swap recurse ;
: towers ( n -- moves )
   pegs 3 cells erase  1 over lshift 1- 0 peg !  0 moves !  0 2 hanoi  moves @ 2 peg @ + ;

variable multiples
: arrange ( d1 .. dn n value -- d1 .. dn )
   over 0= if  nip 7 mod 0= if 1 multiples +! then exit  then
   over 0 do
      2>r  2r@ drop 1- roll  2r@ 10 * 2 pick +  swap 1- swap
      rot >r recurse r>  2r>
   loop 2drop ;
: anagrams ( -- n )
   0 multiples !  1 2 3 4 5 6 8 7 0 arrange  7 0 do drop loop  multiples @ ;

64 constant side
side side * constant /maze
create maze  /maze chars allot
create steps  /maze cells allot
create frontier  /maze cells allot   variable head   variable tail
create headings  1 , -1 , side , side negate ,
: dig ( -- )
   maze /maze 1 fill
   side 1- 1 do  side 1- 1 do  4 choose 0= 1 and maze j side * + i + c!  loop loop ;
: reach ( distance place -- )
   dup maze + c@ if  2drop exit  then
   1 over maze + c!  tuck cells steps + !  frontier tail @ cells + !  1 tail +! ;
: open-place ( -- place )  0  /maze /maze 2/ do  maze i + c@ 0= if  drop i leave  then  loop ;
: flood ( -- farthest )
   0 head !  0 tail !  0 open-place reach  0
   begin  head @ tail @ < while
      drop frontier head @ cells + @  1 head +!  dup cells steps + @ 1+ swap
      4 0 do  2dup headings i cells + @ + reach  loop drop
   repeat ;

: main ( -- )
   0  rounds 0 do
      3 6 ackermann +  15 towers +  3 0 do anagrams + loop  8 0 do  dig flood +  loop
   loop
   ." puzzles " 0 .r cr ;

main bye

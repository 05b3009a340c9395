\ Builds, walks and frees binary trees: complete ones and search trees.
\ Stresses ALLOCATE and FREE of small nodes, pointer chasing and recursion.

29 constant rounds
begin-structure /node
   field: >left   field: >right   field: >key
end-structure

variable rng  20011 rng !
: choose ( n -- 0..n-1 )
   rng @ 1103515245 * 12345 + $7FFFFFFF and  dup rng !  8 rshift swap mod ;

: node ( left right key -- node )
   /node allocate throw  tuck >key !  tuck >right !  tuck >left ! ;
: children ( node -- left right )  dup >left @ swap >right @ ;
: complete ( depth -- tree )
   dup 0= if  0 0 rot node exit  then
   >r  r@ 1- recurse  r@ 1- recurse  r> node ;
: size ( tree -- n )  dup if  children recurse swap recurse + 1+  then ;
: height ( tree -- n )  dup if  children recurse swap recurse max 1+  then ;
: release ( tree -- )  ?dup if  dup children recurse recurse  free throw  then ;

variable top
: slot ( key -- addr )
   top begin  dup @ while
      2dup @ >key @ <> while
      @ 2dup >key @ < if >left else >right then
   repeat then  nip ;
: insert-key ( key -- )  dup slot dup @ if  2drop  else  >r 0 0 rot node r> !  then ;
: member? ( key -- flag )  slot @ 0<> ;
: leftmost ( addr -- addr' )  begin  dup @ >left @ while  @ >left  repeat ;
: splice ( addr -- )  dup @ dup children or rot ! free throw ;
: delete-key ( key -- )
   slot dup @ 0= if  drop exit  then
   dup @ children 0<> swap 0<> and if
      @ dup >right leftmost  tuck @ >key @ swap >key !
   then  splice ;
: in-order ( sum tree -- sum' )
   ?dup 0= if exit then
   tuck >left @ recurse  31 * over >key @ + $FFFFFFF and  swap >right @ recurse ;

: churn ( sum -- sum' )
   13 4 do
      1 13 i - lshift 0 do  j complete  tuck size +  swap release  loop
   4 +loop ;
: dictionary ( sum -- sum' )
   0 top !
   8000 0 do  20000 choose insert-key  loop
   8000 0 do  20000 choose delete-key  20000 choose member? -  loop
   top @ height +  top @ in-order  top @ release ;

: main ( -- )
   0  rounds 0 do  churn dictionary  loop
   ." bintree " 0 .r cr ;

main bye

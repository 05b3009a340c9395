\ Bouncing shapes in nested groups, with a small object system.
\ Stresses method dispatch through tables, fields made by DOES>, and a VALUE for self.

890 constant rounds
0 value self
: method ( m v "name" -- m' v )
   create over , swap cell+ swap
   does> ( ... object -- ... )  self >r  @ over to self  swap @ + @ execute  r> to self ;
: var ( m v "name" -- m v' )  create dup , cell+  does> ( -- addr )  @ self + ;
: class ( parent -- parent m v )  dup 2@ ;
: end-class ( parent m v "name" -- )
   create here >r , dup , 2 cells - allot
   cell+ dup cell+ r> rot @ 2 cells /string move ;
: defines ( xt class "name" -- )  ' >body @ + ! ;
: new ( class -- object )  here over @ allot tuck ! ;
create object  1 cells , 2 cells ,

variable rng  20011 rng !
: choose ( n -- 0..n-1 )
   rng @ 1103515245 * 12345 + $7FFFFFFF and  dup rng !  8 rshift swap mod ;

object class
   var x  var y  var dx  var dy  var sibling
   method init  method area  method advance  method hits  method link
end-class shape
: init-shape ( -- )
   1000 choose x !  1000 choose y !  11 choose 5 - dx !  11 choose 5 - dy !  0 sibling ! ;
: bounce ( position speed -- )
   2dup @ swap +!  swap @ 0 1000 within if drop else dup @ negate swap ! then ;
: relative ( x y -- x' y' )  y @ - swap x @ - swap ;
: square ( n -- n' )  dup * ;
:noname  x dx bounce  y dy bounce ; shape defines advance
:noname ( -- addr )  sibling ; shape defines link

shape class  var radius  end-class circle
: init-circle ( -- )  init-shape  90 choose 20 + radius ! ;
' init-circle circle defines init
:noname  radius @ square 355 113 */ ; circle defines area
:noname ( x y -- n )  relative square swap square + radius @ square < negate ; circle defines hits

circle class  var hole  end-class ring
:noname  init-circle  radius @ 2/ hole ! ; ring defines init
:noname  radius @ square hole @ square - 355 113 */ ; ring defines area
:noname  relative square swap square +  hole @ square radius @ square within negate ; ring defines hits

shape class  var wide  var high  end-class box
:noname  init-shape  200 choose wide !  200 choose high ! ; box defines init
:noname  wide @ high @ * ; box defines area
:noname  relative high @ u< swap wide @ u< and negate ; box defines hits

box class  end-class wedge
:noname  wide @ high @ * 2/ ; wedge defines area
:noname  relative 2dup or 0< if  2drop 0 exit  then
   wide @ * swap high @ * +  self area 2* < negate ; wedge defines hits

shape class  var members  method adopt  end-class group
:noname  init-shape  0 members ! ; group defines init
:noname ( shape -- )  members @ over link !  members ! ; group defines adopt
:noname  0 members begin  @ ?dup while  tuck area + swap link  repeat ; group defines area
:noname  members begin  @ ?dup while  dup advance link  repeat ; group defines advance
:noname { px py -- n }
   0 members begin  @ ?dup while  >r px py r@ hits + r> link  repeat ; group defines hits

create kinds  circle , ring , box , wedge ,
: make ( class -- object )  new dup init ;
: scene ( depth -- shape )
   ?dup 0= if  kinds 4 choose cells + @ make exit  then
   group make  7 0 do  over 1- recurse over adopt  loop  nip ;
3 scene constant world

: frame ( sum -- sum' )
   world advance  world area +
   8 0 do  3 * 1000 choose 1000 choose world hits +  loop  $FFFFFFF and ;

: main ( -- )
   0  rounds 0 do  frame  loop
   ." shapes " 0 .r cr ;

main bye

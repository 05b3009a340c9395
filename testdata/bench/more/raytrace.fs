\ A ray tracer for mirrored spheres over a chequered floor.
\ Stresses vectors on the float stack, float fields and per-object methods.

64 constant pixels
13 constant rounds
: vector ( "name" -- )  falign here 3 floats allot align constant ;
: v@ ( addr -- ) ( F: -- x y z )  dup f@ float+ dup f@ float+ f@ ;
: v! ( addr -- ) ( F: x y z -- )  dup 2 floats + f!  dup float+ f!  f! ;
: v+ ( addr -- ) ( F: v -- v' )  3 0 do  frot dup f@ f+ float+  loop drop ;
: v- ( addr -- ) ( F: v -- v' )  frot dup f@ f-  frot float+ dup f@ f-  frot float+ f@ f- ;
fvariable factor
: v* ( F: v r -- v' )  factor f!  frot factor f@ f*  frot factor f@ f*  frot factor f@ f* ;
: dot ( a b -- ) ( F: -- r )  v@  dup 2 floats + f@ f*  fswap dup float+ f@ f* f+  fswap f@ f* f+ ;
: unit ( addr -- )  dup v@  1e dup dup dot fsqrt f/ v*  v! ;
: n>f ( n -- ) ( F: -- r )  s>d d>f ;

vector eye   vector ray   vector normal   vector sun   vector gap
begin-structure /thing
   field: 'meet   field: 'face   field: 'shade
   ffield: radius   3 floats +field centre
end-structure
: meet ( thing -- ) ( F: -- t )  dup 'meet @ execute ;
: face ( thing -- )  dup 'face @ execute ;
: shade ( thing -- ) ( F: -- r )  'shade @ execute ;

: sphere-meet ( thing -- ) ( F: -- t )
   dup centre v@ eye v- gap v!  gap ray dot
   fdup fdup f*  gap gap dot f-  radius f@ fdup f* f+
   fdup f0< if  fdrop fdrop -1e  else  fsqrt f-  then ;
: sphere-face ( thing -- )  eye v@ centre v- normal v!  normal unit ;
: sphere-shade ( F: -- r )  0.8e ;
: floor-meet ( thing -- ) ( F: -- t )
   drop ray float+ f@ fdup -1e-3 f< if  eye float+ f@ fnegate fswap f/  else  fdrop -1e  then ;
: floor-face ( thing -- )  drop 0e 1e 0e normal v! ;
: tile ( -- n ) ( F: r -- )  floor f>d d>s ;
: floor-shade ( F: -- r )  eye v@ tile fdrop tile xor 1 and if 0.9e else 0.2e then ;

8 constant #things
falign here #things /thing * allot constant things
: thing ( i -- thing )  /thing * things + ;
: methods! ( meet face shade thing -- )  tuck 'shade !  tuck 'face !  'meet ! ;
: arrange ( frame -- )
   ['] floor-meet ['] floor-face ['] floor-shade 0 thing methods!
   #things 1 do
      ['] sphere-meet ['] sphere-face ['] sphere-shade i thing methods!
      dup i 9 * + n>f 0.1e f*  fdup fsin 2.5e f*  0.9e  frot fcos 2.5e f* 6e f+
      i thing centre v!  0.85e i thing radius f!
   loop drop ;

fvariable nearest
: closest ( -- thing | 0 )
   1e9 nearest f!  0
   #things 0 do
      i thing meet  1e-6 fover f<  fdup nearest f@ f< and
      if  nearest f!  drop i thing  else fdrop then
   loop ;
: travel ( -- )  ray v@ nearest f@ v* eye v+ eye v! ;
: mirror ( -- )  normal v@  ray normal dot -2e f* v*  ray v+ ray v! ;
: sunlit? ( -- flag )  ray v@  sun v@ ray v!  closest 0=  ray v! ;
: lighting ( F: -- r )
   sunlit? if  normal sun dot 0e fmax  ray sun dot 0e fmax 20e f** f+  else 0.05e then ;
: trace ( depth -- ) ( F: -- brightness )
   closest ?dup 0= if  drop 0.3e exit  then
   travel dup face mirror  shade lighting f*
   ?dup if  1- recurse 0.4e f* f+  then ;
: screen ( n -- ) ( F: -- r )  n>f pixels n>f f/ 0.497e f- ;
: pixel ( x y -- n )
   0.01e 2e 0.02e eye v!  swap screen screen 0.2e f- 1e ray v!  ray unit
   3 trace 255e f* f>d d>s 255 min ;

: main ( -- )
   -1e 2e -1.5e sun v!  sun unit
   0  rounds 0 do  i arrange  pixels 0 do  pixels 0 do  i j pixel +  loop loop  loop
   ." raytrace " 0 .r cr ;

main bye

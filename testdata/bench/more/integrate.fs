\ Simpson's rule, adaptive trapezoids and bisection over functions given as xts.
\ Stresses EXECUTE with floats, float variables and the maths library.

68 constant rounds
fvariable lower   fvariable upper   fvariable width
variable checksum

: n>f ( n -- ) ( F: -- r )  s>d d>f ;
: squared ( F: r -- r' )  fdup f* ;
: note ( F: r -- )  1e4 f* fround f>d d>s  checksum @ 31 * +  $FFFFFFF and  checksum ! ;

create coefficients  0.5e here 1 floats allot f!  -1.25e here 1 floats allot f!
   2e here 1 floats allot f!  0.75e here 1 floats allot f!
: cubic ( F: x -- y )
   0e  coefficients 4 floats over + swap do  fover f* i f@ f+  1 floats +loop  fswap fdrop ;
: witch ( F: x -- y )  squared 1e f+  4e fswap f/ ;
: bell-curve ( F: x -- y )  squared -0.5e f* fexp ;
: damped ( F: x -- y )  fdup 3e f* fsin  fswap fnegate fexp f* ;
: power-law ( F: x -- y )  1e f+ 1.7e f** ;
: sawtooth ( F: x -- y )  2.3e f* fdup floor f- ;
: arc ( F: x -- y )  squared 100e fswap f- 0e fmax fsqrt ;
: entropy ( F: x -- y )  0.5e f+ fdup fln f* ;
create functions
   ' cubic , ' witch , ' bell-curve , ' damped , ' power-law , ' sawtooth , ' arc , ' entropy ,
8 constant #functions

: abscissa ( i -- ) ( F: -- x )  n>f width f@ f* lower f@ f+ ;
: weight ( i -- ) ( F: -- r )  1 and if 4e else 2e then ;
: simpson ( xt n -- ) ( F: -- area )
   upper f@ lower f@ f- dup n>f f/ width f!
   over lower f@ execute  over upper f@ execute f+
   1 do  i abscissa dup execute  i weight f* f+  loop  drop
   width f@ f* 3e f/ ;

defer integrand ( F: x -- y )
: both ( F: a b -- a b a b )  fover fover ;
: middle ( F: a b -- m )  f+ 0.5e f* ;
: bent? ( -- flag ) ( F: a b -- )
   both middle integrand  frot integrand frot integrand middle  f- fabs 1e-5 fswap f< ;
: trapezoid ( F: a b -- area )  both fswap f-  frot integrand frot integrand middle f* ;
: adaptive ( depth -- ) ( F: a b -- area )
   dup 0> both bent? and if
      1-  both middle  fswap fover fswap  dup recurse  frot frot recurse  f+
   else  drop trapezoid  then ;

fvariable goal   fvariable left   fvariable right
: crossing ( F: y -- x )
   goal f!  lower f@ left f!  upper f@ right f!
   30 0 do
      left f@ right f@ middle  fdup integrand goal f@ f< if left else right then f!
   loop  left f@ ;

: study ( xt -- )
   dup 10000 simpson note  is integrand
   lower f@ upper f@ 12 adaptive note
   50 0 do  i n>f 0.11e f* crossing note  loop ;

: main ( -- )
   0 checksum !
   rounds 0 do
      0e lower f!  i 17 mod n>f 0.13e f* 2.01e f+ upper f!
      #functions 0 do  functions i cells + @ study  loop
   loop
   ." integrate " checksum @ 0 .r cr ;

main bye

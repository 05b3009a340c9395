\ Radix-2 complex FFT: filters a noisy signal and transforms it back.
\ Stresses the float stack, F@ and F!, and strided loops.

12 constant #bits
1 #bits lshift constant #points
34 constant rounds
: complexes ( n -- bytes )  2* floats ;
: zarray ( n "name" -- )
   create complexes float+ allot  does> ( i -- addr )  faligned swap complexes + ;
#points zarray signal
#points 2/ zarray twiddle
3.141592653589793e fconstant half-turn

variable rng  20011 rng !
: choose ( n -- 0..n-1 )
   rng @ 1103515245 * 12345 + $7FFFFFFF and  dup rng !  8 rshift swap mod ;

: n>f ( n -- ) ( F: -- r )  s>d d>f ;
: z@ ( addr -- ) ( F: -- re im )  dup f@ float+ f@ ;
: z! ( addr -- ) ( F: re im -- )  dup float+ f! f! ;
: z+ ( F: z1 z2 -- z3 )  frot f+ frot frot f+ fswap ;
: z- ( F: z1 z2 -- z3 )  fnegate fswap fnegate fswap z+ ;
: zscale ( F: z r -- z' )  fswap fover f* frot frot f* fswap ;
: z@* ( a1 a2 -- ) ( F: -- z )
   over f@ dup f@ f*  over float+ f@ dup float+ f@ f* f-
   over f@ dup float+ f@ f*  swap float+ f@ f@ f* f+ ;
: zexchange ( a1 a2 -- )  over z@ dup z@ swap z! z! ;

: make-twiddles ( -- )
   #points 2/ 0 do
      i -2 * n>f half-turn f* #points n>f f/  fsincos fswap i twiddle z!
   loop ;
: reversed ( i -- j )  0  #bits 0 do  2* over 1 and or  swap 2/ swap  loop  nip ;
: shuffle ( -- )
   #points 0 do  i reversed dup i > if  signal i signal zexchange  else drop then  loop ;

create product  2 floats allot
: butterfly ( top bottom w -- )
   over z@* product z!
   over z@ product z@ z- z!
   dup z@ product z@ z+ z! ;
: pass { span -- }
   #points span 2* / { stride }
   #points 0 do
      span 0 do  i j + signal  dup span complexes +  i stride * twiddle  butterfly  loop
   span 2* +loop ;
: fft ( -- )  shuffle  1 begin  dup #points < while  dup pass 2*  repeat drop ;
: conjugate ( -- )  #points 0 do  i signal float+ dup f@ fnegate f!  loop ;
: normalize ( -- )
   #points 0 do  i signal dup z@ 1e #points n>f f/ zscale z!  loop ;
: inverse ( -- )  conjugate fft conjugate normalize ;

: sample ( -- )
   #points 0 do  i n>f 0.05e f* fsin 500e f*  200 choose n>f f+  0e i signal z!  loop ;
: low-pass ( -- )  200 signal  #points 400 - complexes erase ;
: level ( -- n )  0  #points 0 do  i signal f@ fabs fround f>d d>s +  loop ;

: main ( -- )
   make-twiddles  0  rounds 0 do  sample fft low-pass inverse level +  loop
   ." fft " 0 .r cr ;

main bye

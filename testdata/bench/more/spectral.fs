\ The spectral norm of an infinite matrix, and a Monte Carlo option price.
\ Stresses float arrays, integer-to-float conversion and the maths library.

100 constant order#
22 constant rounds
: fvector ( "name" -- )  here order# 1+ floats allot faligned constant align ;
fvector u   fvector v   fvector w

variable rng  20011 rng !
: choose ( n -- 0..n-1 )
   rng @ 1103515245 * 12345 + $7FFFFFFF and  dup rng !  8 rshift swap mod ;

: n>f ( n -- ) ( F: -- r )  s>d d>f ;
: f@i ( vector i -- ) ( F: -- r )  floats + f@ ;
: coefficient ( i j -- ) ( F: -- r )  over + dup 1+ * 2/ + 1+  1e n>f f/ ;
: transposed ( i j -- ) ( F: -- r )  swap coefficient ;
: multiply { from dest matrix -- }
   order# 0 do
      0e  order# 0 do  j i matrix execute  from i f@i f* f+  loop  dest i floats + f!
   loop ;
: ata ( from dest -- )  swap w ['] coefficient multiply  w swap ['] transposed multiply ;
: dot ( a b -- ) ( F: -- r )  0e  order# 0 do  over i f@i dup i f@i f* f+  loop 2drop ;
: norm ( F: -- r )
   order# 0 do  1e u i floats + f!  loop
   10 0 do  u v ata  v u ata  loop  u v dot v v dot f/ fsqrt ;

0.05e fconstant interest   0.2e fconstant volatility   100e fconstant strike
: uniform ( F: -- r )  1000000 choose 1+ n>f 1000001e f/ ;
: gaussian ( F: -- r )  uniform fln -2e f* fsqrt  uniform 6.283185307e f* fcos f* ;
: month ( F: price -- price' )
   gaussian volatility f* 12e fsqrt f/  interest 12e f/ f+ fexp f* ;
: cents ( F: r -- r' )  100e f* 0.5e f+ floor 100e f/ ;
: payoff ( F: -- r )  100e  12 0 do month loop  strike f-  fdup f0< if  fdrop 0e  then  cents ;
: price ( F: -- r )  0e  1500 0 do  payoff f+  loop  1500e f/  interest 1e f+ -1e f** f* ;
: micro ( -- n ) ( F: r -- )  1e6 f* fround f>d d>s ;

: main ( -- )
   0  rounds 0 do  norm micro +  price micro +  loop
   ." spectral " 0 .r cr ;

main bye

\ Linked lists on the heap: map, filter, fold and a merge sort with a comparison xt.
\ Stresses ALLOCATE and FREE, EXECUTE, DEFER and pointer chasing.

4000 constant #items
39 constant rounds

variable rng  20011 rng !
: choose ( n -- 0..n-1 )
   rng @ 1103515245 * 12345 + $7FFFFFFF and  dup rng !  8 rshift swap mod ;

: cons ( tail x -- list )  2 cells allocate throw  dup >r 2! r> ;
: first ( list -- x )  @ ;
: 'rest ( list -- addr )  cell+ ;
: rest ( list -- list' )  'rest @ ;
: uncons ( list -- tail x )  dup 2@ rot free throw ;
: dispose ( list -- )  begin  ?dup while  uncons drop  repeat ;
: reverse ( list -- list' )  0 swap begin  ?dup while  dup rest >r  tuck 'rest !  r>  repeat ;
: fold ( x list xt -- x' )
   >r begin  ?dup while  tuck first r@ execute  swap rest  repeat  r> drop ;
: map ( list xt -- new )
   >r 0 swap begin  ?dup while  tuck first r@ execute cons  swap rest  repeat  r> drop reverse ;
: filter { list keep? -- list' }
   0 begin  list while
      list uncons swap to list  dup keep? execute if cons else drop then
   repeat reverse ;

defer precedes ( x y -- flag )
create anchor  2 cells allot
: merge ( a b -- list )
   anchor >r
   begin  over 0<> over 0<> and while
      over first over first precedes if swap then
      dup r> 'rest !  dup >r rest
   repeat  or r> 'rest !  anchor rest ;
: halve ( list -- front back )
   dup dup rest
   begin  dup while  rest dup while  rest swap rest swap  repeat then
   drop  dup rest  0 rot 'rest ! ;
: (sort) ( list -- list' )
   dup 0= if exit then  dup rest 0= if exit then
   halve recurse swap recurse merge ;
: sort ( list xt -- list' )  is precedes (sort) ;

: digit-sum ( u -- n )  0 swap begin  10 /mod >r + r> ?dup 0= until ;
: by-digits ( x y -- flag )  over digit-sum over digit-sum  2dup = if  2drop <  else  < nip nip  then ;
: odd? ( n -- flag )  1 and ;
: scramble ( n -- n' )  dup * 7 + 10007 mod ;
: digest ( sum x -- sum' )  swap 31 * + $FFFFFFF and ;
: random-list ( n -- list )  0 swap 0 ?do  100000 choose cons  loop ;

: exercise ( sum -- sum' )
   #items random-list ['] < sort  tuck ['] digest fold swap
   dup ['] scramble map  swap dispose  ['] > sort
   ['] odd? filter  ['] by-digits sort  tuck ['] digest fold  swap dispose ;

: main ( -- )
   0  rounds 0 do  exercise  loop
   ." lists " 0 .r cr ;

main bye

\ Sorts staff records by several keys with a heap sort that takes a comparison xt,
\ then looks them up by binary search. Stresses EXECUTE, COMPARE and the return stack.

3000 constant #records
14 constant rounds
begin-structure /record
   field: r.age   field: r.pay   16 +field r.name
end-structure
create records  #records /record * allot
create roster  #records cells allot

variable rng  20011 rng !
: choose ( n -- 0..n-1 )
   rng @ 1103515245 * 12345 + $7FFFFFFF and  dup rng !  8 rshift swap mod ;

: nth ( i -- addr )  cells roster + ;
: name-of ( record -- c-addr u )  r.name 16 -trailing ;
: hire ( record -- )
   45 choose 20 + over r.age !  90000 choose over r.pay !
   r.name dup 16 blank  10 choose 4 + over + swap do  6 choose [char] a + i c!  loop ;
: recruit ( -- )  #records 0 do  records i /record * +  dup hire  i nth !  loop ;

: by-pay ( r1 r2 -- flag )  r.pay @ swap r.pay @ > ;
: by-name ( r1 r2 -- flag )  >r name-of r> name-of compare 0< ;
: by-age ( r1 r2 -- flag )
   over r.age @ over r.age @ - ?dup if  nip nip 0<  else  swap by-pay  then ;

0 value ordering
: before? ( i j -- flag )  nth @ swap nth @ swap ordering execute ;
: exchange ( i j -- )  nth swap nth  over @ over @ 2swap >r ! r> ! ;
: larger-child ( child n -- child' )
   over 1+ > if  dup dup 1+ before? -  then ;
: sift ( parent n -- )
   >r begin  dup 2* 1+ dup r@ < while
      r@ larger-child  2dup before? while
      tuck exchange
   repeat then  2drop r> drop ;
: heapify ( n -- )  0 over 2/ 1- do  i over sift  -1 +loop drop ;
: heapsort ( n xt -- )
   to ordering  dup heapify  1 swap 1- do  0 i exchange  0 i sift  -1 +loop ;

: position { record -- i }
   0 #records { low high }
   begin  low high < while
      low high + 2/  dup nth @ record ordering execute if  1+ to low  else  to high  then
   repeat  low ;
: audit ( sum xt -- sum' )
   #records swap heapsort
   #records 1 do  i i 1- before? abort" not sorted"  loop
   #records 0 do  31 * records i /record * + position + $FFFFFFF and  3 +loop ;

: main ( -- )
   0  rounds 0 do  recruit  ['] by-pay audit  ['] by-name audit  ['] by-age audit  loop
   ." heapsort " 0 .r cr ;

main bye

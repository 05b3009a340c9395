\ Digits of pi by Machin's formula and by a spigot, and a big factorial.
\ Stresses UM* UM/MOD D+ and the signed mixed-precision words.

160 constant #limbs
1000000000000000000 constant radix
12 constant rounds
variable checksum
: note ( x -- )  $FFFFFFF and checksum @ 31 * +  $FFFFFFF and  checksum ! ;

\ A bignum is an array of limbs, the most significant first.
: bignum ( "name" -- )  create #limbs cells allot ;
bignum total   bignum power   bignum term
: forwards ( big -- end start )  dup #limbs cells + swap ;
: backwards ( big -- first last )  dup #limbs 1- cells + ;
: big-clear ( big -- )  #limbs cells erase ;
: big-copy ( from to -- )  #limbs cells move ;
: big-zero? ( big -- flag )  true swap forwards do  i @ if  0= leave  then  1 cells +loop ;
: big/ ( u big -- )
   0 swap forwards do  radix um* i @ 0 d+  2 pick um/mod i !  1 cells +loop  2drop ;
: big* ( u big -- )
   0 swap backwards do  over i @ um* rot m+  radix um/mod swap i !  -1 cells +loop  2drop ;
: accumulate ( sign -- )
   0  0 #limbs 1- do
      over term i cells + @ * +  total i cells + @ +
      s>d radix fm/mod  swap total i cells + !
   -1 +loop  2drop ;
: big-note ( big -- )  forwards do  i @ note  1 cells +loop ;

: arctan ( factor x sign -- )
   >r  power big-clear  swap power !  dup power big/  dup *  1
   begin  power big-zero? 0= while
      power term big-copy  dup term big/  r@ accumulate
      r> negate >r  over power big/  2 +
   repeat  2drop r> drop ;
: machin ( -- )  total big-clear  16 5 1 arctan  4 239 -1 arctan  total big-note ;
: factorial ( n -- )
   total big-clear  1 total backwards nip !  1+ 2 do  i total big*  loop  total big-note ;

2800 constant #terms
create remainders  #terms 1+ cells allot
: sweep ( n -- carry )
   0  1 rot do
      i m*  remainders i cells + @ 10000 m* d+
      i 2* 1- sm/rem  swap remainders i cells + !
   -1 +loop ;
: spigot ( -- )
   #terms 1+ 0 do  2000 remainders i cells + !  loop
   0  14 #terms do  i sweep 10000 /mod rot + note  -14 +loop  drop ;

: fixed-e ( -- n )  0 radix  21 1 do  tuck + swap 1 i */  loop  drop ;

: main ( -- )
   0 checksum !  rounds 0 do  machin  1000 factorial  spigot  fixed-e note  loop
   ." pidigits " checksum @ 0 .r cr ;

main bye

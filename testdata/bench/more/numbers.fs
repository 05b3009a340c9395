\ Primality by Miller and Rabin, loans in double-cell money, and big Fibonacci numbers.
\ Stresses UM* UM/MOD M*/ */ FM/MOD SM/REM and double-cell arithmetic.

93 constant rounds
variable checksum
: note ( x -- )  $FFFFFFF and checksum @ 31 * +  $FFFFFFF and  checksum ! ;
: note-text ( c-addr u -- )  over + swap ?do  i c@ note  loop ;

0 value modulus
: mod* ( a b -- c )  um* modulus um/mod drop ;
: mod** ( base exponent -- n )
   1 -rot begin  ?dup while
      dup 1 and if  >r tuck mod* swap r>  then  1 rshift swap dup mod* swap
   repeat drop ;
: odd-part ( n -- d s )  0 begin  over 1 and 0= while  1+ swap 2/ swap  repeat ;
: witness? ( a -- flag )
   modulus 1- odd-part >r mod**  dup 1 = if  r> 2drop false exit  then
   true swap r> 0 do  dup modulus 1- = if  nip false swap leave  then  dup mod*  loop drop ;
create bases  2 c, 3 c, 5 c, 7 c, 11 c, 13 c, 17 c,
: prime? ( n -- flag )
   to modulus  7 0 do  bases i + c@ witness? if  false unloop exit  then  loop true ;
: primes ( start -- )  dup 2000 + swap do  i prime? if i note then  2 +loop ;

2variable balance   2variable paid
: d+! ( d addr -- )  dup >r 2@ d+ r> 2! ;
: dollars ( d -- c-addr u )  tuck dabs <# # # [char] . hold #s rot sign #> ;
: instalment ( rate -- )
   >r balance 2@ r> 120000 m*/  2dup paid d+!  balance d+!
   balance 2@ 190000. dmin dnegate balance d+! ;
: loan ( rate -- )
   20000000. balance 2!  0. paid 2!
   begin  dup instalment  balance 2@ d0= until drop  paid 2@ dnegate dollars note-text ;

: rotate ( x y -- x' y' )
   over 9950 10000 */ over 998 m* 10000 sm/rem nip - >r
   9950 m* rot 998 m* d+ 10000 fm/mod nip  r> swap ;
: orbit ( -- )
   1000000 0  5000 0 do  rotate swap abs 3 + swap  loop  note note ;

64 constant #limbs
create older  #limbs cells allot   create newer  #limbs cells allot
: big+! ( from to -- )
   0 swap #limbs cells over + swap do
      0  2 pick @ 0 d+  i @ 0 d+  swap i !  swap cell+ swap
   1 cells +loop 2drop ;
: fibonacci ( n -- )
   older #limbs cells erase  newer #limbs cells erase  1 newer !
   older newer rot 0 do  2dup big+! swap  loop  drop 10 cells + @ note ;

: main ( -- )
   0 checksum !
   rounds 0 do
      i 2000 * 1000000000001 + primes  900 100 do  i loan  10 +loop  orbit  2000 fibonacci
   loop
   ." numbers " checksum @ 0 .r cr ;

main bye

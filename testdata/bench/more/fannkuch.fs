\ Pancake flips over all permutations, Takeuchi's function and making change.
\ Stresses recursion, small array shuffles, PICK and ROLL.

8 constant #cakes
13 constant rounds
: array ( n "name" -- )  create cells allot  does> ( i -- addr )  swap cells + ;
#cakes array pile
#cakes array scratch
variable most   variable flip-sum   variable parity

: exchange ( a1 a2 -- )  2dup @ swap @ rot ! swap ! ;
: flip ( k -- )
   scratch 0 scratch
   begin  2dup u> while  2dup exchange  cell+ swap 1 cells - swap  repeat  2drop ;
: flips ( -- n )
   0 pile 0 scratch #cakes cells move
   0 begin  0 scratch @ ?dup while  flip 1+  repeat ;
: visit ( -- )
   flips  dup most @ max most !
   parity @ if negate then flip-sum +!  parity @ 0= parity ! ;
: permute ( n -- )
   dup 1 = if  drop visit exit  then
   dup 0 do
      dup 1- recurse
      dup 1 and if 0 else i then pile  over 1- pile exchange
   loop drop ;
: fannkuch ( -- n )
   #cakes 0 do  i i pile !  loop  0 most !  0 flip-sum !  false parity !
   #cakes permute  flip-sum @ 100 * most @ + ;

: 3dup ( a b c -- a b c a b c )  2 pick 2 pick 2 pick ;
: tak ( x y z -- n )
   over 3 pick < 0= if  nip nip exit  then
   3dup rot 1- -rot recurse >r
   3dup swap 1- swap rot recurse >r
   1- -rot recurse  r> r> swap 2 roll recurse ;

create coins  1 , 2 , 5 , 10 , 20 , 50 ,
: ways ( amount kinds -- n )
   over 0= if  2drop 1 exit  then
   over 0< over 0= or if  2drop 0 exit  then
   2dup 1- recurse >r  tuck 1- cells coins + @ - swap recurse  r> + ;

: main ( -- )
   0  rounds 0 do  3 *  fannkuch +  20 14 7 tak +  100 6 ways +  $FFFFFFF and  loop
   ." fannkuch " 0 .r cr ;

main bye

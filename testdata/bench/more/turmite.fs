\ A compiler and interpreter for a small tape language, running a program that
\ drives a turtle over a cellular grid. Stresses CASE, DEFER, variables and CATCH.

110 constant rounds
create program  512 2* cells allot   variable #ops
create tape  256 chars allot
create grid  4096 chars allot
variable pc   variable head   variable fuel
1 constant out-of-fuel

0 constant ADD   1 constant SLIDE   2 constant OPEN   3 constant CLOSE
4 constant OUTPUT   5 constant INPUT   6 constant STOP
: op-at ( i -- addr )  2* cells program + ;
: op, ( argument op -- )  #ops @ op-at 2!  1 #ops +! ;
: merge, ( n op -- )
   #ops @ if  dup #ops @ 1- op-at @ = if  drop #ops @ 1- op-at cell+ +! exit  then then  op, ;
: translate ( i*x char -- j*x )
   case
      [char] + of  1 ADD merge,  endof
      [char] - of  -1 ADD merge,  endof
      [char] > of  1 SLIDE merge,  endof
      [char] < of  -1 SLIDE merge,  endof
      [char] . of  0 OUTPUT op,  endof
      [char] , of  0 INPUT op,  endof
      [char] [ of  0 OPEN op,  #ops @  endof
      [char] ] of  dup CLOSE op,  #ops @ swap 1- op-at cell+ !  endof
   endcase ;
: assemble ( c-addr u -- )  0 #ops !  over + swap ?do  i c@ translate  loop  0 STOP op, ;

defer sense ( -- c )   defer act ( c -- )
: this ( -- c-addr )  tape head @ + ;
: c+! ( n c-addr -- )  tuck c@ + swap c! ;
: burn ( -- )  -1 fuel +!  fuel @ 0< if  out-of-fuel throw  then ;
: step ( -- done? )
   pc @ op-at 2@  1 pc +!
   case
      ADD of  this c+!  endof
      SLIDE of  head @ + 255 and head !  endof
      OPEN of  this c@ if drop else pc ! then  endof
      CLOSE of  this c@ if  pc ! burn  else drop then  endof
      OUTPUT of  drop this c@ act  endof
      INPUT of  drop sense this c!  endof
      2drop true exit
   endcase false ;
: run ( -- )  0 pc !  0 head !  tape 256 erase  begin step until ;

variable place#   variable heading
create strides  1 , 64 , -1 , -64 ,
: underfoot ( -- c-addr )  grid place# @ + ;
: look ( -- c )  underfoot c@ ;
: crawl ( c -- )
   dup 7 and underfoot c!  2 and 1- heading @ + 3 and dup heading !
   cells strides + @ place# @ + 4095 and place# ! ;
: survey ( -- n )  0  4096 0 do  3 * grid i + c@ + $FFFFFFF and  loop ;

: trial ( c-addr u -- n )  assemble  20000 fuel !  ['] run catch survey + ;

: main ( -- )
   ['] look is sense  ['] crawl is act  grid 4096 erase  2080 place# !  0 heading !
   0  rounds 0 do
      s" +[>,[->+++>+<<]>+.[-]>[-<<+>>]<<[-]<]" trial +
      s" ++++++++[>++++++++[>++++++++[>++++[>,+.<-]<-]<-]<-]" trial +
   loop
   ." turmite " 0 .r cr ;

main bye

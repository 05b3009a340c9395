\ A store of messages of very mixed sizes that grow, shrink, move and get refused.
\ Stresses ALLOCATE, RESIZE and FREE, block moves, and clean-up with CATCH.

[undefined] {: [if]  \ Gforth 0.7.3 has only the older spelling.
   : {:  postpone { ; immediate
   get-current also locals-types definitions  ' } alias :}  previous set-current
[then]

512 constant #boxes
20000 constant quota
120 constant rounds
-1001 constant over-quota   -1002 constant no-message
create boxes  #boxes 2* cells allot
variable checksum

variable rng  20011 rng !
: choose ( n -- 0..n-1 )
   rng @ 1103515245 * 12345 + $7FFFFFFF and  dup rng !  8 rshift swap mod ;

: note ( x -- )  checksum @ 31 * +  $FFFFFFF and  checksum ! ;
: any-box ( -- box )  #boxes choose 2* cells boxes + ;
: any-size ( -- u )
   16 choose case
      0 of  9000  endof
      1 of  2000  endof
      2 of  500  endof
      3 of  500  endof
      60 swap
   endcase  choose 1+ ;
: message ( box -- c-addr u )  2@ dup 0= if  no-message throw  then ;
: allowed ( u -- u )  dup quota > if  over-quota throw  then ;
: vacate ( box -- )  dup 2@ if  free throw  else drop then  0 0 rot 2! ;
: keep ( c-addr u box -- )  dup vacate 2! ;
: duplicate {: addr len -- copy len :}  len allocate throw  addr over len move  len ;
: extend {: addr len box -- :}
   box message {: old /old :}
   old /old len + allowed resize throw {: new :}
   addr new /old + len move  new /old len + box 2! ;

: post ( -- )  any-size dup allocate throw swap  2dup 256 choose fill  any-box keep ;
: forward ( -- )  any-box message duplicate any-box keep ;
: reply ( -- )
   any-box message duplicate  over >r
   any-box ['] extend catch  r> free throw  throw ;
: sign-off ( -- )  s" -- sent from my Forth" any-box extend ;
: trim ( -- )
   any-box {: box :}  box message 2/ 1+ tuck resize throw swap box 2! ;
: skim ( -- )  0 any-box message over + swap do  i c@ +  61 +loop  note ;
: match ( -- )  any-box message any-box message compare note ;
: remove ( -- )  any-box vacate ;
create actions
   ' post , ' post , ' forward , ' reply , ' sign-off , ' sign-off ,
   ' trim , ' skim , ' match , ' remove ,
: act ( -- )  actions 10 choose cells + @ catch ?dup if note then ;

: main ( -- )
   boxes #boxes 2* cells erase  0 checksum !
   rounds 0 do  10000 0 do act loop  loop
   #boxes 0 do  boxes i 2* cells + vacate  loop
   ." mailbox " checksum @ 0 .r cr ;

main bye

\ Fills in a form letter from comma-separated records, edits it and wraps it.
\ Stresses SEARCH, /STRING, -TRAILING, CMOVE>, COMPARE and >NUMBER.

200 constant #customers
69 constant rounds
variable checksum

variable rng  20011 rng !
: choose ( n -- 0..n-1 )
   rng @ 1103515245 * 12345 + $7FFFFFFF and  dup rng !  8 rshift swap mod ;

: text ( size "name" -- )  create 0 , chars allot align ;
: contents ( text -- c-addr u )  dup cell+ swap @ ;
: empty ( text -- )  0 swap ! ;
: add ( c-addr u text -- )  2dup 2>r  contents + swap move  2r> +! ;
1000 text form   200 text record   2000 text letter

: +form ( c-addr u -- )  form add ;
: write-form ( -- )
   form empty
   s" Dear <name>, our books in <town> show that you owe us <debt> for the " +form
   s" <item> that we sent you. We should be glad, <name>, to have the <debt> " +form
   s" by the end of the month, or else the <item> back. Our man in <town> " +form
   s" will call on you if need be. Your number is <id>. Yours, the firm." +form ;
: one-of ( c-addr u -- c-addr' 8 )  8 / choose 8 * + 8 ;
: +column ( c-addr u -- )  record add  s" ," record add ;
: digits ( u -- c-addr u )  0 <# #s #> ;
: invent ( -- )
   record empty
   s" Ada     Brinsley Cho    Dmitri  Eleanor " one-of +column
   s" Leeds   Bath    AberdeenYork    " one-of +column
   s" kettle  piano   bicycle " one-of +column
   1000000 choose digits +column  60000 choose digits +column ;

: split ( c-addr u char -- rest u1 head u2 )
   >r 2dup begin  dup while  over c@ r@ <> while  1 /string  repeat then  r> drop
   dup >r  dup if 1 /string then  2swap r> - ;
: column ( n -- c-addr u )
   record contents rot 0 ?do  [char] , split 2drop  loop  [char] , split 2swap 2drop -trailing ;
: as-number ( c-addr u -- ud )  0. 2swap >number 2drop ;
: money ( ud -- c-addr u )  <# # # [char] . hold #s [char] $ hold #> ;
: hex-id ( ud -- c-addr u )  base @ >r hex  <# # # # # #>  r> base ! ;
: is? ( a1 u1 a2 u2 -- a1 u1 false | true )  2over compare if false else 2drop true then ;
: meaning ( c-addr u -- c-addr' u' )
   s" name" is? if  0 column exit  then
   s" town" is? if  1 column exit  then
   s" item" is? if  2 column exit  then
   s" debt" is? if  3 column as-number money exit  then
   s" id" is? if  4 column as-number hex-id  then ;
: fill-in ( -- )
   letter empty  form contents
   begin  [char] < split letter add  dup while  [char] > split meaning letter add  repeat 2drop ;

: replace-all { old /old new /new -- }
   letter contents
   begin  old /old search while
      /old - { at tail }
      at /old +  at /new +  tail  /new /old > if cmove> else cmove then
      new at /new cmove  /new /old - letter +!  at /new + tail
   repeat 2drop ;
: break ( c-addr u -- n )
   dup 40 <= if  nip exit  then
   drop 40 begin  2dup + c@ bl <> while  1-  repeat  nip 1+ ;
: print ( c-addr u -- )
   checksum @ -rot  over + swap ?do  33 * i c@ +  loop  1+ $FFFFFFF and checksum ! ;
: wrap ( c-addr u -- )
   begin  dup while  2dup break >r  over r@ -trailing print  r> /string  repeat 2drop ;

: mail ( -- )
   invent fill-in  s" the firm" s" Smith and Sons" replace-all
   s" you " s" thee " replace-all  s" should be" s" are" replace-all  letter contents wrap ;

: main ( -- )
   write-form  0 checksum !  rounds 0 do  #customers 0 do mail loop  loop
   ." mailmerge " checksum @ 0 .r cr ;

main bye

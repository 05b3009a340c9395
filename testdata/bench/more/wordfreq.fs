\ Counts the words of a generated text in a chained hash table and prints a
\ report into a buffer. Stresses string scanning, COMPARE, SEARCH and <# #>.

60000 constant /text
1024 constant #buckets
40 constant rounds
create corpus  /text 64 + chars allot   variable #corpus
create buckets  #buckets cells allot
create report-line  40 chars allot
variable checksum

variable rng  20011 rng !
: choose ( n -- 0..n-1 )
   rng @ 1103515245 * 12345 + $7FFFFFFF and  dup rng !  8 rshift swap mod ;

: note ( x -- )  checksum @ 31 * +  $FFFFFFF and  checksum ! ;
: append ( c-addr u -- )  tuck corpus #corpus @ + swap cmove  #corpus +! ;
: syllable ( -- c-addr u )  s" thanerinouBeStlimoKaresu" drop 12 choose 2* + 2 ;
: gap ( -- c-addr u )  10 choose if s"  " else s" ,  " then ;
: compose ( -- )
   0 #corpus !
   begin  3 choose 1+ 0 do syllable append loop  gap append  #corpus @ /text > until ;

: lowercase ( c -- c' )  dup [char] A [char] Z 1+ within if 32 + then ;
: letter? ( c -- flag )  lowercase [char] a [char] z 1+ within ;
: fold-case ( c-addr u -- )  over + swap ?do  i c@ lowercase i c!  loop ;
: skip-gap ( c-addr u -- c-addr' u' )
   begin  dup while  over c@ letter? 0= while  1 /string  repeat then ;
: skip-word ( c-addr u -- c-addr' u' )
   begin  dup while  over c@ letter? while  1 /string  repeat then ;
: next-word ( c-addr u -- rest u1 word u2 )
   skip-gap 2dup skip-word  2swap 2 pick - ;

begin-structure /entry
   field: e.next   field: e.count   16 +field e.name
end-structure
: hash ( c-addr u -- n )  5381 -rot  over + swap ?do  33 * i c@ xor  loop ;
: bucket ( c-addr u -- addr )  hash #buckets 1- and cells buckets + ;
: lookup ( c-addr u -- entry | 0 )
   2dup 2>r bucket
   begin  @ dup while  dup e.name count 2r@ compare 0= until then  2r> 2drop ;
: store-name ( c-addr u dest -- )  2dup c!  char+ swap move ;
: enter ( c-addr u -- entry )
   /entry allocate throw >r  0 r@ e.count !  2dup r@ e.name store-name
   bucket dup @ r@ e.next !  r@ swap !  r> ;
: tally ( c-addr u -- )
   2dup lookup ?dup if  nip nip  else enter then  1 swap e.count +! ;
: count-words ( c-addr u -- )
   begin  next-word dup while  tally  repeat  2drop 2drop ;

: each-entry ( xt -- )
   #buckets 0 do
      buckets i cells + @
      begin  ?dup while  dup e.next @ >r  over execute  r>  repeat
   loop drop ;
: report ( entry -- )
   report-line 40 blank  dup e.name count report-line swap move
   e.count @ 0 <# #s [char] = hold #>  report-line 20 + over - swap move
   report-line 40 -trailing hash note ;
: discard ( entry -- )  free throw ;
: occurrences ( c-addr u pattern u2 -- n )
   2>r 0 -rot  begin  2r@ search while  1 /string  rot 1+ -rot  repeat  2drop 2r> 2drop ;

: analyse ( -- )
   buckets #buckets cells erase  compose
   corpus #corpus @  2dup fold-case  2dup count-words
   2dup s" there" occurrences note  s" moka," occurrences note
   ['] report each-entry  ['] discard each-entry ;

: main ( -- )
   0 checksum !  rounds 0 do  analyse  loop
   ." wordfreq " checksum @ 0 .r cr ;

main bye

\ A spelling corrector: edit distance and longest common subsequence.
\ Stresses locals, TO, MIN and MAX, and two-dimensional arrays.

[undefined] {: [if]  \ Gforth 0.7.3 has only the older spelling.
   : {:  postpone { ; immediate
   get-current also locals-types definitions  ' } alias :}  previous set-current
[then]

300 constant #words
24 constant /word
130 constant rounds
create lexicon  #words /word * chars allot
create typo  /word chars allot
create row-a  /word 1+ cells allot
create row-b  /word 1+ cells allot
create grid  /word dup * cells allot

variable rng  20011 rng !
: choose ( n -- 0..n-1 )
   rng @ 1103515245 * 12345 + $7FFFFFFF and  dup rng !  8 rshift swap mod ;

: entry ( i -- c-addr )  /word * lexicon + ;
: letter ( -- c )  12 choose [char] a + ;
: invent {: dest -- :}
   14 choose 5 + {: len :}  len dest c!  len 0 do  letter dest char+ i + c!  loop ;
: misspell {: src -- :}
   src typo /word move  3 0 do  letter  typo count choose + c!  loop ;

: min3 ( a b c -- n )  min min ;
: distance {: s m t n -- d :}
   row-a row-b {: old new :}
   n 1+ 0 do  i old i cells + !  loop
   m 0 ?do
      i 1+ new !
      n 0 ?do
         old i cells + @  s j + c@ t i + c@ <> -
         old i 1+ cells + @ 1+
         new i cells + @ 1+  min3  new i 1+ cells + !
      loop
      old new to old to new
   loop
   old n cells + @ ;

: square {: row col -- addr :}  row /word * col + cells grid + ;
: extend {: row col same? -- :}
   same? if  row 1- col 1- square @ 1+
   else  row 1- col square @  row col 1- square @ max  then
   row col square ! ;
: common {: s m t n -- len :}
   m 0 ?do  n 0 ?do  j 1+ i 1+  s j + c@ t i + c@ =  extend  loop loop
   m n square @ ;

: nearest {: addr len -- index :}
   0 1000 {: best cost :}
   #words 0 do
      addr len i entry count distance
      dup cost < if  to cost  i to best  else drop then
   loop  best ;
: likeness {: addr len -- n :}
   0  #words 0 do  addr len i entry count common +  3 +loop ;

: main ( -- )
   #words 0 do  i entry invent  loop  grid /word dup * cells erase
   0  rounds 0 do
      #words choose entry misspell
      31 *  typo count nearest +  typo count likeness +  $FFFFFFF and
   loop
   ." editdist " 0 .r cr ;

main bye

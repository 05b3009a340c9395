\ A recursive-descent calculator run over generated formulas, some of them bad.
\ Stresses CATCH and THROW, DEFER, CASE, >NUMBER and pictured output.

500 constant #formulas
89 constant rounds
1 constant syntax-error   2 constant zero-divide   3 constant too-big
create formula  2000 chars allot   variable #formula
create variables  26 cells allot
2variable unread

variable rng  20011 rng !
: choose ( n -- 0..n-1 )
   rng @ 1103515245 * 12345 + $7FFFFFFF and  dup rng !  8 rshift swap mod ;

: put ( c -- )  formula #formula @ + c!  1 #formula +! ;
: puts ( c-addr u -- )  formula #formula @ + swap dup #formula +! move ;
: put-operator ( -- )  bl put  80 choose if  s" +-*/%+-" choose + c@  else [char] ? then put  bl put ;
: put-leaf ( -- )  3 choose if  1000 choose 0 <# #s #> puts  else  26 choose [char] a + put  then ;
: put-tree ( depth -- )
   dup 0= 5 choose 0= or if  drop put-leaf exit  then
   8 choose 0= if  [char] - put  then
   [char] ( put  1- dup recurse put-operator recurse  [char] ) put ;

: advance ( -- )  unread 2@ 1 /string unread 2! ;
: current-char ( -- c )  unread 2@ if c@ else drop 0 then ;
: peek ( -- c )  begin  current-char dup bl = while  drop advance  repeat ;
: expect-char ( c -- )  peek <> if  syntax-error throw  then  advance ;
: numeral ( -- n )  0. unread 2@ >number unread 2! d>s ;
: checked ( n -- n )  dup abs 1000000000 > too-big and throw ;
: divide ( a b -- rem quot )  dup 0= if  zero-divide throw  then  >r s>d r> sm/rem ;
: variable-at ( c -- addr )  [char] a - cells variables + ;

defer expression ( -- n )
: factor ( -- n )
   peek case
      [char] ( of  advance expression [char] ) expect-char  endof
      [char] - of  advance recurse negate  endof
      dup [char] 0 [char] 9 1+ within if  numeral
      else dup [char] a [char] z 1+ within if  advance dup variable-at @
      else syntax-error throw  then then  swap
   endcase ;
: term ( -- n )
   factor begin
      peek case
         [char] * of  advance factor * checked  endof
         [char] / of  advance factor divide nip  endof
         [char] % of  advance factor divide drop  endof
         drop exit
      endcase
   again ;
:noname ( -- n )
   term begin
      peek case
         [char] + of  advance term +  endof
         [char] - of  advance term -  endof
         drop exit
      endcase
   again ; is expression
: calculate ( c-addr u -- n )  unread 2!  expression  peek if syntax-error throw then ;

: attempt ( -- n )
   0 #formula !  4 put-tree
   formula #formula @ ['] calculate catch ?dup if  nip nip
   else  dup 255 and 26 choose cells variables + !  then ;

: main ( -- )
   variables 26 cells erase
   0  rounds 0 do  #formulas 0 do  31 * attempt + $FFFFFFF and  loop loop
   ." calc " 0 .r cr ;

main bye

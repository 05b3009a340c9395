\ A stack machine with call frames, decoded by one CASE, running fib and gcd.
\ Stresses long CASE statements and VALUEs used as machine registers.

10 constant rounds
create bytecode  256 chars allot   0 value #code
create vm-stack  512 cells allot
0 value ip   0 value tos-ptr   0 value frame

: enum ( n "name" -- n+1 )  dup constant 1+ ;
0 enum %halt  enum %const  enum %load  enum %store  enum %add  enum %sub  enum %mod
  enum %less  enum %jump  enum %jz  enum %call  enum %return  enum %dup  drop

: push ( x -- )  tos-ptr !  tos-ptr cell+ to tos-ptr ;
: pop ( -- x )  tos-ptr 1 cells - dup to tos-ptr @ ;
: fetch ( -- byte )  bytecode ip + c@  ip 1+ to ip ;
: signed ( byte -- n )  dup 127 > if 256 - then ;
: slot ( -- addr )  fetch signed cells frame + ;
: operands ( -- a b )  pop pop swap ;
: enter ( -- )  fetch  ip push  frame push  tos-ptr to frame  to ip ;
: return ( -- )
   fetch pop  frame to tos-ptr  pop to frame  pop to ip
   swap cells negate tos-ptr + to tos-ptr  push ;
: run ( entry -- x )
   to ip  vm-stack dup to tos-ptr to frame
   begin
      fetch case
         %const  of  fetch push  endof
         %load   of  slot @ push  endof
         %store  of  pop slot !  endof
         %add    of  operands + push  endof
         %sub    of  operands - push  endof
         %mod    of  operands mod push  endof
         %less   of  operands < push  endof
         %jump   of  fetch to ip  endof
         %jz     of  fetch pop if drop else to ip then  endof
         %call   of  enter  endof
         %return of  return  endof
         %dup    of  pop dup push push  endof
         %halt   of  pop exit  endof
         true abort" bad opcode"
      endcase
   again ;

: op ( byte -- )  bytecode #code + c!  #code 1+ to #code ;
: op1 ( operand opcode -- )  op op ;
: lit# ( n -- )  %const op1 ;
: get ( n -- )  %load op1 ;
: set ( n -- )  %store op1 ;
: if, ( -- orig )  0 %jz op1  #code 1- ;
: then, ( orig -- )  #code swap bytecode + c! ;
: repeat, ( dest orig -- )  swap %jump op1 then, ;

#code constant fib
   -3 get 2 lit# %less op  if,  -3 get 1 %return op1  then,
   -3 get 1 lit# %sub op fib %call op1
   -3 get 2 lit# %sub op fib %call op1  %add op  1 %return op1
#code constant gcd
   #code -3 get if,  -4 get -3 get %mod op  -3 get -4 set  -3 set  repeat,
   -4 get 2 %return op1
#code constant start
   20 lit# fib %call op1  100 lit#  0 lit#
   #code 1 get if,
      100 lit# 2 set
      #code 2 get if,
         1 get 2 get gcd %call op1  0 get %add op 0 set
         2 get 1 lit# %sub op 2 set
      repeat,
      1 get 1 lit# %sub op 1 set
   repeat,  0 get %halt op

: main ( -- )
   0  rounds 0 do  start run +  loop
   ." stackvm " 0 .r cr ;

main bye

\ Shortest paths in random graphs whose edge lists and queue are growing vectors.
\ Stresses RESIZE, 2@ and 2!, {: :} locals and a binary heap.

[undefined] {: [if]  \ Gforth 0.7.3 has only the older spelling.
   : {:  postpone { ; immediate
   get-current also locals-types definitions  ' } alias :}  previous set-current
[then]

2000 constant #nodes
7 constant rounds
$3FFFFFFF constant far

variable rng  20011 rng !
: choose ( n -- 0..n-1 )
   rng @ 1103515245 * 12345 + $7FFFFFFF and  dup rng !  8 rshift swap mod ;

\ A vector of cell pairs.
begin-structure /vector
   field: v.data   field: v.length   field: v.room
end-structure
: pairs ( n -- bytes )  2* cells ;
: v-init ( v -- )  >r  1 pairs allocate throw r@ v.data !  0 r@ v.length !  1 r> v.room ! ;
: v-free ( v -- )  v.data @ free throw ;
: v-at ( i v -- addr )  v.data @ swap pairs + ;
: v-grow {: v -- :}
   v v.room @ 2* dup v v.room !  pairs v v.data @ swap resize throw  v v.data ! ;
: v-push {: x y v -- :}
   v v.length @ v v.room @ = if  v v-grow  then
   x y v v.length @ v v-at 2!  1 v v.length +! ;
: v-pop ( v -- x y )  -1 over v.length +!  dup v.length @ swap v-at 2@ ;
: v-range ( v -- end start )  dup v.length @ over v-at  swap v.data @ ;

create queue  /vector allot
: item ( i -- addr )  queue v-at ;
: queued ( -- n )  queue v.length @ ;
: cheaper? ( i j -- flag )  item @ swap item @ > ;
: trade ( i j -- )  item swap item  2dup 2>r  2@ rot 2@  r> 2! r> 2! ;
: rise ( i -- )
   begin  dup while  dup 1- 2/  2dup cheaper? 0= if  2drop exit  then  tuck trade  repeat drop ;
: sink {: parent -- :}
   parent 2* 1+ {: child :}
   child queued < 0= if exit then
   child 1+ queued < if  child 1+ child cheaper? if  child 1+ to child  then then
   child parent cheaper? if  child parent trade  child recurse  then ;
: enqueue ( node cost -- )  queue v-push  queued 1- rise ;
: dequeue ( -- node cost )  0 queued 1- trade  queue v-pop  0 sink ;

create graph  #nodes /vector * allot
create costs  #nodes cells allot
: edges ( node -- v )  /vector * graph + ;
: cost-of ( node -- addr )  cells costs + ;
: connect {: a b weight -- :}  b weight a edges v-push  a weight b edges v-push ;
: build ( -- )
   #nodes 0 do  i edges v-init  loop
   #nodes 4 * 0 do  #nodes choose #nodes choose 100 choose 1+ connect  loop ;
: demolish ( -- )  #nodes 0 do  i edges v-free  loop ;

: relax ( node cost -- )
   over cost-of @ over > if  2dup swap cost-of !  enqueue  else 2drop then ;
: expand {: node cost -- :}
   cost node cost-of @ > if exit then
   node edges v-range ?do  i 2@ cost + relax  1 pairs +loop ;
: explore ( source -- )
   #nodes 0 do  far i cost-of !  loop  queue v-init
   0 relax  begin  queued while  dequeue expand  repeat  queue v-free ;
: total ( -- n )  0  #nodes 0 do  i cost-of @ dup far <> and +  loop ;

: main ( -- )
   0  rounds 0 do
      build  4 0 do  #nodes choose explore  3 * total + $FFFFFFF and  loop  demolish
   loop
   ." dijkstra " 0 .r cr ;

main bye

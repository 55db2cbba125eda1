// RUN: opt --remove-dead-values
// RUN: opt --remove-dead-values=canonicalize=false

// %idle only feeds itself and a result that no call uses.
func.func private @recurse(%idle: i32, %n: i32 {user.note}, %c: i1) -> (i32, i32 {user.note}) {
  cf.cond_br %c, ^again, ^done(%idle, %n : i32, i32)
^again:
  %square = arith.muli %idle, %idle : i32
  %0:2 = call @recurse(%square, %n, %c) : (i32, i32, i1) -> (i32, i32)
  cf.br ^done(%0#0, %0#1 : i32, i32)
^done(%a: i32, %b: i32):
  return %a, %b : i32, i32
}

// A public function keeps its signature, and gets the arguments that it was given.
func.func @public(%unused: i32) {
  return
}

func.func @main(%x: i32, %c: i1, %n: index, %end: index, %m: memref<i32>) -> i32 {
  %sum = arith.addi %x, %x : i32
  call @public(%sum) : (i32) -> ()
  %0:2 = call @recurse(%sum, %x, %c) : (i32, i32, i1) -> (i32, i32)
  // The first value is dead. The second is stored, though its result is unused.
  %1:2 = scf.for %i = %n to %end step %n iter_args(%dead = %0#0, %stored = %x) -> (i32, i32) {
    %quotient = arith.divsi %x, %dead : i32
    memref.store %stored, %m[] : memref<i32>
    %next = arith.addi %stored, %x : i32
    scf.yield %quotient, %next : i32, i32
  }
  // The condition passes one value to both a used argument and an unused result.
  %2 = scf.while (%a = %x) : (i32) -> i32 {
    scf.condition(%c) %a : i32
  } do {
  ^bb0(%b: i32):
    memref.store %b, %m[] : memref<i32>
    scf.yield %sum : i32
  }
  return %0#1 : i32
}

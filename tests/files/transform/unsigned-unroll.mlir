// RUN: run --interpret

// Bounds on both sides of the sign bit, a loop that does not run, and one too short for a whole group.
func.func @sum(%lower: i8, %upper: i8) {
  %step = arith.constant 2 : i8
  %zero = arith.constant 0 : i32
  %total = scf.for unsigned %i = %lower to %upper step %step iter_args(%sum = %zero) -> (i32) : i8 {
    %wide = arith.extui %i : i8 to i32
    %next = arith.addi %sum, %wide : i32
    scf.yield %next : i32
  }
  vector.print %total : i32
  return
}

func.func @main() {
  %c109 = arith.constant 109 : i8
  %c132 = arith.constant 132 : i8
  %c250 = arith.constant 250 : i8
  %c254 = arith.constant 254 : i8
  call @sum(%c109, %c132) : (i8, i8) -> ()
  call @sum(%c132, %c109) : (i8, i8) -> ()
  call @sum(%c250, %c254) : (i8, i8) -> ()
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %loop = transform.structured.match ops{["scf.for"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.loop.unroll %loop {factor = 5} : !transform.any_op
    transform.yield
  }
}

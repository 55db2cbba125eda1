// RUN: opt --transform-interpreter --validate -o /dev/null
// A step that is not known may wrap when it is multiplied.

func.func private @g(%arg0: i8) -> i8 {
  %c0_i8 = arith.constant 0 : i8
  %c1_i8 = arith.constant 1 : i8
  %c60_i8 = arith.constant 60 : i8
  %0 = scf.for %arg1 = %c0_i8 to %c60_i8 step %arg0 iter_args(%arg2 = %c0_i8) -> (i8)  : i8 {
    %1 = arith.addi %arg2, %c1_i8 : i8
    scf.yield %1 : i8
  }
  return %0 : i8
}
func.func @main() -> i8 {
  %c65_i8 = arith.constant 65 : i8
  %0 = call @g(%c65_i8) : (i8) -> i8
  return %0 : i8
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
    %0 = transform.structured.match ops{["scf.for"]} in %arg0 : (!transform.any_op) -> !transform.any_op
    transform.loop.unroll %0 {factor = 4 : i64} : !transform.any_op
    transform.yield 
  }
}

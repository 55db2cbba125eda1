// RUN: opt --transform-interpreter --validate -o /dev/null
// Partial sums may overflow where the whole sum does not.

func.func @main() -> tensor<i8> {
  %cst = arith.constant dense<[100, -100, 100, -100]> : tensor<4xi8>
  %cst_0 = arith.constant dense<0> : tensor<i8>
  %reduced = linalg.reduce ins(%cst : tensor<4xi8>) outs(%cst_0 : tensor<i8>) dimensions = [0] 
    (%in: i8, %init: i8) {
      %0 = arith.addi %in, %init overflow<nsw> : i8
      linalg.yield %0 : i8
    }
  return %reduced : tensor<i8>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
    %0 = transform.structured.match ops{["linalg.reduce"]} in %arg0 : (!transform.any_op) -> !transform.any_op
    %fill_op, %split_op, %combining_op, %for_op = transform.structured.tile_reduction_using_for %0 by tile_sizes = [2] : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op, !transform.any_op)
    transform.yield 
  }
}

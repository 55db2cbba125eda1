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
    %init_or_alloc_op, %fill_op, %split_linalg_op, %combining_linalg_op = transform.structured.split_reduction %0 {inner_parallel, split_factor = 2 : i64} : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op, !transform.any_op)
    transform.yield 
  }
}

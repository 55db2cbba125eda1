// RUN: opt --transform-interpreter --validate -o /dev/null
// The size of the split dimension is static in one operand only.

func.func @f(%arg0: tensor<2x4xi32>, %arg1: tensor<?x2xi32>, %arg2: tensor<2x2xi32>) -> tensor<2x2xi32> {
  %0 = linalg.matmul ins(%arg0, %arg1 : tensor<2x4xi32>, tensor<?x2xi32>) outs(%arg2 : tensor<2x2xi32>) -> tensor<2x2xi32>
  return %0 : tensor<2x2xi32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
    %0 = transform.structured.match ops{["linalg.matmul"]} in %arg0 : (!transform.any_op) -> !transform.any_op
    %init_or_alloc_op, %fill_op, %split_linalg_op, %combining_linalg_op = transform.structured.split_reduction %0 {split_factor = 2 : i64} : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op, !transform.any_op)
    transform.yield 
  }
}

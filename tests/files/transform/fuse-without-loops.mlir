// RUN: opt --transform-interpreter
// An op without loops has none to interchange.

func.func @add(%x: tensor<f32>) -> tensor<f32> {
  %0 = linalg.add ins(%x, %x : tensor<f32>, tensor<f32>) outs(%x : tensor<f32>) -> tensor<f32>
  return %0 : tensor<f32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %0 = transform.structured.match ops{["linalg.add"]} in %root : (!transform.any_op) -> !transform.any_op
    %1:3 = transform.structured.fuse %0 tile_sizes [4, 4] interchange [1, 0]
      : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
    transform.yield
  }
}

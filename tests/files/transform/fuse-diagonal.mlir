// RUN: opt --transform-interpreter --validate -o /dev/null
// Tiles along a diagonal do not cover the tensor, so its fill stays outside the loop.

func.func private @diag(%arg0: tensor<?xi32>, %arg1: tensor<?x?xi32>) -> tensor<?x?xi32> {
  %c0_i32 = arith.constant 0 : i32
  %0 = linalg.fill ins(%c0_i32 : i32) outs(%arg1 : tensor<?x?xi32>) -> tensor<?x?xi32>
  %1 = linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0, d0)>], iterator_types = ["parallel"]} ins(%arg0 : tensor<?xi32>) outs(%0 : tensor<?x?xi32>) {
  ^bb0(%in: i32, %out: i32):
    linalg.yield %in : i32
  } -> tensor<?x?xi32>
  return %1 : tensor<?x?xi32>
}
func.func @main() -> tensor<?x?xi32> {
  %cst = arith.constant dense<1> : tensor<4xi32>
  %cst_0 = arith.constant dense<7> : tensor<4x4xi32>
  %cast = tensor.cast %cst : tensor<4xi32> to tensor<?xi32>
  %cast_1 = tensor.cast %cst_0 : tensor<4x4xi32> to tensor<?x?xi32>
  %0 = call @diag(%cast, %cast_1) : (tensor<?xi32>, tensor<?x?xi32>) -> tensor<?x?xi32>
  return %0 : tensor<?x?xi32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
    %0 = transform.structured.match ops{["linalg.generic"]} in %arg0 : (!transform.any_op) -> !transform.any_op
    %transformed, %loops = transform.structured.fuse %0 tile_sizes [2] : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield 
  }
}

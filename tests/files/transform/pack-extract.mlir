// RUN: opt --transform-interpreter --validate -o /dev/null
// On the padding, the element that the body reads would not exist.

func.func @main() -> tensor<3xi32> {
  %cst = arith.constant dense<[1, 2, 3]> : tensor<3xi32>
  %0 = tensor.empty() : tensor<3xi32>
  %1 = linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>], iterator_types = ["parallel"]} outs(%0 : tensor<3xi32>) {
  ^bb0(%out: i32):
    %2 = linalg.index 0 : index
    %extracted = tensor.extract %cst[%2] : tensor<3xi32>
    linalg.yield %extracted : i32
  } -> tensor<3xi32>
  return %1 : tensor<3xi32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
    %0 = transform.structured.match ops{["linalg.generic"]} in %arg0 : (!transform.any_op) -> !transform.any_op
    %1 = transform.structured.pack %0 packed_sizes = [4] : (!transform.any_op) -> !transform.any_op
    transform.yield 
  }
}

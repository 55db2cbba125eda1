// RUN: opt --transform-interpreter --one-shot-bufferize --validate -o /dev/null
// The distances of a gather count the elements of the tensor, not those of the buffer that it is a slice of.

func.func @main() -> i32 {
  %cst = arith.constant dense<[[0, 1, 2, 3], [10, 11, 12, 13], [20, 21, 22, 23]]> : tensor<3x4xi32>
  %extracted_slice = tensor.extract_slice %cst[0, 0] [3, 2] [1, 1] : tensor<3x4xi32> to tensor<3x2xi32>
  %0 = tensor.empty() : tensor<3xi32>
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %1 = linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>], iterator_types = ["parallel"]} outs(%0 : tensor<3xi32>) {
  ^bb0(%out: i32):
    %2 = linalg.index 0 : index
    %extracted_0 = tensor.extract %extracted_slice[%2, %c0] : tensor<3x2xi32>
    linalg.yield %extracted_0 : i32
  } -> tensor<3xi32>
  %extracted = tensor.extract %1[%c2] : tensor<3xi32>
  return %extracted : i32
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
    %0 = transform.structured.match ops{["linalg.generic"]} in %arg0 : (!transform.any_op) -> !transform.any_op
    transform.structured.vectorize %0 {vectorize_nd_extract} : !transform.any_op
    transform.yield 
  }
}

// RUN: opt --transform-interpreter --validate -o /dev/null
// A convolution has no empty tiles.

func.func private @f(%arg0: tensor<1x?x1xi32>, %arg1: tensor<1x1x1xi32>, %arg2: tensor<1x?x1xi32>) -> tensor<1x?x1xi32> {
  %0 = linalg.conv_1d_nwc_wcf {strides = dense<2> : tensor<1xi64>} ins(%arg0, %arg1 : tensor<1x?x1xi32>, tensor<1x1x1xi32>) outs(%arg2 : tensor<1x?x1xi32>) -> tensor<1x?x1xi32>
  return %0 : tensor<1x?x1xi32>
}
func.func @main(%arg0: tensor<1x5x1xi32>, %arg1: tensor<1x1x1xi32>, %arg2: tensor<1x3x1xi32>) -> tensor<1x?x1xi32> {
  %cast = tensor.cast %arg0 : tensor<1x5x1xi32> to tensor<1x?x1xi32>
  %cast_0 = tensor.cast %arg2 : tensor<1x3x1xi32> to tensor<1x?x1xi32>
  %0 = call @f(%cast, %arg1, %cast_0) : (tensor<1x?x1xi32>, tensor<1x1x1xi32>, tensor<1x?x1xi32>) -> tensor<1x?x1xi32>
  return %0 : tensor<1x?x1xi32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
    %0 = transform.structured.match ops{["linalg.conv_1d_nwc_wcf"]} in %arg0 : (!transform.any_op) -> !transform.any_op
    %1 = transform.structured.split %0 after 4  {dimension = 1 : i64} : !transform.any_op
    transform.yield 
  }
}

// RUN: opt --linalg-generalize-named-ops --linalg-specialize-generic-ops
// RUN: opt --linalg-morph-ops=named-to-category --linalg-fold-into-elementwise
func.func @round_trip(%a: tensor<2x3xf32>, %b: tensor<3x2xf32>, %c: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %0 = linalg.transpose ins(%a : tensor<2x3xf32>) outs(%b : tensor<3x2xf32>) permutation = [1, 0]
  %1 = linalg.sub ins(%b, %0 : tensor<3x2xf32>, tensor<3x2xf32>) outs(%b : tensor<3x2xf32>) -> tensor<3x2xf32>
  %2 = linalg.matmul ins(%a, %1 : tensor<2x3xf32>, tensor<3x2xf32>) outs(%c : tensor<2x2xf32>) -> tensor<2x2xf32>
  return %2 : tensor<2x2xf32>
}

func.func @strided(%image: memref<1x9x2xi8>, %filter: memref<3x2xi8>, %out: memref<1x4x2xi32>) {
  linalg.depthwise_conv_1d_nwc_wc {strides = dense<2> : tensor<1xi64>}
    ins(%image, %filter : memref<1x9x2xi8>, memref<3x2xi8>) outs(%out : memref<1x4x2xi32>)
  return
}

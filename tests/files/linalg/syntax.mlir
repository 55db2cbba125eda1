// RUN: opt
// RUN: opt --linalg-generalize-named-ops
func.func @forms(%bytes: tensor<2x2xi8>, %words: tensor<2x2xi32>, %row: tensor<2xi32>) -> (tensor<2x2xi32>, tensor<2xi32>) {
  %0 = linalg.matmul indexing_maps = [affine_map<(m, n, k) -> (k, m)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>]
    {cast = #linalg.type_fn<cast_unsigned>} ins(%bytes, %bytes : tensor<2x2xi8>, tensor<2x2xi8>) outs(%words : tensor<2x2xi32>) -> tensor<2x2xi32>
  %1 = linalg.reduce { arith.subi } ins(%0 : tensor<2x2xi32>) outs(%row : tensor<2xi32>) dimensions = [0]
  return %0, %1 : tensor<2x2xi32>, tensor<2xi32>
}

func.func @window(%image: memref<1x9x1xf32>, %window: memref<2xf32>, %out: memref<1x4x1xf32>) {
  linalg.pooling_nwc_max {strides = dense<2> : tensor<1xi64>, dilations = dense<2> : tensor<1xi64>}
    ins(%image, %window : memref<1x9x1xf32>, memref<2xf32>) outs(%out : memref<1x4x1xf32>)
  return
}

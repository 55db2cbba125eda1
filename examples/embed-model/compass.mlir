// A classifier as JAX exports it: softmax(point @ weights). The classes are east, north, west and south.
func.func @main(%point: tensor<2xf32>) -> tensor<4xf32> {
  %weights = stablehlo.constant dense<[[1.0, 0.0, -1.0, 0.0], [0.0, 1.0, 0.0, -1.0]]> : tensor<2x4xf32>
  %zero = stablehlo.constant dense<0.0> : tensor<f32>
  %logits = stablehlo.dot_general %point, %weights, contracting_dims = [0] x [0]
    : (tensor<2xf32>, tensor<2x4xf32>) -> tensor<4xf32>
  %powers = stablehlo.exponential %logits : tensor<4xf32>
  %total = stablehlo.reduce(%powers init: %zero) applies stablehlo.add across dimensions = [0]
    : (tensor<4xf32>, tensor<f32>) -> tensor<f32>
  %totals = stablehlo.broadcast_in_dim %total, dims = [] : (tensor<f32>) -> tensor<4xf32>
  %scores = stablehlo.divide %powers, %totals : tensor<4xf32>
  return %scores : tensor<4xf32>
}

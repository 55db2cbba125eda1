// RUN: opt
func.func @layer(%image: tensor<1x6x2xf32>, %kernel: tensor<3x2x5xf32>, %at: tensor<i32>) {
  %zero = stablehlo.constant dense<0.0> : tensor<f32>
  %0 = stablehlo.convolution(%image, %kernel) dim_numbers = [b, 0, f]x[0, i, o]->[b, 0, f],
    window = {stride = [2], pad = [[1, 0]], reverse = [0]} {batch_group_count = 1, feature_group_count = 1}
    : (tensor<1x6x2xf32>, tensor<3x2x5xf32>) -> tensor<1x3x5xf32>
  %1 = stablehlo.reduce(%0 init: %zero) applies stablehlo.maximum across dimensions = [0]
    : (tensor<1x3x5xf32>, tensor<f32>) -> tensor<3x5xf32>
  %2 = stablehlo.dot_general %1, %1, contracting_dims = [0] x [0], precision = [HIGH, DEFAULT]
    : (tensor<3x5xf32>, tensor<3x5xf32>) -> tensor<5x5xf32>
  %3 = stablehlo.slice %2 [0:5:2, 1:3] : (tensor<5x5xf32>) -> tensor<3x2xf32>
  %4 = stablehlo.dynamic_slice %3, %at, %at, sizes = [1, 2] : (tensor<3x2xf32>, tensor<i32>, tensor<i32>) -> tensor<1x2xf32>
  %5:2 = chlo.top_k(%4, k = 1) : tensor<1x2xf32> -> (tensor<1x1xf32>, tensor<1x1xi32>)
  %6 = stablehlo.while(%i = %at) : tensor<i32> cond {
    %more = stablehlo.compare LT, %i, %at, SIGNED : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %more : tensor<i1>
  } do {
    %next = stablehlo.add %i, %i : tensor<i32>
    stablehlo.return %next : tensor<i32>
  }
  return
}

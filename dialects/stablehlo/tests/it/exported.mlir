module @exported {
  func.func public @main(%x: tensor<1x4x4x2xf32>, %kernel: tensor<2x2x2x3xf32>, %at: tensor<2x1xi32>) -> tensor<2x3xi1> {
    %0 = stablehlo.convolution(%x, %kernel) dim_numbers = [b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f], window = {stride = [2, 2]} {batch_group_count = 1 : i64, feature_group_count = 1 : i64} : (tensor<1x4x4x2xf32>, tensor<2x2x2x3xf32>) -> tensor<1x2x2x3xf32>
    %1 = stablehlo.reshape %0 : (tensor<1x2x2x3xf32>) -> tensor<4x3xf32>
    %2 = stablehlo.dot_general %1, %1, contracting_dims = [0] x [0], precision = [HIGHEST, DEFAULT] : (tensor<4x3xf32>, tensor<4x3xf32>) -> tensor<3x3xf32>
    %3 = "stablehlo.gather"(%2, %at) <{dimension_numbers = #stablehlo.gather<offset_dims = [1], collapsed_slice_dims = [0], start_index_map = [0], index_vector_dim = 1>, slice_sizes = array<i64: 1, 3>}> : (tensor<3x3xf32>, tensor<2x1xi32>) -> tensor<2x3xf32>
    %4 = call @limits() : () -> tensor<2x3xf32>
    %5 = stablehlo.compare LT, %3, %4, TOTALORDER : (tensor<2x3xf32>, tensor<2x3xf32>) -> tensor<2x3xi1>
    return %5 : tensor<2x3xi1>
  }
  func.func private @limits() -> tensor<2x3xf32> {
    %0 = stablehlo.constant dense<[[1.0, 2.0, 4.0], [0.5, 0.25, 8.0]]> : tensor<2x3xf8E5M2>
    %1 = stablehlo.convert %0 : (tensor<2x3xf8E5M2>) -> tensor<2x3xf32>
    return %1 : tensor<2x3xf32>
  }
}

// RUN: opt --convert-elementwise-to-linalg --linalg-generalize-named-ops --linalg-fuse-elementwise-ops
func.func @chain(%a: tensor<2x3x4xf32>, %b: tensor<6x4xf32>) -> tensor<6x4xf32> {
  %two = arith.constant dense<2.0> : tensor<6x4xf32>
  %0 = math.exp %a : tensor<2x3x4xf32>
  %1 = tensor.collapse_shape %0 [[0, 1], [2]] : tensor<2x3x4xf32> into tensor<6x4xf32>
  %2 = arith.addf %1, %b : tensor<6x4xf32>
  %3 = arith.mulf %2, %two : tensor<6x4xf32>
  return %3 : tensor<6x4xf32>
}

func.func @constant_transpose(%out: tensor<3x2xi8>) -> tensor<3x2xi8> {
  %a = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi8>
  %0 = linalg.transpose ins(%a : tensor<2x3xi8>) outs(%out : tensor<3x2xi8>) permutation = [1, 0]
  return %0 : tensor<3x2xi8>
}

// Fused, each element of %sum would be doubled four times.
func.func @accumulation_is_not_repeated(%sum: tensor<3xf32>, %out: tensor<4x3xf32>) -> tensor<4x3xf32> {
  %0 = linalg.map outs(%sum : tensor<3xf32>) (%old: f32) {
    %twice = arith.addf %old, %old : f32
    linalg.yield %twice : f32
  }
  %1 = linalg.broadcast ins(%0 : tensor<3xf32>) outs(%out : tensor<4x3xf32>) dimensions = [0]
  return %1 : tensor<4x3xf32>
}

func.func @partly_written_destination_stays(%v: f32, %out: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %0 = linalg.generic {indexing_maps = [affine_map<(i) -> (i, i)>], iterator_types = ["parallel"]} outs(%out : tensor<2x2xf32>) {
  ^bb0(%old: f32):
    linalg.yield %v : f32
  } -> tensor<2x2xf32>
  return %0 : tensor<2x2xf32>
}

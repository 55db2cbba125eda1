// RUN: opt --resolve-shaped-type-result-dims
// RUN: opt --reify-result-shapes

func.func @padded(%t: tensor<64xf32>, %n: index, %zero: f32) -> index {
  %c0 = arith.constant 0 : index
  %rest = affine.apply affine_map<(n) -> (64 - n)>(%n)
  %head = tensor.extract_slice %t[0] [%n] [1] : tensor<64xf32> to tensor<?xf32>
  %padded = tensor.pad %head low[0] high[%rest] {
  ^bb0(%i: index):
    tensor.yield %zero : f32
  } : tensor<?xf32> to tensor<?xf32>
  %size = tensor.dim %padded, %c0 : tensor<?xf32>
  return %size : index
}

func.func @joined(%a: tensor<?x?xf32>, %n: index, %x: f32) -> index {
  %c0 = arith.constant 0 : index
  %b = tensor.splat %x[%n] : tensor<?x6xf32>
  %both = tensor.concat dim(0) %a, %b : (tensor<?x?xf32>, tensor<?x6xf32>) -> tensor<?x?xf32>
  %flat = tensor.collapse_shape %both [[0, 1]] : tensor<?x?xf32> into tensor<?xf32>
  %size = tensor.dim %flat, %c0 : tensor<?xf32>
  return %size : index
}

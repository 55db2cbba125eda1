// RUN: opt --linalg-decompose --convert-tensor-to-linalg --cse
func.func @pack(%a: tensor<7x6xf32>, %tiles: tensor<3x2x2x4xf32>, %pad: f32) -> tensor<3x2x2x4xf32> {
  %0 = linalg.pack %a padding_value(%pad : f32) outer_dims_perm = [1, 0] inner_dims_pos = [1, 0] inner_tiles = [2, 4]
    into %tiles : tensor<7x6xf32> -> tensor<3x2x2x4xf32>
  return %0 : tensor<3x2x2x4xf32>
}

func.func @unpack(%tiles: tensor<?x3x?xf32>, %out: tensor<?x3xf32>, %size: index) -> tensor<?x3xf32> {
  %0 = linalg.unpack %tiles inner_dims_pos = [0] inner_tiles = [%size] into %out : tensor<?x3x?xf32> -> tensor<?x3xf32>
  return %0 : tensor<?x3xf32>
}

func.func @softmax(%a: memref<2x8xf32>, %b: memref<2x8xf32>) {
  linalg.softmax dimension(1) ins(%a : memref<2x8xf32>) outs(%b : memref<2x8xf32>)
  return
}

func.func @winograd(%value: tensor<6x1x2x1x1x1xf32>, %out: tensor<1x8x1x1xf32>) -> tensor<1x8x1x1xf32> {
  %0 = linalg.winograd_output_transform fmr(F_4_3) ins(%value : tensor<6x1x2x1x1x1xf32>) outs(%out : tensor<1x8x1x1xf32>)
    -> tensor<1x8x1x1xf32>
  return %0 : tensor<1x8x1x1xf32>
}

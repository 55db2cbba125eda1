// RUN: opt --canonicalize=test-convergence
func.func @sizes_spread(%a: tensor<4x?xf32>, %b: tensor<?x8xf32>, %c: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %0 = linalg.matmul ins(%a, %b : tensor<4x?xf32>, tensor<?x8xf32>) outs(%c : tensor<?x?xf32>) -> tensor<?x?xf32>
  return %0 : tensor<?x?xf32>
}

func.func @transpose_before_broadcast(%a: tensor<2x3xf32>, %b: tensor<2x5x3xf32>, %c: tensor<3x2x5xf32>) -> tensor<3x2x5xf32> {
  %0 = linalg.broadcast ins(%a : tensor<2x3xf32>) outs(%b : tensor<2x5x3xf32>) dimensions = [1]
  %1 = linalg.transpose ins(%0 : tensor<2x5x3xf32>) outs(%c : tensor<3x2x5xf32>) permutation = [2, 0, 1]
  return %1 : tensor<3x2x5xf32>
}

func.func @pack_and_back(%a: tensor<8xf32>, %tiles: tensor<2x4xf32>, %b: tensor<8xf32>, %pad: f32) -> tensor<8xf32> {
  %0 = linalg.pack %a padding_value(%pad : f32) inner_dims_pos = [0] inner_tiles = [4] into %tiles : tensor<8xf32> -> tensor<2x4xf32>
  %1 = linalg.unpack %0 inner_dims_pos = [0] inner_tiles = [4] into %b : tensor<2x4xf32> -> tensor<8xf32>
  return %1 : tensor<8xf32>
}

// The first element of %a lands at 1 + 2 * 3.
func.func @strided_pad_into_fill(%a: tensor<2xf32>, %big: tensor<16xf32>, %v: f32) -> tensor<16xf32> {
  %0 = tensor.pad %a low[2] high[1] {
  ^bb0(%i: index):
    tensor.yield %v : f32
  } : tensor<2xf32> to tensor<5xf32>
  %1 = linalg.fill ins(%v : f32) outs(%big : tensor<16xf32>) -> tensor<16xf32>
  %2 = tensor.insert_slice %0 into %1[1] [5] [3] : tensor<5xf32> into tensor<16xf32>
  return %2 : tensor<16xf32>
}

#diagonal = affine_map<(i) -> (i, i)>
func.func @diagonal_is_no_identity(%a: tensor<2x2xf32>, %b: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %0 = linalg.generic {indexing_maps = [#diagonal, #diagonal], iterator_types = ["parallel"]}
      ins(%a : tensor<2x2xf32>) outs(%b : tensor<2x2xf32>) {
  ^bb0(%x: f32, %old: f32):
    linalg.yield %x : f32
  } -> tensor<2x2xf32>
  return %0 : tensor<2x2xf32>
}

// RUN: opt --one-shot-bufferize
func.func @pack(%flat: tensor<8xf32>, %dest: tensor<2x4xf32>) -> tensor<2x4xf32> {
  %tiles = linalg.pack %flat inner_dims_pos = [0] inner_tiles = [4] into %dest : tensor<8xf32> -> tensor<2x4xf32>
  return %tiles : tensor<2x4xf32>
}

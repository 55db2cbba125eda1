// RUN: opt --fold-tensor-subset-ops
func.func @covers(%x: tensor<4xf32>, %y: tensor<4xf32>, %z: tensor<8x8xf32>, %i: index) -> tensor<8x8xf32> {
  %t = tensor.insert_slice %x into %y[0] [4] [1] : tensor<4xf32> into tensor<4xf32>
  %r = tensor.insert_slice %t into %z[%i, 2] [1, 4] [1, 1] : tensor<4xf32> into tensor<8x8xf32>
  return %r : tensor<8x8xf32>
}

func.func @leaves_some(%x: tensor<3xf32>, %y: tensor<4xf32>, %z: tensor<8x8xf32>, %i: index) -> tensor<8x8xf32> {
  %t = tensor.insert_slice %x into %y[0] [3] [1] : tensor<3xf32> into tensor<4xf32>
  %r = tensor.insert_slice %t into %z[%i, 2] [1, 4] [1, 1] : tensor<4xf32> into tensor<8x8xf32>
  return %r : tensor<8x8xf32>
}

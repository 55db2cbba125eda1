// RUN: opt --fold-memref-alias-ops --fold-tensor-subset-ops
func.func @rows_but_not_columns(%b: memref<8x8x8xf32>, %i: index, %pad: f32) -> (vector<4xf32>, vector<2x4xf32>, vector<2x4xf32>) {
  %view = memref.subview %b[2, 1, 0] [4, 1, 8] [1, 1, 1] : memref<8x8x8xf32> to memref<4x8xf32, strided<[64, 1], offset: 136>>
  %0 = vector.load %view[%i, %i] : memref<4x8xf32, strided<[64, 1], offset: 136>>, vector<4xf32>
  %1 = vector.load %view[%i, %i] : memref<4x8xf32, strided<[64, 1], offset: 136>>, vector<2x4xf32>
  %2 = vector.transfer_read %view[%i, %i], %pad {in_bounds = [true, true]}
    : memref<4x8xf32, strided<[64, 1], offset: 136>>, vector<2x4xf32>
  return %0, %1, %2 : vector<4xf32>, vector<2x4xf32>, vector<2x4xf32>
}
func.func @slices(%t: tensor<16xf32>, %i: index, %pad: f32) -> (tensor<16xf32>, vector<4xf32>) {
  %c0 = arith.constant 0 : index
  %part = tensor.extract_slice %t[3] [4] [1] : tensor<16xf32> to tensor<4xf32>
  %0 = vector.transfer_read %part[%c0], %pad : tensor<4xf32>, vector<4xf32>
  %padded = vector.transfer_read %part[%i], %pad : tensor<4xf32>, vector<4xf32>
  %empty = tensor.empty() : tensor<4xf32>
  %1 = vector.transfer_write %padded, %empty[%c0] : vector<4xf32>, tensor<4xf32>
  %2 = tensor.insert_slice %1 into %t[%i] [4] [1] : tensor<4xf32> into tensor<16xf32>
  return %2, %0 : tensor<16xf32>, vector<4xf32>
}

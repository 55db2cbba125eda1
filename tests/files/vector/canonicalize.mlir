// RUN: opt --canonicalize
func.func @traced_elements(%a: vector<2x3xf32>, %row: vector<3xf32>, %x: f32) -> (f32, f32, vector<3xf32>) {
  %0 = vector.insert %row, %a [1] : vector<3xf32> into vector<2x3xf32>
  %1 = vector.transpose %0, [1, 0] : vector<2x3xf32> to vector<3x2xf32>
  %2 = vector.extract %1[2, 1] : f32 from vector<3x2xf32>
  %3 = vector.shape_cast %a : vector<2x3xf32> to vector<6xf32>
  %4 = vector.extract %3[4] : f32 from vector<6xf32>
  %5 = vector.broadcast %x : f32 to vector<2x3xf32>
  %6 = vector.extract %5[1] : vector<3xf32> from vector<2x3xf32>
  return %2, %4, %6 : f32, f32, vector<3xf32>
}
func.func @constants_and_masks() -> (vector<2x1xi32>, vector<3x2xi1>) {
  %all = arith.constant dense<[[1, 2], [3, 4]]> : vector<2x2xi32>
  %0 = vector.extract_strided_slice %all {offsets = [0, 1], sizes = [2, 1], strides = [1, 1]}
    : vector<2x2xi32> to vector<2x1xi32>
  %one = arith.constant 1 : index
  %nine = arith.constant 9 : index
  %1 = vector.create_mask %one, %nine : vector<2x3xi1>
  %2 = vector.transpose %1, [1, 0] : vector<2x3xi1> to vector<3x2xi1>
  return %0, %2 : vector<2x1xi32>, vector<3x2xi1>
}
func.func @filled(%a: vector<2xf32>, %x: f32, %y: f32) -> vector<2xf32> {
  %0 = vector.insert %x, %a [1] : f32 into vector<2xf32>
  %1 = vector.insert %y, %0 [0] : f32 into vector<2xf32>
  return %1 : vector<2xf32>
}
func.func @lanes_that_are_off_keep_the_accumulator(%a: vector<2x1xi32>, %acc: vector<2xi32>, %on: vector<2x1xi1>) -> vector<2xi32> {
  %0 = vector.mask %on {
    vector.multi_reduction <add>, %a, %acc [1] : vector<2x1xi32> to vector<2xi32>
  } : vector<2x1xi1> -> vector<2xi32>
  return %0 : vector<2xi32>
}
func.func @repeats_in_another_order(%a: vector<2x1xf32>) -> vector<2x4xf32> {
  %0 = vector.broadcast %a : vector<2x1xf32> to vector<2x2x2xf32>
  %1 = vector.shape_cast %0 : vector<2x2x2xf32> to vector<2x4xf32>
  return %1 : vector<2x4xf32>
}
func.func @slice_reaches_into_insertion(%a: vector<2xf32>, %b: vector<4xf32>, %c: vector<4xf32>) -> vector<2xf32> {
  %0 = vector.insert_strided_slice %b, %c {offsets = [0], strides = [1]} : vector<4xf32> into vector<4xf32>
  %1 = vector.insert_strided_slice %a, %0 {offsets = [2], strides = [1]} : vector<2xf32> into vector<4xf32>
  %2 = vector.extract_strided_slice %1 {offsets = [1], sizes = [2], strides = [1]} : vector<4xf32> to vector<2xf32>
  return %2 : vector<2xf32>
}
func.func @forwarded_past_a_row_but_not_a_column(%t: tensor<4x4xf32>, %a: vector<2xf32>, %b: vector<2xf32>, %pad: f32)
    -> (vector<2xf32>, vector<2xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %0 = vector.transfer_write %a, %t[%c1, %c0] : vector<2xf32>, tensor<4x4xf32>
  %row = vector.transfer_write %b, %0[%c0, %c0] : vector<2xf32>, tensor<4x4xf32>
  %column = vector.transfer_write %b, %0[%c0, %c0] {permutation_map = affine_map<(i, j) -> (i)>}
    : vector<2xf32>, tensor<4x4xf32>
  %1 = vector.transfer_read %row[%c1, %c0], %pad : tensor<4x4xf32>, vector<2xf32>
  %2 = vector.transfer_read %column[%c1, %c0], %pad : tensor<4x4xf32>, vector<2xf32>
  return %1, %2 : vector<2xf32>, vector<2xf32>
}
func.func @contiguous_gather(%b: memref<?xf32>, %i: index, %other: vector<4xf32>) -> vector<4xf32> {
  %all = vector.constant_mask [4] : vector<4xi1>
  %step = vector.step : vector<4xindex>
  %0 = vector.gather %b[%i] [%step], %all, %other : memref<?xf32>, vector<4xindex>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  return %0 : vector<4xf32>
}

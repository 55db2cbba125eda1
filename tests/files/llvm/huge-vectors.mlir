// RUN: opt --convert-to-llvm
!rows = vector<4611686018427387904x4x4xi8>
func.func @too_many_lanes(%x: f32, %rows: !rows) -> (vector<2147483647xf32>, !rows) {
  %0 = vector.broadcast %x : f32 to vector<2147483647xf32>
  %1 = arith.addi %rows, %rows : !rows
  return %0, %1 : vector<2147483647xf32>, !rows
}

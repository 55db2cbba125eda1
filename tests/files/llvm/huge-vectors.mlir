// RUN: opt --convert-to-llvm
func.func @too_many_lanes(%x: f32, %rows: vector<4611686018427387904x4x4xi8>) {
  %0 = vector.broadcast %x : f32 to vector<2147483647xf32>
  %1 = arith.addi %rows, %rows : vector<4611686018427387904x4x4xi8>
  return
}

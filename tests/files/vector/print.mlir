// RUN: opt --split-input-file --verify-roundtrip
func.func @forms(%x: f32, %lanes: vector<2xi8>) {
  vector.print punctuation <open>
  vector.print %x : f32 punctuation <no_punctuation>
  vector.print %lanes : vector<2xi8>
  vector.print str "done\n"
  return
}
// -----
func.func @string_and_value(%x: f32) {
  vector.print %x : f32 str "x"
  return
}
// -----
func.func @gaps(%values: memref<8xf32, strided<[2]>>, %i: index) {
  %lanes = vector.load %values[%i] : memref<8xf32, strided<[2]>>, vector<4xf32>
  return
}

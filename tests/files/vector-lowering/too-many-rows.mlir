// RUN: opt --lower-vector-to-1d
// Each dimension is within the limit, but not all of them together.

func.func @add(%x: vector<4096x4096x4096x4xf32>) -> vector<4096x4096x4096x4xf32> {
  %0 = arith.addf %x, %x : vector<4096x4096x4096x4xf32>
  return %0 : vector<4096x4096x4096x4xf32>
}

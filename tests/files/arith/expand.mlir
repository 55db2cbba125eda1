// RUN: opt --split-input-file --arith-expand
// RUN: opt --split-input-file --arith-expand=include-bf16
func.func @expands(%a: vector<4xi32>, %b: vector<4xi32>, %x: bf16) -> (vector<4xi32>, f32) {
  %0 = arith.floordivsi %a, %b : vector<4xi32>
  %1 = arith.extf %x : bf16 to f32
  return %0, %1 : vector<4xi32>, f32
}

// -----

func.func @dynamic_shape(%a: tensor<?xi32>) -> tensor<?xi32> {
  %0 = arith.ceildivui %a, %a : tensor<?xi32>
  return %0 : tensor<?xi32>
}

// -----

func.func @rounding_mode(%x: f32) -> bf16 {
  %0 = arith.truncf %x upward : f32 to bf16
  return %0 : bf16
}

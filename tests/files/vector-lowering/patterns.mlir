// RUN: opt --transform-interpreter --validate --samples=32 --cse
func.func @square(%a: vector<16x16xi8>) -> vector<16x16xi8> {
  %0 = vector.transpose %a, [1, 0] : vector<16x16xi8> to vector<16x16xi8>
  return %0 : vector<16x16xi8>
}

func.func @leading_ones(%buffer: memref<2x?xi32>, %a: vector<1x2x3xi32>, %b: vector<3x1x4xi32>, %m: vector<1x4xi1>) -> vector<1x2x4xi32> {
  %c0 = arith.constant 0 : index
  %pad = arith.constant 7 : i32
  %0 = vector.transfer_read %buffer[%c0, %c0], %pad, %m {in_bounds = [true, false]} : memref<2x?xi32>, vector<1x4xi32>
  %1 = arith.muli %0, %0 : vector<1x4xi32>
  %2 = vector.broadcast %1 : vector<1x4xi32> to vector<1x2x4xi32>
  %3 = vector.contract {
    indexing_maps = [affine_map<(b, m, n, k) -> (b, m, k)>, affine_map<(b, m, n, k) -> (k, b, n)>, affine_map<(b, m, n, k) -> (b, m, n)>],
    iterator_types = ["parallel", "parallel", "parallel", "reduction"]
  } %a, %b, %2 : vector<1x2x3xi32>, vector<3x1x4xi32> into vector<1x2x4xi32>
  return %3 : vector<1x2x4xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %ops = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %ops {
      transform.apply_patterns.vector.cast_away_vector_leading_one_dim
      transform.apply_patterns.vector.lower_transpose lowering_strategy = shuffle_16x16
    } : !transform.any_op
    transform.yield
  }
}

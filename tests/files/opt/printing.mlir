// RUN: opt --verify-roundtrip --mlir-print-op-generic
// RUN: opt --mlir-print-debuginfo --mlir-print-local-scope --mlir-elide-elementsattrs-if-larger 2
// RUN: opt --strip-debuginfo --mlir-print-debuginfo
func.func @f(%unused: i32) -> tensor<3xi32> attributes {test.map = affine_map<(i) -> (i + 1)>} {
  %table = arith.constant dense<[1, 2, 3]> : tensor<3xi32>
  return %table : tensor<3xi32>
}
